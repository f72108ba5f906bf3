"""The compressible Euler equations in 3-D, from the Taylor-Green vortex in a periodic box of side
2 pi: finite volumes, WENO5 (Jiang and Shu) on the primitive variables, Rusanov's flux, and SSP-RK3
as three stages.

As written, each cell computes the fluxes through all six of its faces. Halogen computes each flux
once: `hg.explain(Euler)` shows that.
"""

from typing import Any

import numpy as np

import halogen as hg

KEPT = (0.0, 3 / 4, 1 / 3)  # Of the step's first state, in each stage.


def weno5(a: Any, b: Any, c: Any, d: Any, e: Any) -> Any:
    """The value on the face between c and d, from c's side."""
    b0 = 13 / 12 * (a - 2 * b + c) ** 2 + 0.25 * (a - 4 * b + 3 * c) ** 2
    b1 = 13 / 12 * (b - 2 * c + d) ** 2 + 0.25 * (b - d) ** 2
    b2 = 13 / 12 * (c - 2 * d + e) ** 2 + 0.25 * (3 * c - 4 * d + e) ** 2
    w0, w1, w2 = 0.1 / (1e-6 + b0) ** 2, 0.6 / (1e-6 + b1) ** 2, 0.3 / (1e-6 + b2) ** 2
    p0, p1, p2 = 2 * a - 7 * b + 11 * c, -b + 5 * c + 2 * d, 2 * c + 5 * d - e
    return (w0 * p0 + w1 * p1 + w2 * p2) / (6 * (w0 + w1 + w2))


class Euler(hg.Model):
    class Cell(hg.Fields):
        q: hg.Array[np.float32, 5]  # Density, momentum, total energy.
        q0: hg.Array[np.float32, 5]  # The same at the start of the step.

    class Output(hg.Fields):
        kinetic: np.float32
        pressure: np.float32

    class Monitors(hg.Fields):
        kinetic: float

    stencil = hg.star(3, 3)
    stages = 3
    Scratch = ["q0"]

    gamma: float = hg.parameter(1.4, "Ratio of specific heats", above=1)
    mach: float = hg.parameter(0.3, "Of the vortex, whose speed is 1", above=0)

    def primitive(self, q: Any) -> list[Any]:
        u = [m / q[0] for m in q[1:4]]
        p = (self.gamma - 1) * (q[4] - 0.5 * (q[1] * u[0] + q[2] * u[1] + q[3] * u[2]))
        return [q[0], *u, p]

    def conserved(self, w: list[Any]) -> list[Any]:
        rho, u, v, w_, p = w
        energy = p / (self.gamma - 1) + 0.5 * rho * (u * u + v * v + w_ * w_)
        return [rho, rho * u, rho * v, rho * w_, energy]

    def rusanov(self, left: list[Any], right: list[Any], axis: int) -> list[Any]:
        def side(w: list[Any]) -> tuple[list[Any], list[Any], Any]:
            q, un, p = self.conserved(w), w[1 + axis], w[4]
            f = [un * value for value in q]
            f[1 + axis] += p
            f[4] += un * p
            return q, f, abs(un) + np.sqrt(self.gamma * p / w[0])

        (ql, fl, sl), (qr, fr, sr) = side(left), side(right)
        speed = np.maximum(sl, sr)
        return [0.5 * (fl[i] + fr[i] - speed * (qr[i] - ql[i])) for i in range(5)]

    def face(self, w: list[Any], axis: int) -> list[Any]:
        """The flux through the middle of six cells."""
        left = [weno5(*(cell[i] for cell in w[:5])) for i in range(5)]
        right = [weno5(*(cell[i] for cell in w[:0:-1])) for i in range(5)]
        return self.rusanov(left, right, axis)

    def initial(self, site: Any) -> Cell:
        x, y, z = site.coordinates
        sin, cos = hg.math.sin, hg.math.cos
        p = 1 / (self.gamma * self.mach**2) + (cos(2 * x) + cos(2 * y)) * (cos(2 * z) + 2) / 16
        u, v = sin(x) * cos(y) * cos(z), -cos(x) * sin(y) * cos(z)
        return self.Cell(q=self.conserved([1.0, u, v, 0.0, p]))

    def update(self, n: Any, stage: int) -> Cell:
        c = n(0, 0, 0)
        q = list(c.q)
        for axis, h in enumerate(n.spacing()):
            line = [n(*(k if a == axis else 0 for a in range(3))).q for k in range(-3, 4)]
            w = [self.primitive(cell) for cell in line]
            low, high = self.face(w[:6], axis), self.face(w[1:], axis)
            q = [q[i] - n.dt() / h * (high[i] - low[i]) for i in range(5)]
        if stage == 0:
            return self.Cell(q=q, q0=c.q)
        return self.Cell(q=[q[i] + KEPT[stage] * (c.q0[i] - q[i]) for i in range(5)])

    def output(self, n: Any) -> Output:
        rho, u, v, w, p = self.primitive(n(0, 0, 0).q)
        return self.Output(kinetic=0.5 * rho * (u * u + v * v + w * w), pressure=p)

    def monitors(self, sim: hg.Simulator) -> Monitors:
        return self.Monitors(kinetic=sim.sum("kinetic") / np.prod(tuple(sim.grid().size)))


def configure(model: Any, options: Any) -> None:
    options.spacing = tuple(2 * np.pi / cells for cells in options.size)
    options.dt = 0.3 * min(options.spacing) / (1 + 1 / model.mach)


if __name__ == "__main__":
    hg.run(Euler, size=(128, 128, 128), steps=100, boundary="periodic", configure=configure)
