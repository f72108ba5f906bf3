"""Seeded random expressions have the same types and bits in NumPy, as graphs and as C++."""

import operator
import random
import warnings

import numpy as np
import pytest

import halogen as hg
from halogen._compiled import checked_tracer
from halogen._ir.evaluate import evaluate
from halogen._ir.operations import Op
from halogen._tracing.values import apply, choose

TYPES = {"a": "f4", "b": "f4", "c": "f8", "d": "f8", "e": "i1", "f": "u1", "g": "i2", "h": "i4", "i": "u4", "j": "i8", "k": "u8", "m": "?"}  # fmt: skip


def add(a, b):
    if np.result_type(getattr(a, "dtype", type(a)), getattr(b, "dtype", type(b))) == np.dtype(bool):
        raise TypeError("a model refuses it, as it would not count")
    return a + b


BINARY = [add, operator.sub, operator.mul, operator.truediv] * 3
BINARY += [
    getattr(operator, name)
    for name in "floordiv mod lshift rshift and_ or_ xor lt le gt eq ne".split()
]
BINARY += [np.logical_and, np.logical_xor]
UNARY = [operator.neg, operator.abs, operator.invert, np.square, np.sign, np.logical_not]
UNARY += [lambda x: x**2, lambda x: x.astype("f4"), lambda x: x.astype("f8")]
OF_REALS = [np.sqrt, np.floor, np.ceil, np.trunc, np.rint, np.isnan, np.isfinite, lambda x: x**-1]
CONSTANTS = [
    0,
    1,
    2,
    3,
    7,
    100,
    -1,
    -5,
    0.1,
    -2.5,
    1e10,
    True,
    np.float32(0.3),
    np.float64(0.3),
    np.int16(-3),
]
CELLS, WEAK = 400, 1.7


def inputs():
    draw, found = np.random.default_rng(1), {}
    for name, dtype in TYPES.items():
        if dtype[0] == "f":
            special = [0, -0.0, 1, -1, 0.5, np.inf, -np.inf, np.nan, 1e-42, 3e38]
            values = np.append(draw.normal(0, 10, CELLS - 50), special * 5).astype(dtype)
        elif dtype == "?":
            values = draw.random(CELLS) < 0.5
        else:
            low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
            values = draw.integers(low, high, CELLS, dtype, True)
            values[::2] = draw.choice(
                np.array([low, high, max(low, -1), *range(9), 31, 64], dtype), CELLS // 2
            )
        found[name] = draw.permutation(values)
    return found


def expression(draw, depth):
    """A function of the fields, and of a Python number that is a parameter."""
    if depth == 0:
        name = draw.choice(list(TYPES))
        return lambda cell, weak: cell[name]
    a, b, c = (expression(draw, draw.randrange(depth)) for _ in range(3))
    two, one, real, number = (draw.choice(each) for each in (BINARY, UNARY, OF_REALS, CONSTANTS))
    extreme = draw.choice([np.minimum, np.maximum])
    return draw.choice(
        [
            *[lambda *x: two(a(*x), b(*x))] * 5,
            lambda *x: two(a(*x), number),
            lambda *x: two(number, a(*x)),
            lambda *x: two(a(*x), x[1] * 2),
            lambda *x: one(a(*x)),
            lambda *x: real(a(*x) * np.float32(1)),
            lambda *x: hg.where(a(*x) > 1, b(*x), c(*x)),
            lambda *x: two(np.where(a(*x) > 1, 100, 0.1), b(*x)),
            lambda *x: two(np.sqrt(x[1]), np.clip(a(*x), a_min=1, a_max=None)),
            # Of two zeros, NumPy's choice depends on the machine.
            lambda *x: extreme(a(*x), b(*x)) + 0,
        ]
    )


