"""Every operation that a node can hold, in one table."""

import enum
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._process import engine
from . import derivatives as rules

DType = np.dtype[Any]
BOOL, INT8, INT32, INT, UINT = (np.dtype(name) for name in ("?", "i1", "i4", "i8", "u8"))
FLOAT32, FLOAT = np.dtype(np.float32), np.dtype(np.float64)


@dataclass(frozen=True)
class TypeRule:
    """As in NumPy 2.

    `takes` is given the operands' common type, and whether all of them are Python numbers. It
    returns the type to which they are converted. That is also the result's, unless `gives` is set.
    """

    takes: Callable[[DType, bool], DType]
    gives: DType | None = None


SAME = TypeRule(lambda common, is_weak: common)
NUMBERS = TypeRule(lambda common, is_weak: common if common != BOOL else INT if is_weak else INT8)
QUOTIENT = TypeRule(lambda common, is_weak: common if common.kind == "f" else FLOAT)
REALS = TypeRule(lambda common, is_weak: FLOAT if is_weak else np.promote_types(common, FLOAT32))
COMPARISON = TypeRule(SAME.takes, BOOL)
TEST_OF_REAL = TypeRule(REALS.takes, BOOL)


@dataclass(frozen=True, eq=False)
class Row:
    """What is known about an operation.

    `cpp` has {0}, {1}... for the operands, {type} for the result's type, {detail} for the node's
    detail, and {n} for the function's argument. {call} is "()", except where that argument is a
    Site, which has plain members. `integer_cpp` is used for integers, whose operators in C++ may
    overflow or round another way. `compute` gives the same bits for NumPy's numbers and arrays.
    An operation without `types` takes the type that its node was made with. `cost` is roughly in
    additions. `lanes` is its C++ for vectors; without that, each lane takes `cpp` by itself.
    Without a `derivative`, a small change of the operands is taken not to change it.
    """

    cpp: str
    types: TypeRule | None = None
    compute: Callable[..., Any] | None = None
    integer_cpp: str = ""
    cost: int = 1
    lanes: str = ""
    derivative: rules.Derivative | None = None


def in_engine(name: str, *numbers: Any) -> Any:
    """A function of halogen::math, for numbers or arrays of one floating-point type."""
    given = np.broadcast_arrays(*numbers)
    result = np.empty(given[0].shape, given[0].dtype)
    getattr(engine(), name)(result, *map(np.ascontiguousarray, given))
    return result[()]


def portable(name: str, cost: int, derivative: rules.Derivative, count: int = 1) -> Row:
    """A function of halogen::math. NumPy's own would have other bits on each machine."""
    call = f"{name}({', '.join(f'{{{i}}}' for i in range(count))})"
    return Row(
        f"halogen::math::{call}",
        REALS,
        functools.partial(in_engine, name),
        cost=cost,
        lanes=f"lanes::{call}",
        derivative=derivative,
    )


def through_half(number: Any) -> Any:
    return number.astype(np.float16).astype(np.float32)


