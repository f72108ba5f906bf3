"""Seeded random expressions have NumPy's types and bits."""

import operator
import random

import numpy as np
import pytest

import halogen as hg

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


@pytest.mark.parametrize("seed", range(3))
def test_random_expressions(seed, backend):
    draw, given, cases = random.Random(seed), inputs(), []
    while len(cases) < 64:
        function = expression(draw, 4)
        try:
            with np.errstate(all="ignore"):
                cases.append((function, function(given, WEAK)))
        except (TypeError, OverflowError):
            continue

    def output(self, n):
        values = [function(vars(n(0)), self.weak) for function, _ in cases]
        assert [value.dtype for value in values] == [expected.dtype for _, expected in cases]
        return self.Output(*values)

    def fields(types):
        return type(
            "Fields", (), {"__annotations__": {k: np.dtype(v).type for k, v in types.items()}}
        )

    class Random(hg.Model):
        Cell = fields(TYPES)
        Output = fields({f"r{i}": expected.dtype for i, (_, expected) in enumerate(cases)})
        stencil, max_fused_steps = hg.star(1, 0), 0
        weak: float = WEAK

        def update(self, n):
            return n(0)

    Random.output = output
    sim = hg.Simulator(Random, CELLS, guard=False, backend=backend)
    for name, values in given.items():
        sim.write(name, values)
    for i, (_, expected) in enumerate(cases):
        found = sim.read(f"r{i}")
        np.testing.assert_array_equal(found, expected, f"r{i} of\n{hg.source(Random)}")
        assert (np.signbit(found) == np.signbit(expected))[found == found].all(), i
