"""Gray-Scott reaction and diffusion. It has the bits of gray_scott.

python gray_scott.py --feed 0.035 --kill 0.065 --image-every 200
"""

from typing import Any

import numpy as np

import halogen as hg


def laplacian(n: Any, field: str) -> Any:
    def at(dx: int, dy: int) -> Any:
        return getattr(n(dx, dy), field)

    return (at(-1, 0) + at(1, 0)) + (at(0, -1) + at(0, 1)) - 4 * at(0, 0)


class GrayScott(hg.Model):
    class Cell(hg.Fields):
        u: np.float32
        v: np.float32

    stencil = hg.star(2, 1)
    feed: np.float32 = hg.parameter(np.float32(0.04), "The rate at which u is fed")
    kill: np.float32 = hg.parameter(np.float32(0.06), "The rate at which v decays")
    diffusion_u: np.float32 = hg.parameter(np.float32(0.16), "In cells and steps")
    diffusion_v: np.float32 = hg.parameter(np.float32(0.08), "Likewise")

    def initial(self, site: Any) -> Cell:
        """A square in the middle, with noise to break its symmetry."""
        x, y = (abs(at - size // 2) < 10 for at, size in zip(site.position, site.size))
        return self.Cell(
            u=hg.where(x & y, 0.5 + 0.02 * site.normal(0), 1),
            v=hg.where(x & y, 0.25 + 0.02 * site.normal(1), 0),
        )

    def update(self, n: Any) -> Cell:
        u, v = n(0, 0)
        reaction = u * v * v
        return self.Cell(
            u=u + (self.diffusion_u * laplacian(n, "u") - reaction + self.feed * (1 - u)),
            v=v + (self.diffusion_v * laplacian(n, "v") + reaction - (self.feed + self.kill) * v),
        )


if __name__ == "__main__":
    hg.run(GrayScott, size=(512, 512), steps=10_000, boundary="periodic")
