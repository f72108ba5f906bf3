#!/usr/bin/env python3
"""Gcell/s of heat and Gray-Scott from Python on a GPU: in Halogen, JAX and torch.compile."""

import json
import os
import statistics
import time
from collections.abc import Callable
from typing import Any

# JAX would otherwise keep most of the card from PyTorch.
os.environ["XLA_PYTHON_CLIENT_ALLOCATOR"] = "platform"

import jax
import numpy as np
import torch

import halogen as hg

STEPS = 20
Fields = tuple[Any, ...]
Rule = Callable[[Fields], Fields]


def shifted(u: Any, axis: int = 0, by: int = 0) -> Any:
    """All cells but the outermost, moved along one axis."""
    moves = [by * (a == axis) for a in range(u.ndim)]
    if isinstance(u, Traced):
        return getattr(u.n(moves), u.name)
    return u[tuple(slice(1 + move, n - 1 + move) for move, n in zip(moves, u.shape, strict=True))]


def laplace(u: Any) -> Any:
    around = sum(shifted(u, a, -1) + shifted(u, a, 1) for a in range(u.ndim))
    return around - 2 * u.ndim * shifted(u)


def heat(fields: Fields) -> Fields:
    (u,) = fields
    return (shifted(u) + 0.125 * laplace(u),)


def gray_scott(fields: Fields) -> Fields:
    u, v = map(shifted, fields)
    reaction = u * v * v
    return (
        u + 0.16 * laplace(fields[0]) - reaction + 0.035 * (1 - u),
        v + 0.08 * laplace(fields[1]) + reaction - 0.095 * v,
    )


def rate(run: Callable[[], object], cells: int) -> float:
    """The median of five runs, after one that compiles."""
    seconds = []
    for _ in range(6):
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
    return cells * STEPS / statistics.median(seconds[1:]) / 1e9


def with_jax(rule: Rule, count: int, shape: tuple[int, ...], dtype: str) -> float:
    fields = tuple(jax.random.uniform(jax.random.key(i), shape, dtype) / 2 for i in range(count))

    def step(_: int, now: Fields) -> Fields:
        return tuple(jax.numpy.pad(inner, 1) for inner in rule(now))

    steps = jax.jit(lambda first: jax.lax.fori_loop(0, STEPS, step, first, unroll=2))
    return rate(lambda: jax.block_until_ready(steps(fields)), fields[0].size)


def with_torch(rule: Rule, count: int, shape: tuple[int, ...], dtype: str) -> float:
    kind = getattr(torch, dtype)
    fields = tuple(torch.rand(shape, dtype=kind, device="cuda") / 2 for _ in range(count))

    def step(now: Fields) -> Fields:
        return tuple(torch.nn.functional.pad(inner, (1, 1) * len(shape)) for inner in rule(now))

    compiled = torch.compile(step, dynamic=False)

    def steps() -> None:
        now = fields
        for _ in range(STEPS):
            now = compiled(now)
        torch.cuda.synchronize()

    return rate(steps, fields[0].numel())


class Traced:
    """One field of a model, which `shifted` reads as it would an array."""

    def __init__(self, n: Any, name: str, ndim: int) -> None:
        self.n, self.name, self.ndim = n, name, ndim


def with_halogen(rule: Rule, count: int, shape: tuple[int, ...], dtype: str) -> float:
    names, fused = "uv"[:count], 24

    class Model(hg.Model):
        Cell = type("Cell", (), {"__annotations__": dict.fromkeys(names, np.dtype(dtype).type)})
        stencil = hg.star(len(shape), 1)

        def initial(self, site: Any) -> Any:
            return self.Cell(*(site.random(i) / 2 for i in range(count)))

        def update(self, n: Any) -> Any:
            return self.Cell(*rule(tuple(Traced(n, name, len(shape)) for name in names)))

    with hg.Simulator(Model, shape, backend="cuda") as sim:
        sim.run_to(fused * STEPS)  # It tunes itself.
        return fused * rate(lambda: sim.run_to(sim.step() + fused * STEPS), int(np.prod(shape)))


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    square, cube = (16384, 16384), (768, 768, 768)
    cases: dict[str, tuple[Rule, int, tuple[int, ...], str]] = {
        "heat2d-f64": (heat, 1, square, "float64"),
        "heat2d-f32": (heat, 1, square, "float32"),
        "heat3d-f64": (heat, 1, cube, "float64"),
        "heat3d-f32": (heat, 1, cube, "float32"),
        "gray-scott-f32": (gray_scott, 2, square, "float32"),
    }
    for name, case in cases.items():
        ways = {"Halogen": with_halogen, "JAX": with_jax, "torch.compile": with_torch}
        rates = {way: round(measure(*case)) for way, measure in ways.items()}
        torch.cuda.empty_cache()
        print(json.dumps({name: rates}), flush=True)


if __name__ == "__main__":
    main()
