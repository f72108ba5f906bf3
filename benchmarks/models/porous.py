"""Flow through a periodic pack of overlapping spheres, of porosity 0.35, driven by a body force:
D3Q19 lattice Boltzmann (BGK, with Guo's forcing) and halfway bounce-back. The monitor is the
permeability, in cells squared.
"""

from typing import Any

import numpy as np

import halogen as hg

L = hg.lattice.D3Q19
Q = range(L.size)
C = [tuple(L.direction(i)) for i in Q]
W = [float(L.weight(i)) for i in Q]


def dot(c: Any, v: Any) -> Any:
    return sum(a * b for a, b in zip(c, v) if a != 0)


class Porous(hg.Model):
    class Cell(hg.Fields):
        f: hg.Array[np.float32, 19]

    class Medium(hg.Fields):
        solid: bool

    class Output(hg.Fields):
        density: np.float32
        velocity: hg.Array[np.float32, 3]

    class Monitors(hg.Fields):
        permeability: float

    stencil = L.stencil

    viscosity: float = hg.parameter(1 / 6, "In cells and steps", above=0)
    force: float = hg.parameter(1e-4, "Along x")
    radius: float = hg.parameter(12.0, "Of the spheres, in cells", above=0)
    porosity: float = hg.parameter(0.35, "Spheres are added until it is reached", above=0, below=1)

    def initial(self, site: Any) -> Cell:
        return self.Cell(f=W)

    def moments(self, n: Any) -> tuple[list[Any], Any, list[Any]]:
        """What streams in, its density and its velocity."""
        f = []
        for i in Q:
            source = [-c for c in C[i]]
            f.append(
                hg.where(n.medium(*source).solid, n(0, 0, 0).f[L.opposite(i)], n(*source).f[i])
            )
        rho = sum(f)
        momentum = [dot([c[axis] for c in C], f) for axis in range(3)]
        momentum[0] += self.force / 2
        return f, rho, [m / rho for m in momentum]

    def update(self, n: Any) -> Cell:
        f, rho, u = self.moments(n)
        omega = 1 / (3 * self.viscosity + 0.5)
        uu = u[0] * u[0] + u[1] * u[1] + u[2] * u[2]
        new = []
        for i in Q:
            cu = dot(C[i], u)
            equilibrium = W[i] * rho * (1 + 3 * cu + 4.5 * cu * cu - 1.5 * uu)
            push = (1 - omega / 2) * W[i] * self.force * (3 * (C[i][0] - u[0]) + 9 * cu * C[i][0])
            collided = f[i] + omega * (equilibrium - f[i]) + push
            new.append(hg.where(n.medium().solid, n(0, 0, 0).f[i], collided))
        return self.Cell(f=new)

    def output(self, n: Any) -> Any:
        _, rho, u = self.moments(n)
        solid = n.medium().solid
        return self.Output(
            density=hg.where(solid, 1, rho), velocity=[hg.where(solid, 0, c) for c in u]
        )

    def monitors(self, sim: hg.Simulator) -> Monitors:
        mean = sim.sum(lambda n: self.output(n).velocity[0]) / np.prod(tuple(sim.grid().size))
        return self.Monitors(permeability=self.viscosity * mean / self.force)


def sphere_pack(shape: tuple[int, ...], radius: float, porosity: float, seed: int = 1) -> Any:
    rng, solid, filled = np.random.default_rng(seed), np.zeros(shape, bool), 0
    reach = np.arange(-int(radius) - 1, int(radius) + 2)
    z, y, x = np.meshgrid(reach, reach, reach, indexing="ij")
    ball = [a[x * x + y * y + z * z <= radius**2] for a in (z, y, x)]
    while filled < (1 - porosity) * solid.size:
        cells = tuple((a + rng.integers(size)) % size for a, size in zip(ball, shape))
        filled += np.count_nonzero(~solid[cells])
        solid[cells] = True
    return solid


def start(sim: hg.Simulator) -> None:
    model = sim.model()
    sim.write("solid", sphere_pack(tuple(sim.grid().size)[::-1], model.radius, model.porosity))


if __name__ == "__main__":
    hg.run(Porous, size=(256, 256, 256), steps=500, boundary="periodic", start=start)
