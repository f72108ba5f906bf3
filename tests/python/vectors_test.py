"""A stage runs on vectors on a CPU, and divides in groups on a GPU. Both keep NumPy's bits."""

import random

import numpy as np
import pytest
from expressions_test import TYPES, assert_same_bits, inputs, random_graph

import halogen as hg
from halogen._compiled import checked_tracer
from halogen._emit import lanes
from halogen._ir.evaluate import evaluate
from halogen._ir.operations import Op


def stepped(types, given, function, kind, count, backend):
    """What one step puts in an array field of `count` numbers, and what NumPy makes of its graph."""
    annotations = {k: np.dtype(v).type for k, v in types.items()} | {"found": hg.Array[kind, count]}

    class Stepped(hg.Model):
        Cell = type("Cell", (), {"__annotations__": annotations})
        stencil, max_fused_steps = hg.star(1, 0), 0

        def update(self, n):
            cell = n(0)
            cell.found = function({name: getattr(cell, name) for name in types})
            return cell

    sim = hg.Simulator(Stepped, len(given["a"]), guard=False, backend=backend)
    for name, values in given.items():
        sim.write(name, values)
    sim.run_to(1)
    nodes = checked_tracer(Stepped()).traced.stages[0].results["found"]
    return sim.read("found").T, evaluate(nodes, lambda n: given[n.detail.field.name]), Stepped


@pytest.mark.parametrize("lane_bytes", [1, 4, 8])
def test_every_operation_on_vectors_of_each_length(lane_bytes, monkeypatch):
    monkeypatch.setattr(lanes, "lane_bytes", lambda traced: lane_bytes)
    count = sum(op.row.compute is not None for op in Op)

    def nodes(cell):
        return random_graph(random.Random(lane_bytes), cell, times=1)

    given = {name: values[:-3] for name, values in inputs().items()}
    assert_same_bits(*stepped(TYPES, given, nodes, np.float64, count, "cpu"))


@pytest.mark.parametrize("kind", [bool, np.int8, np.uint16, hg.Half])
def test_narrow_fields_are_stored_and_converted(kind):
    def narrowed(cell):
        return [cell["m"], cell["e"] if kind is not np.uint16 else cell["f"], cell["a"] > cell["b"]]

    assert_same_bits(*stepped(TYPES, inputs(), narrowed, kind, 3, "cpu"))


def any_bits(real, count):
    """Half of them are of all sizes, and half are ordinary."""
    draw = np.random.default_rng(count)
    values = np.frombuffer(draw.bytes(count * np.dtype(real).itemsize), real).copy()
    values[::2] = draw.normal(0, 30, count // 2)
    values[:1000] = draw.choice([0.0, -0.0, 1, -1, np.inf, -np.inf, np.nan], 1000)
    return values


@pytest.mark.parametrize("real", [np.float32, np.float64])
def test_the_elementary_functions(real):
    def functions(cell):
        a, b, m = cell["a"], cell["b"], hg.math
        return [
            *(f(a) for f in (m.exp, m.log, m.sin, m.cos, m.tanh, m.cbrt)),
            *(f(a) for f in (m.tan, m.asin, m.acos, m.atan, m.sinh, m.cosh, m.erf)),
            *(f(a) for f in (m.expm1, m.log1p, m.log10)),
            m.hypot(a, b),
            m.atan2(a, b),
            m.pow(a, b),
        ]

    given = {"a": any_bits(real, 1 << 16), "b": any_bits(real, (1 << 16) + 2)[2:]}
    assert_same_bits(*stepped({"a": real, "b": real}, given, functions, real, 19, "cpu"))


def test_divisions(backend):
    """They form groups of two, so that few are spoilt by an extreme value in another."""
    count = 1 << 22
    given = {"a": any_bits(np.float32, count), "b": any_bits(np.float32, count + 2)[2:]}

    def quotients(cell):
        a, b = cell["a"], cell["b"]
        first = [a / b, a / 3]
        second = [0.1 / first[0], -1e6 / first[0]]
        return [*first, *second, second[0] / a, 1e30 / second[1]]

    assert_same_bits(*stepped(dict.fromkeys(given, "f4"), given, quotients, np.float32, 6, backend))
