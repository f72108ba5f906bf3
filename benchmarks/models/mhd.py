"""Compressible MHD, with the log of the density, the velocity, the vector potential and the entropy,
as in the Pencil Code and Astaroth. It has central differences of sixth order, bidiagonal cross
derivatives, and Williamson's RK3 as three stages. It starts from an ABC flow and field, in a
periodic box of side 2 pi.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np

import halogen as hg

D1 = (3 / 4, -3 / 20, 1 / 60)
D2 = (-49 / 18, 3 / 2, -3 / 20, 1 / 90)
DX = (270 / 720, -27 / 720, 2 / 720)
ALPHA = (0.0, -5 / 9, -153 / 128)
BETA = (1 / 3, 15 / 16, 8 / 15)
E = np.eye(3, dtype=int)
XYZ = range(3)


def dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Any, b: Any) -> list[Any]:
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


class Derivatives:
    """Of one scalar, which `get` takes from a cell."""

    def __init__(self, n: Any, get: Callable[[Any], Any]) -> None:
        self.f: Callable[[Any], Any] = lambda offset: get(n(*(int(o) for o in offset)))
        self.inv = [1 / h for h in n.spacing()]

    def d(self, i: int) -> Any:
        f = self.f
        return self.inv[i] * sum(w * (f(k * E[i]) - f(-k * E[i])) for k, w in enumerate(D1, 1))

    def dd(self, i: int, j: int) -> Any:
        f = self.f
        if i == j:
            total = D2[0] * f((0, 0, 0))
            total += sum(w * (f(k * E[i]) + f(-k * E[i])) for k, w in enumerate(D2[1:], 1))
        else:
            p, m = E[i] + E[j], E[i] - E[j]
            total = sum(
                w * (f(k * p) + f(-k * p) - f(k * m) - f(-k * m)) for k, w in enumerate(DX, 1)
            )
        return self.inv[i] * self.inv[j] * total

    def grad(self) -> list[Any]:
        return [self.d(i) for i in XYZ]

    def laplace(self) -> Any:
        return sum(self.dd(i, i) for i in XYZ)


def components(n: Any, field: str) -> list[Derivatives]:
    def one(i: int) -> Derivatives:
        return Derivatives(n, lambda cell: getattr(cell, field)[i])

    return [one(i) for i in XYZ]


def curl(v: list[Derivatives]) -> list[Any]:
    return [v[2].d(1) - v[1].d(2), v[0].d(2) - v[2].d(0), v[1].d(0) - v[0].d(1)]


def grad_div(v: list[Derivatives]) -> list[Any]:
    return [sum(v[j].dd(i, j) for j in XYZ) for i in XYZ]


class MHD(hg.Model):
    class Cell(hg.Fields):
        lnrho: np.float32
        u: hg.Array[np.float32, 3]
        A: hg.Array[np.float32, 3]
        s: np.float32
        w: hg.Array[np.float32, 8]  # The Runge-Kutta register.

    class Output(hg.Fields):
        B: hg.Array[np.float32, 3]

    class Monitors(hg.Fields):
        urms: float
        brms: float
        mass: float

    stencil = hg.box(3, 3)
    stages = 3
    Scratch = ["w"]

    nu: float = hg.parameter(5e-3, "Kinematic viscosity", at_least=0)
    zeta: float = hg.parameter(0.0, "Bulk viscosity", at_least=0)
    eta: float = hg.parameter(5e-3, "Magnetic diffusivity", at_least=0)
    chi: float = hg.parameter(5e-3, "Thermal diffusivity", at_least=0)
    gamma: float = hg.parameter(
        5 / 3, "Ratio of specific heats; cp = cs0 = rho0 = mu0 = 1", above=1
    )
    u0: float = hg.parameter(0.1, "Amplitude of the first flow")
    b0: float = hg.parameter(0.05, "Amplitude of the first field")

    def initial(self, site: Any) -> Cell:
        x, y, z = site.coordinates
        sin, cos = hg.math.sin, hg.math.cos
        u = [sin(z) + cos(y), sin(x) + cos(z), sin(y) + cos(x)]
        A = [sin(2 * z) + cos(2 * y), sin(2 * x) + cos(2 * z), sin(2 * y) + cos(2 * x)]
        return self.Cell(u=[self.u0 * c for c in u], A=[self.b0 / 2 * c for c in A])

    def rates(self, n: Any) -> list[Any]:
        c = n(0, 0, 0)
        lnrho, s = Derivatives(n, attrgetter("lnrho")), Derivatives(n, attrgetter("s"))
        u, A = components(n, "u"), components(n, "A")
        g = self.gamma

        glnrho, gs, gu = lnrho.grad(), s.grad(), [u[i].grad() for i in XYZ]
        divu = gu[0][0] + gu[1][1] + gu[2][2]
        S = [[0.5 * (gu[i][j] + gu[j][i]) - (divu / 3 if i == j else 0) for j in XYZ] for i in XYZ]
        B, lapA, gdA, gdu = curl(A), [a.laplace() for a in A], grad_div(A), grad_div(u)
        J = [gdA[i] - lapA[i] for i in XYZ]
        JxB, uxB = cross(J, B), cross(c.u, B)

        cs2 = hg.math.exp(g * c.s + (g - 1) * c.lnrho)
        inv_rho, inv_T = hg.math.exp(-c.lnrho), (g - 1) / cs2
        glnT = [g * gs[i] + (g - 1) * glnrho[i] for i in XYZ]
        lap_lnT = g * s.laplace() + (g - 1) * lnrho.laplace()

        dlnrho = -dot(c.u, glnrho) - divu
        du = [
            -dot(c.u, gu[i])
            - cs2 * (gs[i] + glnrho[i])
            + inv_rho * JxB[i]
            + self.nu * (u[i].laplace() + gdu[i] / 3 + 2 * dot(S[i], glnrho))
            + self.zeta * gdu[i]
            for i in XYZ
        ]
        dA = [uxB[i] + self.eta * lapA[i] for i in XYZ]
        heat = (
            self.eta * inv_rho * dot(J, J)
            + 2 * self.nu * sum(dot(S[i], S[i]) for i in XYZ)
            + self.zeta * divu * divu
        )
        conduction = self.chi * (lap_lnT + dot(glnT, [glnT[i] + glnrho[i] for i in XYZ]))
        ds = -dot(c.u, gs) + inv_T * heat + conduction
        return [dlnrho, *du, *dA, ds]

    def update(self, n: Any, stage: int) -> Cell:
        c = n(0, 0, 0)
        w = [ALPHA[stage] * old + n.dt() * rate for old, rate in zip(c.w, self.rates(n))]
        f = [old + BETA[stage] * change for old, change in zip([c.lnrho, *c.u, *c.A, c.s], w)]
        return self.Cell(lnrho=f[0], u=f[1:4], A=f[4:7], s=f[7], w=w)

    def output(self, n: Any) -> Output:
        return self.Output(B=curl(components(n, "A")))

    def monitors(self, sim: hg.Simulator) -> Monitors:
        cells = np.prod(tuple(sim.grid().size))
        return self.Monitors(
            urms=sim.norm2("u") / cells**0.5,
            brms=sim.norm2("B") / cells**0.5,
            mass=sim.sum(lambda n: hg.math.exp(n(0, 0, 0).lnrho)) / cells,
        )


def configure(model: Any, options: Any) -> None:
    options.spacing = tuple(2 * np.pi / cells for cells in options.size)
    h = min(options.spacing)
    options.dt = min(0.3 * h, 0.04 * h * h / max(model.nu, model.eta, model.chi))


if __name__ == "__main__":
    hg.run(MHD, size=(128, 128, 128), steps=100, boundary="periodic", configure=configure)
