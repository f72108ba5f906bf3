"""Every operation that a node can hold, in one table."""

import enum
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._process import engine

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
    An operation without `types` takes the type that its node was made with.
    """

    cpp: str
    types: TypeRule | None = None
    compute: Callable[..., Any] | None = None
    integer_cpp: str = ""


def in_engine(name: str, *numbers: Any) -> Any:
    """A function of halogen::math, for numbers or arrays of one floating-point type."""
    given = np.broadcast_arrays(*numbers)
    result = np.empty(given[0].shape, given[0].dtype)
    getattr(engine(), name)(result, *map(np.ascontiguousarray, given))
    return result[()]


def portable(name: str, cpp: str) -> Row:
    """A function whose bits in NumPy would depend on the machine."""
    return Row(cpp, REALS, functools.partial(in_engine, name))


def through_half(number: Any) -> Any:
    return number.astype(np.float16).astype(np.float32)


class Op(enum.Enum):
    # Values that all cells share. The comments say what the node's detail is.
    CONSTANT = Row("{detail}")  # A NumPy scalar.
    CAPTURED = Row("constants[{detail}]")  # An index into the numbers given with each call.
    MEMBER = Row("{detail}")  # The name of a parameter, or of what prepare sets.
    TABLE = Row("{detail}[{0}]")  # The table's name.
    TABLE_SIZE = Row("{detail}.size()")
    SIZE = Row("std::int64_t{{{n}.size{call}.{detail}}}")  # The axis: "x", "y" or "z".
    SPACING = Row("{n}.spacing{call}.{detail}")
    STEP = Row("{n}.step()")
    TIME = Row("{n}.time()")
    DT = Row("{n}.dt{call}")

    # Values that differ from cell to cell.
    READ = Row("{detail}")  # A Read.
    POSITION = Row("std::int64_t{{{n}.position{call}.{detail}}}")  # The axis.
    COORDINATE = Row("{n}.coordinates{call}.{detail}")
    INSIDE = Row("{n}.inside({detail})")  # An offset.
    HAS = Row("{n}.has(&Cell::{detail})")  # A field's name.
    RANDOM = Row("{n}.random({0})")
    NORMAL = Row("{n}.normal({0})")

    # What a boundary function knows of its ghost.
    READ_INWARD = Row("{detail}")  # A Read. The operand counts cells in from the face.
    FACE = Row("static_cast<int>({n}.face())")
    AXIS = Row("{n}.axis()")
    STAGE = Row("{n}.stage()")
    DEPTH = Row("{n}.depth()")

    # Conversions.
    CAST = Row("static_cast<{type}>({0})")
    NARROW = Row("static_cast<{type}>({0})")  # Of an integer that must fit, checked before a run.
    ROUND_TO_HALF = Row("float{{halogen::Half({0})}}", SAME, through_half)

    # Arithmetic.
    ADD = Row("{0} + {1}", NUMBERS, np.add, "numpy::add({0}, {1})")
    SUBTRACT = Row("{0} - {1}", NUMBERS, np.subtract, "numpy::subtract({0}, {1})")
    MULTIPLY = Row("{0} * {1}", NUMBERS, np.multiply, "numpy::multiply({0}, {1})")
    DIVIDE = Row("{0} / {1}", QUOTIENT, np.divide)
    FLOOR_DIVIDE = Row("numpy::floor_divide({0}, {1})", NUMBERS, np.floor_divide)
    REMAINDER = Row("numpy::remainder({0}, {1})", NUMBERS, np.remainder)
    MINIMUM = Row("numpy::minimum({0}, {1})", NUMBERS, np.minimum)
    MAXIMUM = Row("numpy::maximum({0}, {1})", NUMBERS, np.maximum)
    NEGATIVE = Row("-{0}", REALS, np.negative)
    FABS = Row("std::abs({0})", REALS, np.fabs)
    COPYSIGN = Row("std::copysign({0}, {1})", REALS, np.copysign)
    FLOOR = Row("std::floor({0})", REALS, np.floor)
    CEIL = Row("std::ceil({0})", REALS, np.ceil)
    TRUNC = Row("std::trunc({0})", REALS, np.trunc)
    RINT = Row("std::rint({0})", REALS, np.rint)
    SQRT = Row("std::sqrt({0})", REALS, np.sqrt)
    FMA = portable("fma", "std::fma({0}, {1}, {2})")
    EXP = portable("exp", "halogen::math::exp({0})")
    LOG = portable("log", "halogen::math::log({0})")
    SIN = portable("sin", "halogen::math::sin({0})")
    COS = portable("cos", "halogen::math::cos({0})")
    TANH = portable("tanh", "halogen::math::tanh({0})")
    CBRT = portable("cbrt", "halogen::math::cbrt({0})")
    ATAN2 = portable("atan2", "halogen::math::atan2({0}, {1})")
    POW = portable("pow", "halogen::math::pow({0}, {1})")

    # Bits, tests and choices.
    AND = Row("{0} & {1}", SAME, np.bitwise_and)
    OR = Row("{0} | {1}", SAME, np.bitwise_or)
    XOR = Row("{0} ^ {1}", SAME, np.bitwise_xor)
    NOT = Row("!{0}", COMPARISON, np.logical_not)
    LEFT_SHIFT = Row("numpy::left_shift({0}, {1})", NUMBERS, np.left_shift)
    RIGHT_SHIFT = Row("numpy::right_shift({0}, {1})", NUMBERS, np.right_shift)
    LESS = Row("{0} < {1}", COMPARISON, np.less)
    LESS_EQUAL = Row("{0} <= {1}", COMPARISON, np.less_equal)
    GREATER = Row("{0} > {1}", COMPARISON, np.greater)
    GREATER_EQUAL = Row("{0} >= {1}", COMPARISON, np.greater_equal)
    EQUAL = Row("{0} == {1}", COMPARISON, np.equal)
    NOT_EQUAL = Row("{0} != {1}", COMPARISON, np.not_equal)
    ISNAN = Row("std::isnan({0})", TEST_OF_REAL, np.isnan)
    ISINF = Row("std::isinf({0})", TEST_OF_REAL, np.isinf)
    ISFINITE = Row("std::isfinite({0})", TEST_OF_REAL, np.isfinite)
    WHERE = Row("{0} ? {1} : {2}", SAME, np.where)  # The rule is for the last two operands.

    def __init__(self, row: Row) -> None:
        self.row = row

    __hash__ = object.__hash__  # Enum's own is written in Python, and every node is hashed.
