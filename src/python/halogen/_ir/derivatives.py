"""The derivatives of the operations, for their table.

A rule is given the derivative `d` for the result, the result `y`, and the operands, as Expressions.
For each operand it gives that one's derivative; or a condition and the derivative, which holds
where that is true and is zero elsewhere; or None, if it is zero everywhere.
"""

from collections.abc import Callable
from typing import Any

Parts = tuple[Any, ...]
Derivative = Callable[..., Parts]
LOG10_OF_E = 0.4342944819032518
SLOPE_OF_ERF = 1.1283791670955126  # At 0, where it is 2 / sqrt(pi).


def same(d: Any, y: Any, a: Any) -> Parts:
    return (d.cast(a.dtype),)


def choice(is_first: Any, d: Any) -> Parts:
    return (is_first, d), (~is_first, d)


def signed(d: Any, a: Any) -> Parts:
    """Of abs(a), which is taken to be flat at 0."""
    return ~a.equals(0), (a < 0).choose(-d, d)


def copysign(d: Any, y: Any, a: Any, b: Any) -> Parts:
    return signed((y < 0).choose(-d, d), a), None


def quotient(d: Any, y: Any, a: Any, b: Any) -> Parts:
    return d / b, -(d / b * y)


def asin(d: Any, a: Any) -> Parts:
    square = (a.alike(1) - a) * (a + 1)
    return ((~square.equals(0), d / square.call("SQRT")),)


def erf(d: Any, y: Any, a: Any) -> Parts:
    return (d * SLOPE_OF_ERF * (-(a * a)).call("EXP"),)


def hypot(d: Any, y: Any, a: Any, b: Any) -> Parts:
    return (y > 0, d * (a / y)), (y > 0, d * (b / y))


def atan2(d: Any, y: Any, a: Any, b: Any) -> Parts:
    square = a * a + b * b
    return (square > 0, d * b / square), (square > 0, -(d * a / square))


def power(d: Any, y: Any, a: Any, b: Any) -> Parts:
    return (~a.equals(0) | (b >= 1), d * b * a.call("POW", b - 1)), (a > 0, d * y * a.call("LOG"))
