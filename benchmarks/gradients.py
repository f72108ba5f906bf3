#!/usr/bin/env python3
"""Seconds for shots of acoustic waves and the gradient of their traces' misfit, in Halogen and JAX."""

import argparse
import functools
import importlib
import math
import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import halogen as hg

# The size, the steps, and the shots if there are several, which are then a run's members.
CASES = {
    "2d": ((2301, 751), 4000, 0),
    "shots": ((600, 250), 2000, 32),
    "3d": ((256, 256, 256), 600, 0),
    "large": ((768,) * 3, 2000, 0),
}
WEIGHTS = [float(weight) for weight in hg.stencil_weights(8, "second")]
RECEIVERS, SPEED = 200, 0.4
WAVELET = np.diff(np.hanning(40), 2).astype(np.float32)


def curvature(at: Callable[[int, int], Any], dims: int) -> Any:
    """`at` gives the wave so many cells along an axis."""
    total = dims * WEIGHTS[0] * at(0, 0)
    for k in range(1, 5):
        pairs = [at(axis, k) + at(axis, -k) for axis in range(dims)]
        total = total + WEIGHTS[k] * sum(pairs[1:], pairs[0])
    return total


def acoustic(dims: int) -> Any:
    class Acoustic(hg.Model):
        class Cell(hg.Fields):
            u: np.float32

        class Medium(hg.Fields):
            speed: np.float32

        stencil = hg.star(dims, 4)
        remembers_previous = True

        def update(self, n: Any) -> Any:
            def at(axis: int, k: int) -> Any:
                return n([k * (each == axis) for each in range(dims)]).u

            return self.Cell(
                2 * at(0, 0) - n.previous().u + n.medium().speed ** 2 * curvature(at, dims)
            )

    return Acoustic


def cells_of(size: tuple[int, ...]) -> Any:
    """The source's cell, and then the receivers', x first."""
    along = np.append(size[0] // 2, np.linspace(10, size[0] - 10, RECEIVERS)).astype(int)
    return np.array([(x, *(length // 2 for length in size[1:-1]), 10) for x in along])


def best_of(run: Callable[[], object], times: int) -> float:
    """The first run, which compiles and tunes, does not count unless it is the only one."""
    seconds = []
    for _ in range(times):
        began = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - began)
    return min(seconds[1:] or seconds)


def with_halogen(case: str, memory: float | None, given: Any) -> float:
    size, steps, shots = CASES[case]
    points = cells_of(size) + 0.5
    sources = points[1 :: RECEIVERS // shots][:shots, None] if shots else points[:1]
    with hg.Simulator(acoustic(len(size)), size, members=shots, backend=given.backend) as sim:
        sim.write("speed", SPEED)

        def run() -> None:
            sim.reset()
            sim.inject("u", sources, WAVELET, interpolation="nearest")
            traces, tape = sim.record("u", points[1:], interpolation="nearest"), sim.tape(memory)
            sim.run_to(steps)
            tape.gradient({traces: traces.values()}, "speed")

        return best_of(run, given.runs)


def with_jax(size: tuple[int, ...], steps: int, given: Any) -> float:
    os.environ["XLA_PYTHON_CLIENT_ALLOCATOR"] = "platform"
    jax, dims = importlib.import_module("jax"), len(size)
    source, *receivers = cells_of(size)[:, ::-1]

    def step(speed: Any, levels: Any, sample: Any) -> Any:
        padded = jax.numpy.pad(levels[1], 4)

        def at(axis: int, k: int) -> Any:
            moves = [4 + k * (each == axis) for each in range(dims)]
            return padded[tuple(slice(by, by + n) for by, n in zip(moves, speed.shape))]

        new = 2 * levels[1] - levels[0] + speed**2 * curvature(at, dims)
        new = new.at[tuple(source)].add(sample)
        return (levels[1], new), new[tuple(np.transpose(receivers))]

    def misfit(speed: Any) -> Any:
        samples, still = np.pad(WAVELET, (0, steps - len(WAVELET))), jax.numpy.zeros_like(speed)
        traces = jax.lax.scan(functools.partial(step, speed), (still, still), samples)[1]
        return (traces**2).sum() / 2

    gradient, speed = jax.jit(jax.grad(misfit)), jax.numpy.full(size[::-1], SPEED, np.float32)
    return best_of(lambda: gradient(speed).block_until_ready(), given.runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=["2d", "shots", "3d"])
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cuda")
    parser.add_argument("--runs", type=int, default=4)
    parser.add_argument("--jax", action="store_true", help="also time JAX, where all states fit")
    given = parser.parse_args()
    for name in given.only:
        size, steps, shots = CASES[name]
        seconds = {"Halogen": with_halogen(name, None, given)}
        if name != "large":
            tenth = 4 * math.prod(size) * steps * max(shots, 1) / 10
            seconds["in a tenth of the memory"] = with_halogen(name, tenth, given)
            seconds |= {"JAX": with_jax(size, steps, given)} if given.jax and not shots else {}
        print(f"{name}:", ", ".join(f"{k} {v:.3f} s" for k, v in seconds.items()), flush=True)


if __name__ == "__main__":
    main()
