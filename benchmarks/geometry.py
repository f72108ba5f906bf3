#!/usr/bin/env python3
"""What stretched axes and boundaries by field cost heat by finite volumes, and how fast tracers move."""

import argparse
import time
from typing import Any

import numpy as np

import halogen as hg


def heat(dims: int, axes: str) -> Any:
    class Heat(hg.Model):
        class Cell(hg.Fields):
            T: np.float64

        stencil, stretched = hg.star(dims, 1), axes

        def update(self, n: Any) -> Any:
            own = new = n(*[0] * dims).T
            for axis, ahead in enumerate(np.eye(dims, dtype=int)):
                width = n.spacing()[axis]
                for to in (ahead, -ahead):
                    gap = (width + n.spacing(*to)[axis]) / 2
                    new = new + n.dt() / (width * gap) * (n(*to).T - own)
            return self.Cell(new)

    return Heat


def rate_of(size: tuple[int, ...], axes: str, boundary: str, backend: str) -> float:
    """In Gcell/s."""
    edges = {axis: np.cumsum(np.geomspace(1, 50, size["xyz".index(axis)] + 1)) for axis in axes}
    options: Any = {"edges": edges, "dt": 0.1, "boundary": boundary, "backend": backend}
    with hg.Simulator(heat(len(size), axes), size, **options) as sim:
        sim.assign("T", lambda n: n.random())
        sim.run_to(480)
        began = time.perf_counter()
        sim.run_to(960)
        return float(np.prod(size) * 480 / (time.perf_counter() - began) / 1e9)


class Swirl(hg.Model):
    class Cell(hg.Fields):
        u: np.float32
        v: np.float32
        w: np.float32

    stencil = hg.star(3, 0)
    offsets = {"u": (-0.5, 0, 0), "v": (0, -0.5, 0), "w": (0, 0, -0.5)}

    def initial(self, site: Any) -> Any:
        x, y, z = site.coordinates
        sin, cos = hg.math.sin, hg.math.cos
        return self.Cell(sin(z) + cos(y), sin(x) + cos(z), sin(y) + cos(x))

    def update(self, n: Any) -> Any:
        return n(0, 0, 0)


def ms_an_update(side: int, count: int, backend: str) -> float:
    """With a step of the model, and a sort in every 32."""
    h, options = 2 * np.pi / side, {"boundary": "periodic", "backend": backend}
    with hg.Simulator(Swirl, (side,) * 3, spacing=h, dt=h / 4, **options) as sim:  # type: ignore[arg-type]
        points = np.random.default_rng(0).uniform(0, 2 * np.pi, (count, 3))
        sim.every(1, hg.Tracers(points, velocity=("u", "v", "w")))
        sim.run_to(32)
        began = time.perf_counter()
        sim.run_to(96)
        return 1e3 * (time.perf_counter() - began) / 64


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cuda")
    backend = parser.parse_args().backend
    is_gpu = backend == "cuda"
    for size in ((16384,) * 2, (768,) * 3) if is_gpu else ((2048,) * 2, (160,) * 3):
        cases = [(axes, "fixed:0") for axes in ("", *"xyz"[: len(size)])]
        for axes, boundary in [*cases, ("", "mirror"), ("", "gradient:0.1,T.x=value:1")]:
            rate = rate_of(size, axes, boundary, backend)
            print(f"{size}, stretched '{axes}', {boundary}: {rate:.4g} Gcell/s")
    count = 10_000_000 if is_gpu else 1_000_000
    print(f"{count} tracers: {ms_an_update(256 if is_gpu else 128, count, backend):.3g} ms")


if __name__ == "__main__":
    main()
