"""Derived adjoints, which NumPy steps, against central differences of the engine's own runs."""

import functools

import numpy as np
import pytest
from gradient_models import (
    GRID,
    SIZES,
    Wave,
    assert_matches_differences,
    give,
    random_faces,
    random_inputs,
    random_model,
)

import halogen as hg
from halogen._adjoint import sweep
from halogen._adjoint.derive import step_adjoint
from halogen._adjoint.problem import Problem, Rule
from halogen._compiled import checked_tracer
from halogen._compiler import Part, compiled
from halogen._emit.library import DESCRIPTION
from halogen._ir.evaluate import evaluate
from halogen._ir.expressions import Builder
from halogen._ir.graph import Line
from halogen._ir.operations import FLOAT, Op
from halogen._process import engine

STEPS = 3


def derivatives_of(formula, x, y):
    """For a formula's two arguments, and the operations that it has."""

    class Formula(hg.Model):
        class Cell:
            p: np.float64
            q: np.float64

        stencil = hg.star(1, 0)

        def update(self, n):
            return self.Cell(p=formula(n(0).p, n(0).q))

    (function,), builder = checked_tracer(Formula()).traced.stages, Builder(Line("test", 0))
    values = sweep.values_of(function, builder)
    seeds = [(function.results["p"][0], sweep.Part(builder.constant(1, FLOAT)))]
    found = {"p": 0.0, "q": 0.0}
    for leaf, derivative in sweep.swept(function, values, seeds, lambda leaf: True).items():
        (found[leaf.detail.field.name],) = evaluate(
            [derivative.node], lambda read: x if read.detail.field.name == "p" else y
        )
    return (found["p"], found["q"]), {node.op for node in function.nodes}


FORMULAS = [
    lambda x, y: (x + y) * (x - y) / -y,
    lambda x, y: x % y + x // y + np.floor(x) * np.rint(y),
    lambda x, y: np.minimum(x, y) + 2 * np.maximum(x, y) + hg.where(x > 2 * y, x * x, y),
    lambda x, y: abs(x - y) + np.copysign(x - 1, y - 1) + np.sqrt(x),
    lambda x, y: hg.math.fma(x, y, x) + hg.math.exp(x) * hg.math.log(y),
    lambda x, y: hg.math.sin(x) * hg.math.cos(y) + hg.math.tanh(x) * hg.math.cbrt(y - 3),
    lambda x, y: hg.math.tan(x / 2) * hg.math.atan(y) + hg.math.asin(x / 3) * hg.math.acos(y / 3),
    lambda x, y: hg.math.sinh(x) * hg.math.cosh(y) + hg.math.erf(x) * hg.math.hypot(x, y),
    lambda x, y: hg.math.expm1(x) * hg.math.log1p(y) + hg.math.log10(x),
    lambda x, y: hg.math.atan2(x - 1, y - 1) + x**y + y**2.5,
]


def test_each_operation():
    x, y = np.random.default_rng(0).uniform(0.1, 2, (2, 200))
    rounded, seen = derivatives_of(lambda x, y: x.astype(hg.Half) * y.astype(np.float32), x, y)
    assert rounded == (pytest.approx(y, 1e-6), pytest.approx(x, 1e-3))
    for formula in FORMULAS:
        found, ops = derivatives_of(formula, x, y)
        for derivative, (dx, dy) in zip(found, np.eye(2) * 1e-6):
            expected = (formula(x + dx, y + dy) - formula(x - dx, y - dy)) / 2e-6
            assert np.allclose(derivative, expected, rtol=1e-6, atol=1e-7)
        seen |= ops
    assert {op for op in Op if op.row.derivative} <= seen


@pytest.mark.parametrize(
    "formula, expected",
    [
        (lambda x, y: abs(x) + np.copysign(y, x), (0, 0)),
        (lambda x, y: np.sqrt(x * x + y * y) + hg.math.cbrt(x) + hg.math.atan2(x, y), (0, 0)),
        (lambda x, y: hg.math.hypot(x, y) + hg.math.asin(x + 1) + hg.math.acos(y - 1), (0, 0)),
        (lambda x, y: np.minimum(x, y) + 2 * np.maximum(y, x), (1, 2)),
        (lambda x, y: x**1.5 + y**0.3 + x ** (y + 1), (1, 0)),
        (lambda x, y: hg.where(x > 0, hg.math.log(x) / y, 3 * y), (0, 3)),
        (lambda x, y: hg.where(x == 0, x, hg.where(y == 0, 1 / x, 1 / y) * (1 / x)), (1, 0)),
    ],
)
def test_kinks_and_branches_that_are_not_taken(formula, expected):
    assert derivatives_of(formula, 0.0, 0.0)[0] == expected


