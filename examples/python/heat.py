"""Heat spreads from the left half of a plate. It has the bits of heat2d."""

from typing import Any

import numpy as np

import halogen as hg


class Heat(hg.Model):
    class Cell(hg.Fields):
        temperature: np.float64

    stencil = hg.star(2, 1)
    alpha: float = hg.parameter(0.2, "The diffusion number; stable up to 0.25")

    def initial(self, site: Any) -> Cell:
        return self.Cell(temperature=hg.where(site.position.x < site.size.x // 2, 100.0, 0.0))

    def update(self, n: Any) -> Cell:
        t = n(0, 0).temperature
        across = n(-1, 0).temperature + n(1, 0).temperature
        around = across + (n(0, -1).temperature + n(0, 1).temperature)
        return self.Cell(temperature=t + self.alpha * (around - 4 * t))


if __name__ == "__main__":
    hg.run(Heat, size=(1024, 1024), steps=1000)
