"""Acoustic waves in a tilted transversely isotropic medium (Zhang et al. 2011): two coupled fields,
eighth order in space and second in time, with a sponge. Units are m, ms and km/s.

The model is written as its equations read. The second derivative along the axis of symmetry is a
first derivative of fourth order, taken twice. Halogen computes the sines once, and each first
derivative once a cell: `hg.explain(TTI)` shows that. It has the bits of the C++ program tti.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

import halogen as hg

FIRST = [float(w) for w in hg.stencil_weights(4, "first")]
SECOND = [float(w) for w in hg.stencil_weights(8, "second")]
CENTRE = (0, 0, 0)

Offset = tuple[int, ...]
Scalar = Callable[[Offset], Any]  # Gives its value in the cell at an offset.


def moved(at: Offset, axis: int, cells: int) -> Offset:
    return tuple(a + cells * (i == axis) for i, a in enumerate(at))


class TTI(hg.Model):
    class Cell(hg.Fields):
        u: np.float32
        v: np.float32

    class Medium(hg.Fields):
        vp: np.float32
        epsilon: np.float32
        delta: np.float32
        theta: np.float32
        phi: np.float32
        damp: np.float32

    stencil = hg.box(3, 4)
    remembers_previous = True

    sponge: int = hg.parameter(10, "Its width in cells", above=0)
    frequency: float = hg.parameter(0.010, "Of the Ricker wavelet, in kHz", above=0)

    def medium(self, site: Any) -> Medium:
        """Three flat layers, each faster and more tilted than the one before."""
        layer = np.floor(3 * (site.position.z + 0.5) / site.size.z)
        damp = 0.0
        for at, size, h in zip(site.position, site.size, site.spacing):
            deep = np.maximum(self.sponge - np.minimum(at, size - 1 - at), 0) / self.sponge
            shape = deep - hg.math.sin(2 * np.pi * deep) / (2 * np.pi)
            damp = damp + 1.5 * float(hg.math.log(1000.0)) / self.sponge * shape / h
        return self.Medium(1.5 + layer, 0.1 * layer, 0.05 * layer, 0.5 * layer, 0.25 * layer, damp)

    def update(self, n: Any) -> Cell:
        inv = [1 / h for h in n.spacing()]

        def axis_of_symmetry(at: Offset) -> tuple[Any, Any, Any]:
            m, sin, cos = n.medium(*at), hg.math.sin, hg.math.cos
            return sin(m.theta) * cos(m.phi), sin(m.theta) * sin(m.phi), cos(m.theta)

        def d(f: Scalar, at: Offset, i: int) -> Any:
            pairs = range(1, len(FIRST))
            return inv[i] * sum(
                FIRST[k] * (f(moved(at, i, k)) - f(moved(at, i, -k))) for k in pairs
            )

        def gzz(f: Scalar) -> Any:
            def flux(i: int) -> Scalar:
                return lambda at: axis_of_symmetry(at)[i] * gz(at)

            def gz(at: Offset) -> Any:
                return sum(r * d(f, at, i) for i, r in enumerate(axis_of_symmetry(at)))

            return sum(d(flux(i), CENTRE, i) for i in range(3))

        def dd(f: Scalar, i: int) -> Any:
            pairs = range(1, len(SECOND))
            around = sum(
                SECOND[k] * (f(moved(CENTRE, i, k)) + f(moved(CENTRE, i, -k))) for k in pairs
            )
            return inv[i] * inv[i] * (SECOND[0] * f(CENTRE) + around)

        def u(at: Offset) -> Any:
            return n(*at).u

        m, now, before, dt = n.medium(), n(*CENTRE), n.previous(), n.dt()
        across, along = dd(u, 0) + dd(u, 1) + dd(u, 2) - gzz(u), gzz(lambda at: n(*at).v)
        root = np.sqrt(1 + 2 * m.delta)
        hu, hv = (1 + 2 * m.epsilon) * across + root * along, root * across + along
        mass, loss = 1 / (m.vp * m.vp), m.damp * dt

        def advance(now: Any, before: Any, h: Any) -> Any:
            return (mass * (2 * now - before) + loss * now + dt * dt * h) / (mass + loss)

        return self.Cell(u=advance(now.u, before.u, hu), v=advance(now.v, before.v, hv))


def sources(sim: hg.Simulator) -> None:
    """A Ricker wavelet in the middle."""
    grid, f = sim.grid(), sim.model().frequency
    middle = [o + size * h / 2 for o, size, h in zip(grid.origin, grid.size, grid.spacing)]
    phase = np.pi * f * (sim.dt() * np.arange(np.ceil(2 / f / sim.dt())) - 1 / f)
    for field in ("u", "v"):
        sim.inject(field, [middle], (1 - 2 * phase * phase) * hg.math.exp(-phase * phase))


if __name__ == "__main__":
    hg.run(TTI, size=(160, 160, 160), steps=400, spacing=10.0, dt=0.8, sources=sources)