def step_back(adjoint, cells, members, faces, draws):
    """One step of a model whose ghosts are zero, and whose media are mirrored."""
    shape, radius = next(iter(cells.values())).shape[:-1], adjoint.model.stencil.radius
    position = np.indices(shape)[::-1]
    is_periodic = [rule.kind == "periodic" for rule in faces[::2]]
    has = ((position[0] < 2) | (position[0] >= shape[-1] - 2)) & (not is_periodic[0])

    def given(node, *operands):
        if node.op is Op.READ:
            field, component, offset, _ = node.detail
            assert adjoint.model.stencil.contains(offset)
            array = cells[field.name][..., component or 0]
            for axis, by in enumerate(offset):
                mode = (
                    "wrap" if is_periodic[axis] else "symmetric" if field.is_fixed else "constant"
                )
                along = len(shape) - 1 - axis
                widths = [(radius * (i == along),) * 2 for i in range(len(shape))]
                array = np.pad(array, widths, mode).take(
                    np.arange(shape[along]) + radius + by, along
                )
            return array
        if node.op is Op.INSIDE:
            at = [(p + by, size) for p, by, size in zip(position, node.detail, shape[::-1])]
            return np.all([(p >= 0) & (p < n) | w for (p, n), w in zip(at, is_periodic)], 0)
        if node.op is Op.NORMAL_AT:
            return draws[int(operands[0])][..., node.detail]
        if node.op is Op.CENTRE:
            axis = "xyz".index(node.detail.axis)
            at = position[axis] + node.detail.offset[axis]
            return GRID["origin"] + (at + 0.5) * GRID["spacing"]
        if node.op in (Op.POSITION, Op.COORDINATE, Op.SIZE):
            axis = "xyz".index(node.detail)
            place = GRID["origin"] + (position[axis] + 0.5) * GRID["spacing"]
            return {Op.POSITION: position[axis], Op.SIZE: shape[-1 - axis]}.get(node.op, place)
        known = {Op.HAS: has, Op.DT: GRID["dt"], Op.SPACING: GRID["spacing"], Op.STEP: 0}
        return members[node.detail] if node.op is Op.MEMBER else known[node.op]

    for name in adjoint.model._scratch():
        cells[name] = np.zeros_like(cells[name])
    for stage in adjoint.stages:
        nodes = [node for parts in stage.results.values() for node in parts]
        values = (np.broadcast_to(each, shape) for each in evaluate(nodes, given))
        for name, parts in stage.results.items():
            exists = has[..., None] if adjoint.fields[name].layer else True
            cells[name] = np.where(exists, np.stack([next(values) for _ in parts], -1), 0)


class Draws(hg.Model):
    """Keeps what a model of three stages draws. Its cells are counted as those of any grid."""

    class Cell:
        drawn: hg.Array[np.float64, 3]

    stencil, stages = hg.star(1, 0), 3

    def update(self, n, stage):
        cell = n(0)
        cell.drawn[stage] = n.normal()
        return cell


@functools.cache
def draws_on(size):
    sim, found = hg.Simulator(Draws, np.prod(size), seed=GRID["seed"], backend="cpu"), []
    for step in range(STEPS):
        sim.run_to(step + 1)
        found.append(sim.read("drawn").reshape(*size[::-1], 3))
    return found


MODELS = [(hg.star(1, 3), 1), (hg.box(2, 2), 3), (hg.box(3, 1), 2)]


@pytest.mark.parametrize("seed", range(24))
def test_random_models_and_faces(seed):
    stencil, count = MODELS[seed % len(MODELS)]
    model, size = random_model(seed % len(MODELS), stencil, count), SIZES[stencil.dims]
    boundary, shape = random_faces(seed, stencil.dims), size[::-1]
    sim = hg.Simulator(model, size, boundary=boundary, backend="cpu", **GRID)
    is_open = np.random.default_rng(seed).random(shape) < 0.8
    values, weights = random_inputs(seed, size), random_inputs(seed + 100, size)

    def states(given):
        give(sim, {"open": is_open} | given)
        for step in range(STEPS + 1):
            sim.run_to(step)
            yield {name: sim.read(name) for name in ("a", "b", "lost")}

    def misfit(given):
        *_, last = states(given)
        return sum(np.sum(weights[name] * array) for name, array in last.items())

    traced = sim._compiled.traced
    faces = tuple(Rule(*rule) for rule in engine().faces(boundary, stencil.dims, True))
    targets = [traced.fields.get(name, name) for name in values]
    adjoint = step_adjoint(traced, Problem.of(traced, faces, [], targets, targets[1:4]))
    cells = {k: np.zeros((*shape, len(f.components))) for k, f in adjoint.fields.items()}

    def load(prefix, arrays):
        for name, array in arrays.items():
            if prefix + name in cells:
                cells[prefix + name] = array.reshape(*shape, -1)

    taped = list(states(values))
    load("", {"angle": values["angle"], "open": is_open})
    weights["lost"] *= taped[0]["lost"] != 0  # Only its layer has it.
    load("bar_", {name: weights[name] for name in taped[0]})
    for step in reversed(range(STEPS)):
        for prefix, at in (
            ("before_", step),
            ("previous_", max(step - 1, 0)),
            ("after_", step + 1),
        ):
            load(prefix, taped[at])
        clock = {"taped_end": step + 1, "taped_base_step": 0, "taped_base_time": 0.0}
        step_back(adjoint, cells, values | clock, faces, draws_on(size))

    def derivative(name):
        if np.ndim(values[name]) == 0:
            return np.sum(cells.get(f"share_{name}", 0))
        return (cells[f"bar_{name}"] + cells.get(f"old_{name}", 0)).reshape(values[name].shape)

    assert_matches_differences(misfit, values, {name: derivative(name) for name in values})


def test_a_printed_adjoint_is_a_cpp_model():
    text = hg.source(Wave, wrt=["speed", "u"], boundary="y-=antimirror")
    assert all(f"double {name};" in text for name in ("bar_u", "old_u", "before_u", "bar_speed"))
    check = "static_assert(halogen::detail::is_model<WaveAdjoint>);"
    assert compiled([Part(DESCRIPTION + text + check, is_hot=False)], "the test", "")
