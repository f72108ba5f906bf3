"""A force drives a fluid between two plates, and perhaps round a sphere: D3Q19 lattice Boltzmann
with two relaxation times. It has the bits of channel3d.

python channel3d.py --radius 8 --image-every 500 --image-field velocity
"""

from typing import Any

import numpy as np

import halogen as hg

Lattice = hg.lattice.D3Q19
PAIRS = range(Lattice.size // 2)  # Direction 9 + i is the opposite of i, and 18 stays.


def flow_of(f: list[Any]) -> tuple[Any, list[Any]]:
    """The density less 1, and the velocity."""
    excess, u = f[18], [np.float32(0)] * 3
    for i in PAIRS:
        excess += f[i] + f[9 + i]
        for axis, c in enumerate(Lattice.direction(i)):
            if c != 0:
                u[axis] += c * (f[i] - f[9 + i])
    return excess, u


class Channel3d(hg.Model):
    class Cell(hg.Fields):
        f: hg.Array[np.float32, 19]  # Less their values at rest.

    class Medium(hg.Fields):
        solid: np.int32

    class Output(hg.Fields):
        velocity: hg.Array[np.float32, 3]
        density: np.float32

    stencil = Lattice.stencil
    viscosity: np.float32 = hg.parameter(np.float32(0.1), "In cells and steps", above=0)
    force: np.float32 = hg.parameter(np.float32(1e-5), "That drives the flow")
    radius: float = hg.parameter(0.0, "Of a sphere in the middle")
    even_rate: hg.Derived[np.float32]
    odd_rate: hg.Derived[np.float32]

    def prepare(self, grid: Any) -> None:
        """With this pair of rates, the place of a wall does not depend on the viscosity."""
        half, one, three, sixteen = np.array([0.5, 1, 3, 16], np.float32)
        self.even_rate = one / (half + three * self.viscosity)
        self.odd_rate = one / (half + one / (sixteen * self.viscosity))

    def medium(self, site: Any) -> Medium:
        squared = sum((at + 0.5 - 0.5 * size) ** 2 for at, size in zip(site.position, site.size))
        wall = (site.position.y == 0) | (site.position.y == site.size.y - 1)
        return self.Medium(solid=wall | (squared < self.radius**2))

    def update(self, n: Any) -> Cell:
        f = [n(-Lattice.direction(i)).f[i] for i in range(Lattice.size)]
        excess, (x, y, z) = flow_of(f)
        along = [x, y, z, x + y, x - y, x + z, x - z, y + z, y - z]
        isotropic = excess - 1.5 * (x * x + y * y + z * z)

        # A solid cell sends everything back the way it came.
        solid = n.medium().solid != 0
        out = [hg.where(solid, f[18], f[18] + self.even_rate * (isotropic * (1 / 3) - f[18]))] * 19
        for i in PAIRS:
            weight, u, forth, back = np.float32(Lattice.weight(i)), along[i], f[i], f[9 + i]
            thrice = np.float32(3) * weight
            even = self.even_rate * (weight * (isotropic + 4.5 * u * u) - 0.5 * (forth + back))
            odd = self.odd_rate * (thrice * u - 0.5 * (forth - back))
            if Lattice.direction(i).x != 0:
                odd += thrice * self.force
            out[i] = hg.where(solid, back, forth + (even + odd))
            out[9 + i] = hg.where(solid, forth, back + (even - odd))
        return self.Cell(f=out)

    def output(self, n: Any) -> Output:
        excess, (x, y, z) = flow_of(n(0, 0, 0).f)
        solid = n.medium().solid != 0
        return self.Output(
            velocity=[hg.where(solid, 0, u) for u in (x - 0.5 * self.force, y, z)],
            density=hg.where(solid, 1, 1 + excess),
        )


if __name__ == "__main__":
    hg.run(Channel3d, size=(96, 34, 32), steps=5000, boundary="periodic")
