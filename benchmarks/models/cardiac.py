"""The monodomain equation with Beeler and Reuter's ventricular cell (1977), in an ellipsoidal shell
that fills a fifth of the box. No current crosses the tissue's surface. The gates take Rush-Larsen
steps, and the rest forward Euler's. Units are cm, ms and mV. The apex starts excited.
"""

from typing import Any

import numpy as np

import halogen as hg

exp = hg.math.exp
REST = dict(V=-84.624, Ca=1e-4, m=0.011, h=0.988, j=0.975, d=0.003, f=0.994, x1=0.0001)  # Ca in mM.
NEIGHBOURS = [(-1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1)]


def linear_over_exp(x: Any, k: float) -> Any:
    """x / (1 - exp(-k x)), also at x = 0."""
    return hg.where(abs(x) < 1e-2, 1 / k + x / 2, x / (1 - exp(-k * x)))


def gate_rates(V: Any) -> dict[str, tuple[Any, Any]]:
    return dict(
        m=(linear_over_exp(V + 47, 0.1), 40 * exp(-0.056 * (V + 72))),
        h=(0.126 * exp(-0.25 * (V + 77)), 1.7 / (exp(-0.082 * (V + 22.5)) + 1)),
        j=(
            0.055 * exp(-0.25 * (V + 78)) / (exp(-0.2 * (V + 78)) + 1),
            0.3 / (exp(-0.1 * (V + 32)) + 1),
        ),
        d=(
            0.095 * exp(-0.01 * (V - 5)) / (exp(-0.072 * (V - 5)) + 1),
            0.07 * exp(-0.017 * (V + 44)) / (exp(0.05 * (V + 44)) + 1),
        ),
        f=(
            0.012 * exp(-0.008 * (V + 28)) / (exp(0.15 * (V + 28)) + 1),
            0.0065 * exp(-0.02 * (V + 30)) / (exp(-0.2 * (V + 30)) + 1),
        ),
        x1=(
            0.0005 * exp(0.083 * (V + 50)) / (exp(0.057 * (V + 50)) + 1),
            0.0013 * exp(-0.06 * (V + 20)) / (exp(-0.04 * (V + 20)) + 1),
        ),
    )


class Cardiac(hg.Model):
    class Cell(hg.Fields):
        V: np.float32
        Ca: np.float32
        m: np.float32
        h: np.float32
        j: np.float32
        d: np.float32
        f: np.float32
        x1: np.float32

    class Medium(hg.Fields):
        tissue: bool

    class Monitors(hg.Fields):
        excited: float

    stencil = hg.star(3, 1)

    diffusivity: float = hg.parameter(1e-3, "In cm^2/ms", at_least=0)
    g_na: float = hg.parameter(4.0, "Sodium conductance, in mS/cm^2")
    g_s: float = hg.parameter(0.09, "Slow inward conductance, in mS/cm^2")

    def medium(self, site: Any) -> Medium:
        x, y, z = (2 * (at + 0.5) / size - 1 for at, size in zip(site.position, site.size))
        r2 = (x / 0.9) ** 2 + (y / 0.9) ** 2 + (z / 0.98) ** 2
        return self.Medium(tissue=(r2 < 1) & (r2 > 0.803**2))

    def initial(self, site: Any) -> Cell:
        apex = site.medium.tissue & (site.position.z < 0.1 * site.size.z)
        return self.Cell(**{**REST, "V": hg.where(apex, 10.0, REST["V"])})

    def update(self, n: Any) -> Cell:
        c, dt, tissue = n(0, 0, 0), n.dt(), n.medium().tissue
        V = c.V

        spread: Any = 0
        for offset in NEIGHBOURS:
            h = n.spacing()[np.flatnonzero(offset)[0]]
            spread += hg.where(n.medium(*offset).tissue, n(*offset).V - V, 0) / (h * h)

        i_na = (self.g_na * c.m * c.m * c.m * c.h * c.j + 0.003) * (V - 50)
        i_s = self.g_s * c.d * c.f * (V + 82.3 + 13.0287 * hg.math.log(c.Ca * 1e-3))
        i_x1 = c.x1 * 0.8 * (exp(0.04 * (V + 77)) - 1) / exp(0.04 * (V + 35))
        i_k1 = 0.35 * (
            4 * (exp(0.04 * (V + 85)) - 1) / (exp(0.08 * (V + 53)) + exp(0.04 * (V + 53)))
            + 0.2 * linear_over_exp(V + 23, 0.04)
        )

        new = dict(
            V=V + dt * (self.diffusivity * spread - (i_na + i_s + i_x1 + i_k1)),
            Ca=c.Ca + dt * (-1e-4 * i_s + 0.07 * (1e-4 - c.Ca)),
        )
        for name, (alpha, beta) in gate_rates(V).items():
            steady = alpha / (alpha + beta)
            new[name] = steady + (getattr(c, name) - steady) * exp(-dt * (alpha + beta))
        return self.Cell(**{k: hg.where(tissue, value, getattr(c, k)) for k, value in new.items()})

    def monitors(self, sim: hg.Simulator) -> Monitors:
        return self.Monitors(excited=sim.count(lambda n: n(0, 0, 0).V > -40) / sim.count("tissue"))


if __name__ == "__main__":
    hg.run(Cardiac, size=(256, 256, 256), steps=500, spacing=0.025, dt=0.02, boundary="mirror")