def model_of(function, types):
    """Its output fields have those types, and `function(cell, weak)` gives their values."""

    def fields(types):
        return type(
            "Fields", (), {"__annotations__": {k: np.dtype(v).type for k, v in types.items()}}
        )

    class Random(hg.Model):
        Cell = fields(TYPES)
        Output = fields({f"r{i}": dtype for i, dtype in enumerate(types)})
        stencil, max_fused_steps = hg.star(1, 0), 0
        weak: float = WEAK

        def update(self, n):
            return n(0)

        def output(self, n):
            return self.Output(*function(vars(n(0)), self.weak))

    return Random


def interpreted(model):
    given, results = inputs(), checked_tracer(model()).traced.others["output"].results
    nodes = [node for parts in results.values() for node in parts]
    return evaluate(nodes, lambda n: given[n.detail.field.name] if n.op is Op.READ else WEAK)


def compiled(model, backend):
    sim = hg.Simulator(model, CELLS, guard=False, backend=backend)
    for name, values in inputs().items():
        sim.write(name, values)
    return [sim.read(name) for name in model.Output._types]


def assert_same_bits(results, expected_results, model):
    text = hg.source(model)
    for i, (found, expected) in enumerate(zip(results, expected_results, strict=True)):
        np.testing.assert_array_equal(found, expected, f"r{i} of\n{text}")
        assert (np.signbit(found) == np.signbit(expected))[found == found].all(), i


def random_expressions(seed):
    """A model, and what NumPy makes of its output's Python."""
    draw, given, functions, expected = random.Random(seed), inputs(), [], []
    while len(functions) < 64:
        function = expression(draw, 4)
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings(action="error"):
                expected.append(function(given, WEAK))
            functions.append(function)
        except (TypeError, OverflowError, DeprecationWarning):
            continue
    types = [each.dtype for each in expected]

    def output(cell, weak):
        values = [function(cell, weak) for function in functions]
        assert [value.dtype for value in values] == types
        return values

    return model_of(output, types), expected


@pytest.mark.parametrize("seed", range(12))
def test_the_graphs_of_random_expressions(seed):
    model, expected = random_expressions(seed)
    assert_same_bits(interpreted(model), expected, model)


@pytest.mark.parametrize("seed", range(2))
def test_random_expressions(seed, backend):
    model, expected = random_expressions(seed)
    assert_same_bits(compiled(model, backend), expected, model)


def random_graph(draw, cell, times=4):
    """Each operation of the table occurs so many times, on fields and on earlier nodes."""
    pool = list(cell.values())
    for op in [op for op in Op if op.row.compute is not None] * times:
        count = sum(f"{{{i}}}" in op.row.cpp for i in range(3))
        among = pool
        if op in (Op.AND, Op.OR, Op.XOR, Op.LEFT_SHIFT, Op.RIGHT_SHIFT):
            among = [v for v in pool if v.dtype.kind in "bi" or v.dtype.itemsize < 4]
        operands = [draw.choice(draw.choice([among, among[:8]])) for _ in range(count)]
        if op is Op.WHERE:
            pool.append(choose(*operands))
        elif op is Op.ROUND_TO_HALF:
            pool.append(operands[0].astype(hg.Half))
        elif op in (Op.MINIMUM, Op.MAXIMUM):  # The sign of a zero depends on the machine.
            pool.append(apply(op, *operands) + 0)
        elif op is Op.COPYSIGN:  # So does that of a NaN.
            pool.append(apply(op, operands[0], cell["h"]))
        else:
            pool.append(apply(op, *operands))
    return pool[len(cell) :]


def test_a_random_graph_of_every_operation(backend):
    """The nodes are compared as doubles, in one array field."""
    count = 4 * sum(op.row.compute is not None for op in Op)

    class Graph(model_of(None, ["f8"])):
        class Output:
            nodes: hg.Array[np.float64, count]

        def output(self, n):
            return self.Output(random_graph(random.Random(0), vars(n(0))))

    (found,) = compiled(Graph, backend)
    assert_same_bits(found.T, interpreted(Graph), Graph)
