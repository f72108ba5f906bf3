"""NumPy's operations on traced real numbers, as those of the table."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .._errors import mistake
from .._ir.operations import BOOL, INT, INT8, UINT, DType, Op
from .values import Value, apply, choose, common_type, converted, kind_of, promoted, recording_of


def is_bool(a: Any, b: Any) -> bool:
    """NumPy's bools, and not Python's, which count as integers."""
    return promoted(kind_of(a), kind_of(b)) == (BOOL, False)


def additive(op: Op) -> Callable[..., Value]:
    def operation(a: Any, b: Any) -> Value:
        if is_bool(a, b):
            raise mistake(
                "bools cannot be added or subtracted: use | or ^, or count with sum([...])"
            )
        return apply(op, a, b)

    return operation


def with_bools_as(logical_op: Op, op: Op) -> Callable[..., Value]:
    return lambda a, b: apply(logical_op if is_bool(a, b) else op, a, b)


def of_integers(op: Op, symbol: str) -> Callable[..., Value]:
    def operation(a: Any, b: Any) -> Value:
        if common_type(a, b)[0].kind == "f":
            raise mistake(f"{symbol} takes bools or integers: put each comparison in parentheses")
        return apply(op, a, b)

    return operation


def fits(number: Any, dtype: DType) -> bool:
    if isinstance(number, int):
        return dtype.kind != "f" and bool(np.iinfo(dtype).min <= number <= np.iinfo(dtype).max)
    return dtype.kind != "f" and bool(np.can_cast(kind_of(number)[0], dtype))


def comparison(op: Op) -> Callable[..., Value]:
    """Integers compare by their values, whatever their types."""

    def operation(a: Any, b: Any) -> Value:
        (dtype, is_weak), recording = common_type(a, b), recording_of(a, b)
        if any(kind_of(n)[0].kind not in "iu" for n in (a, b)) or fits(a, dtype) and fits(b, dtype):
            return apply(op, a, b)
        x, y = (converted(n, INT if fits(n, INT) else UINT, recording, is_weak) for n in (a, b))
        if x.dtype == y.dtype:
            return apply(op, x, y)
        # No type holds both. A negative number is less than any that is unsigned.
        assert op.row.compute is not None
        signed, if_negative = (x, (-1, 0)) if x.dtype == INT else (y, (0, -1))
        as_unsigned = apply(op, x.astype(UINT), y.astype(UINT))
        return choose(signed < 0, bool(op.row.compute(*if_negative)), as_unsigned)

    return operation


def rounding(op: Op) -> Callable[..., Value]:
    def operation(a: Value) -> Value:
        return apply(op, a) if a.dtype.kind == "f" else a

    return operation


def positive(a: Value) -> Value:
    return a


def negative(a: Value) -> Value:
    if a.dtype.kind == "f":
        return apply(Op.NEGATIVE, a)
    return UFUNCS["subtract"](False if a.dtype == BOOL else 0, a)


def invert(a: Value) -> Value:
    if a.dtype == BOOL:
        return apply(Op.NOT, a)
    return UFUNCS["bitwise_xor"](a, -1 if a.dtype.kind != "u" else np.iinfo(a.dtype).max)


def absolute(a: Value) -> Value:
    if a.dtype.kind == "f":
        return apply(Op.FABS, a)
    return choose(a < 0, -a, a) if a.dtype.kind == "i" else a


def square(a: Value) -> Any:
    return square(a.astype(INT8)) if a.dtype == BOOL and not a.is_weak else a * a


# The exponents for which NumPy does not call pow.
SHORT_CUTS: dict[float, Callable[[Any], Any]] = {
    2: square,
    1: positive,
    0.5: lambda a: apply(Op.SQRT, a),
    -1: lambda a: 1 / a,
}
LARGEST_INTEGER_EXPONENT = 64  # Any more overflows, unless the base is -1, 0 or 1.


def power(a: Any, b: Any) -> Any:
    dtype, is_weak = common_type(a, b)
    if dtype.kind == "f":
        if isinstance(b, Value) or float(b) not in SHORT_CUTS:
            return apply(Op.POW, a, b)
        return SHORT_CUTS[float(b)](converted(a, dtype, a.recording, is_weak))
    if isinstance(b, Value):
        raise mistake("the exponent of an integer must be a constant")
    if not 0 <= b <= LARGEST_INTEGER_EXPONENT:
        raise mistake(f"the exponent of an integer must be from 0 to {LARGEST_INTEGER_EXPONENT}")
    if type(b) is int and b == 2:
        return square(a)
    base = converted(a, INT if dtype == BOOL else dtype, a.recording, is_weak)
    return functools.reduce(operator.mul, [base] * int(b)) if b else base * 0 + 1


def logical(op: Op) -> Callable[..., Value]:
    return lambda a, b: apply(op, a != 0, b != 0)


def sign(a: Value) -> Value:
    return choose(a > 0, 1, a if a.dtype.kind == "u" else choose(a < 0, -1, abs(a)))


COMPARISONS = "less less_equal greater greater_equal equal not_equal".split()
# By NumPy's names. The first entry serves all that need nothing beyond their row of the table.
UFUNCS: dict[str, Callable[..., Value]] = {
    **{
        op.row.compute.__name__: functools.partial(apply, op)
        for op in Op
        if isinstance(op.row.compute, np.ufunc)
    },
    **{name: comparison(Op[name.upper()]) for name in COMPARISONS},
    **{name: rounding(Op[name.upper()]) for name in ("floor", "ceil", "trunc")},
    "add": additive(Op.ADD),
    "subtract": additive(Op.SUBTRACT),
    "multiply": with_bools_as(Op.AND, Op.MULTIPLY),
    "minimum": with_bools_as(Op.AND, Op.MINIMUM),
    "maximum": with_bools_as(Op.OR, Op.MAXIMUM),
    "left_shift": of_integers(Op.LEFT_SHIFT, "<<"),
    "right_shift": of_integers(Op.RIGHT_SHIFT, ">>"),
    "bitwise_and": of_integers(Op.AND, "&"),
    "bitwise_or": of_integers(Op.OR, "|"),
    "bitwise_xor": of_integers(Op.XOR, "^"),
    "logical_and": logical(Op.AND),
    "logical_or": logical(Op.OR),
    "logical_xor": logical(Op.XOR),
    "logical_not": lambda a: UFUNCS["equal"](a, 0),
    "power": power,
    "negative": negative,
    "positive": positive,
    "invert": invert,
    "absolute": absolute,
    "sign": sign,
    "square": square,
    "where": choose,
    "conjugate": positive,
    "real": positive,
    "imag": lambda a: converted(0, a.dtype, a.recording, a.is_weak),
    "angle": lambda a: apply(Op.ATAN2, 0, a),
}
