"""A soliton of the nonlinear Schrödinger equation, i psi_t + psi_xx / 2 + |psi|^2 psi = 0.

python soliton.py --amplitude 1.5 --snapshot-every 500

The monitor `error` is the greatest distance from the closed form.
"""

from typing import Any

import numpy as np

import halogen as hg

SECOND = hg.stencil_weights(6, "second")
# Williamson's Runge-Kutta method of third order, which keeps one change between its stages.
KEPT, TAKEN = (0, -5 / 9, -153 / 128), (1 / 3, 15 / 16, 8 / 15)


class Soliton(hg.Model):
    class Cell(hg.Fields):
        psi: np.complex128
        change: np.complex128

    class Monitors(hg.Fields):
        mass: float
        error: float

    stencil = hg.star(1, 3)
    stages = 3
    Scratch = ["change"]
    amplitude: float = hg.parameter(1.0, "Of the soliton, whose width is its inverse", above=0)
    speed: float = hg.parameter(1.0, "At which it moves")

    def exact(self, x: Any, t: Any) -> Any:
        phase = self.speed * x + (self.amplitude**2 - self.speed**2) * t / 2
        height = self.amplitude / hg.math.cosh(self.amplitude * (x - self.speed * t))
        return height * hg.math.exp(1j * phase)

    def initial(self, site: Any) -> Cell:
        return self.Cell(psi=self.exact(site.coordinates.x, 0))

    def update(self, n: Any, stage: int) -> Cell:
        psi = n(0).psi
        curvature = sum(SECOND[abs(k)] * n(k).psi for k in range(-3, 4)) * (1 / n.spacing().x ** 2)
        change = n.dt() * 1j * (curvature / 2 + (psi.real**2 + psi.imag**2) * psi)
        if stage > 0:
            change += KEPT[stage] * n(0).change
        return self.Cell(psi=psi + TAKEN[stage] * change, change=change)

    def monitors(self, sim: hg.Simulator) -> Monitors:
        return self.Monitors(
            mass=sim.norm2("psi") ** 2 * sim.grid().spacing.x,
            error=sim.norm_max(lambda n: n(0).psi - self.exact(n.coordinates().x, n.time())),
        )


if __name__ == "__main__":
    hg.run(Soliton, size=600, spacing=0.1, origin=-25, dt=0.002, until=10, monitor_every=1000)