class Op(enum.Enum):
    # Values that all cells share. The comments say what the node's detail is.
    CONSTANT = Row("{detail}", cost=0)  # A NumPy scalar.
    CAPTURED = Row("constants[{detail}]", cost=0)  # An index into the numbers given with each call.
    MEMBER = Row("{detail}", cost=0)  # The name of a parameter, or of what prepare sets.
    TABLE = Row("{detail}[{0}]", cost=4)  # The table's name.
    TABLE_SIZE = Row("{detail}.size()", cost=0)
    SIZE = Row("std::int64_t{{{n}.size{call}.{detail}}}", cost=0)  # The axis: "x", "y" or "z".
    SPACING = Row("{n}.spacing{call}.{detail}", cost=0)
    STEP = Row("{n}.step()", cost=0)
    TIME = Row("{n}.time()", cost=0)
    DT = Row("{n}.dt{call}", cost=0)

    # Values that differ from cell to cell.
    READ = Row("{detail}", cost=0)  # A Read.
    POSITION = Row("std::int64_t{{{n}.position{call}.{detail}}}", cost=0)  # The axis.
    COORDINATE = Row("{n}.coordinates{call}.{detail}", cost=4)
    CENTRE = Row("{n}.coordinates{detail}", cost=4)  # A Beside, which is not the cell itself.
    WIDTH = Row("{n}.spacing{detail}", cost=1)  # A Beside, of an axis that may be stretched.
    ALONG = Row("{detail}", cost=1)  # An Along.
    INSIDE = Row("{n}.inside({detail})", cost=2)  # An offset.
    HAS = Row("{n}.has(&Cell::{detail})", cost=0)  # A field's name.
    RANDOM = Row("{n}.random({0})", cost=60)
    NORMAL = Row("{n}.normal({0})", cost=160)
    RANDOM_AT = Row("{n}.random_at({0}, {detail}, {1})", cost=60)  # The stage; {0} is the step.
    NORMAL_AT = Row("{n}.normal_at({0}, {detail}, {1})", cost=160)

    # What a boundary function knows of its ghost.
    READ_INWARD = Row("{detail}", cost=0)  # A Read. The operand counts cells in from the face.
    FACE = Row("static_cast<int>({n}.face())", cost=0)
    AXIS = Row("{n}.axis()", cost=0)
    STAGE = Row("{n}.stage()", cost=0)
    DEPTH = Row("{n}.depth()", cost=0)

    # Conversions.
    CAST = Row(
        "static_cast<{type}>({0})", lanes="n.template cast<{type}>({0})", derivative=rules.same
    )
    NARROW = Row("static_cast<{type}>({0})")  # Of an integer that must fit, checked before a run.
    ROUND_TO_HALF = Row("float{{halogen::Half({0})}}", SAME, through_half, derivative=rules.same)

    # Arithmetic.
    ADD = Row(
        "{0} + {1}",
        NUMBERS,
        np.add,
        "numpy::add({0}, {1})",
        lanes="lanes::add({0}, {1})",
        derivative=lambda d, y, a, b: (d, d),
    )
    SUBTRACT = Row(
        "{0} - {1}",
        NUMBERS,
        np.subtract,
        "numpy::subtract({0}, {1})",
        lanes="lanes::subtract({0}, {1})",
        derivative=lambda d, y, a, b: (d, -d),
    )
    MULTIPLY = Row(
        "{0} * {1}",
        NUMBERS,
        np.multiply,
        "numpy::multiply({0}, {1})",
        lanes="lanes::multiply({0}, {1})",
        derivative=lambda d, y, a, b: (d * b, d * a),
    )
    DIVIDE = Row(
        "{0} / {1}", QUOTIENT, np.divide, cost=8, lanes="{0} / {1}", derivative=rules.quotient
    )
    FLOOR_DIVIDE = Row("numpy::floor_divide({0}, {1})", NUMBERS, np.floor_divide, cost=20)
    REMAINDER = Row(
        "numpy::remainder({0}, {1})",
        NUMBERS,
        np.remainder,
        cost=20,
        derivative=lambda d, y, a, b: (d, -(d * a.call("FLOOR_DIVIDE", b))),
    )
    MINIMUM = Row(
        "numpy::minimum({0}, {1})",
        NUMBERS,
        np.minimum,
        lanes="lanes::minimum({0}, {1})",
        derivative=lambda d, y, a, b: rules.choice(a <= b, d),
    )
    MAXIMUM = Row(
        "numpy::maximum({0}, {1})",
        NUMBERS,
        np.maximum,
        lanes="lanes::maximum({0}, {1})",
        derivative=lambda d, y, a, b: rules.choice(a >= b, d),
    )
    NEGATIVE = Row("-{0}", REALS, np.negative, lanes="-{0}", derivative=lambda d, y, a: (-d,))
    FABS = Row(
        "std::abs({0})",
        REALS,
        np.fabs,
        lanes="lanes::abs({0})",
        derivative=lambda d, y, a: (rules.signed(d, a),),
    )
    COPYSIGN = Row(
        "std::copysign({0}, {1})",
        REALS,
        np.copysign,
        lanes="lanes::copysign({0}, {1})",
        derivative=rules.copysign,
    )
    FLOOR = Row("std::floor({0})", REALS, np.floor)
    CEIL = Row("std::ceil({0})", REALS, np.ceil)
    TRUNC = Row("std::trunc({0})", REALS, np.trunc)
    RINT = Row("std::rint({0})", REALS, np.rint)
    SQRT = Row(
        "std::sqrt({0})", REALS, np.sqrt, cost=8, derivative=lambda d, y, a: ((y > 0, d / (y + y)),)
    )
    FMA = Row(
        "std::fma({0}, {1}, {2})",
        REALS,
        functools.partial(in_engine, "fma"),
        derivative=lambda d, y, a, b, c: (d * b, d * a, d),
    )
    EXP = portable("exp", 15, lambda d, y, a: (d * y,))
    EXPM1 = portable("expm1", 20, lambda d, y, a: (d * a.call("EXP"),))
    LOG = portable("log", 20, lambda d, y, a: (d / a,))
    LOG1P = portable("log1p", 30, lambda d, y, a: (d / (a + 1),))
    LOG10 = portable("log10", 45, lambda d, y, a: (d / a * rules.LOG10_OF_E,))
    SIN = portable("sin", 25, lambda d, y, a: (d * a.call("COS"),))
    COS = portable("cos", 25, lambda d, y, a: (-(d * a.call("SIN")),))
    TAN = portable("tan", 35, lambda d, y, a: (d * (y * y + 1),))
    ASIN = portable("asin", 30, lambda d, y, a: rules.asin(d, a))
    ACOS = portable("acos", 30, lambda d, y, a: rules.asin(-d, a))
    ATAN = portable("atan", 40, lambda d, y, a: (d / (a * a + 1),))
    ATAN2 = portable("atan2", 40, rules.atan2, 2)
    SINH = portable("sinh", 30, lambda d, y, a: (d * a.call("COSH"),))
    COSH = portable("cosh", 25, lambda d, y, a: (d * a.call("SINH"),))
    TANH = portable("tanh", 35, lambda d, y, a: (d * (y.alike(1) - y * y),))
    ERF = portable("erf", 45, rules.erf)
    CBRT = portable("cbrt", 40, lambda d, y, a: ((~y.equals(0), d / (y * y * 3)),))
    POW = portable("pow", 60, rules.power, 2)
    HYPOT = portable("hypot", 20, rules.hypot, 2)

    # Bits, tests and choices.
    AND = Row("{0} & {1}", SAME, np.bitwise_and, lanes="{0} & {1}")
    OR = Row("{0} | {1}", SAME, np.bitwise_or, lanes="{0} | {1}")
    XOR = Row("{0} ^ {1}", SAME, np.bitwise_xor, lanes="{0} ^ {1}")
    NOT = Row("!{0}", COMPARISON, np.logical_not, lanes="~{0}")
    LEFT_SHIFT = Row("numpy::left_shift({0}, {1})", NUMBERS, np.left_shift)
    RIGHT_SHIFT = Row("numpy::right_shift({0}, {1})", NUMBERS, np.right_shift)
    LESS = Row("{0} < {1}", COMPARISON, np.less, lanes="n.mask(lanes::less({0}, {1}))")
    LESS_EQUAL = Row(
        "{0} <= {1}", COMPARISON, np.less_equal, lanes="n.mask(lanes::at_most({0}, {1}))"
    )
    GREATER = Row("{0} > {1}", COMPARISON, np.greater, lanes="n.mask(lanes::less({1}, {0}))")
    GREATER_EQUAL = Row(
        "{0} >= {1}", COMPARISON, np.greater_equal, lanes="n.mask(lanes::at_most({1}, {0}))"
    )
    EQUAL = Row("{0} == {1}", COMPARISON, np.equal, lanes="n.mask(lanes::equal({0}, {1}))")
    NOT_EQUAL = Row("{0} != {1}", COMPARISON, np.not_equal, lanes="n.mask(~lanes::equal({0}, {1}))")
    ISNAN = Row("std::isnan({0})", TEST_OF_REAL, np.isnan)
    ISINF = Row("std::isinf({0})", TEST_OF_REAL, np.isinf)
    ISFINITE = Row("std::isfinite({0})", TEST_OF_REAL, np.isfinite)
    # The type rule is for the last two operands.
    WHERE = Row(
        "{0} ? {1} : {2}",
        SAME,
        np.where,
        lanes="lanes::where({0}, {1}, {2})",
        derivative=lambda d, y, c, a, b: (None, *rules.choice(c, d)),
    )

    def __init__(self, row: Row) -> None:
        self.row = row

    __hash__ = object.__hash__  # Enum's own is written in Python, and every node is hashed.
