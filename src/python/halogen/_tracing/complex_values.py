"""Complex numbers as pairs of real ones, so that the graph knows nothing of them.

A part is a Value or a plain number. For hg.math, both may also be arrays.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import numpy as np

from .._errors import mistake
from .._ir.operations import Op
from .._numbers import complex_of
from .._promotion import numpy2_promotion
from .._vectors import is_complex, is_traced
from .operand import Operand
from .values import Kind, Value, choose, converted, evaluated, kind_of, promoted

LARGEST_MULTIPLIED_POWER = 64


class Pair(NamedTuple):
    real: Any
    imag: Any


def in_kind(part: Any, kind: Kind) -> Any:
    dtype, is_weak = kind
    if isinstance(part, Value):
        return converted(part, dtype, part.recording, is_weak)
    return float(part) if is_weak else np.asarray(part, dtype)[()]


class Complex(Operand):
    __slots__ = ("dtype", "imag", "real")
    real: Any
    imag: Any

    def __init__(self, real: Any, imag: Any) -> None:
        """The parts are of one real type."""
        dtype = np.result_type(kind_of(real)[0], np.complex64)
        for name, value in ("real", real), ("imag", imag), ("dtype", dtype):
            object.__setattr__(self, name, value)

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise mistake(
            "a part of a complex number cannot be assigned: make a new one, as a + 1j * b"
        )

    def __copy__(self) -> Complex:
        return self

    def __array__(self, *unused: Any, **options: Any) -> NoReturn:
        """NumPy would take it for a real object, whose imaginary part is zero."""
        raise mistake("NumPy cannot hold a cell's complex values: make the list an hg.array")

    def _in_kind(self, kind: Kind) -> Complex:
        return Complex(in_kind(self.real, kind), in_kind(self.imag, kind))

    def strong(self) -> Complex:
        return self._in_kind((kind_of(self.real)[0], False))

    def astype(self, dtype: Any) -> Complex:
        if np.dtype(dtype).kind != "c":
            kind_of(self)
        return self._in_kind((kind_of(np.zeros((), dtype).real)[0], False))


def is_zero(part: Any) -> bool:
    return not isinstance(part, Value) and np.ndim(part) == 0 and part == 0


# These leave out a part that is known to be zero, so that 1j * x or 2 * z costs no more than it must.
def times(a: Any, b: Any) -> Any:
    return 0.0 if is_zero(a) or is_zero(b) else a * b


def plus(a: Any, b: Any) -> Any:
    return a if is_zero(b) else b if is_zero(a) else a + b


def minus(a: Any, b: Any) -> Any:
    return a if is_zero(b) else -b if is_zero(a) else a - b


def either(condition: Any, a: Any, b: Any) -> Any:
    if is_traced([condition, a, b]):
        return choose(condition, a, b)
    return np.where(condition, a, b) if np.ndim(condition) else a if condition else b


def product(a: Pair, b: Pair) -> Pair:
    return Pair(
        minus(times(a.real, b.real), times(a.imag, b.imag)),
        plus(times(a.real, b.imag), times(a.imag, b.real)),
    )


def quotient(a: Pair, b: Pair) -> Pair:
    """By Smith's method, in which no square can overflow."""
    if is_zero(b.imag):
        return Pair(*(0.0 if is_zero(part) else part / b.real for part in a))
    is_flat = abs(b.real) >= abs(b.imag)
    large, small = either(is_flat, b.real, b.imag), either(is_flat, b.imag, b.real)
    first, second = either(is_flat, a.real, a.imag), either(is_flat, a.imag, a.real)
    ratio = small / large
    scale = 1 / (large + small * ratio)
    imag = (second - first * ratio) * scale
    return Pair((first + second * ratio) * scale, either(is_flat, imag, -imag))


def exp(z: Pair) -> Pair:
    turn = Pair(evaluated(Op.COS, z.imag), evaluated(Op.SIN, z.imag))
    return turn if is_zero(z.real) else product(turn, Pair(evaluated(Op.EXP, z.real), 0.0))


def absolute(z: Pair) -> Any:
    return evaluated(Op.HYPOT, *z)


def angle(z: Pair) -> Any:
    return evaluated(Op.ATAN2, z.imag, z.real)


def log(z: Pair) -> Pair:
    return Pair(evaluated(Op.LOG, absolute(z)), angle(z))


def sqrt(z: Pair) -> Pair:
    large = evaluated(Op.SQRT, 0.5 * absolute(z) + 0.5 * abs(z.real))
    # Without abs or copysign on the right, where they would flatten the slope across the real axis.
    small, is_right = 0.5 * z.imag / either(large == 0, 1, large), z.real >= 0
    return Pair(
        either(is_right, large, abs(small)), either(is_right, small, np.copysign(large, z.imag))
    )


def power(a: Pair, b: Pair) -> Pair:
    is_known = is_zero(b.imag) and not is_traced(b) and np.ndim(b.real) == 0
    if is_known and b.real == 0.5:
        return sqrt(a)
    if is_known and b.real % 1 == 0 and 0 < abs(b.real) <= LARGEST_MULTIPLIED_POWER:
        whole = functools.reduce(product, [a] * int(abs(b.real)))
        return whole if b.real > 0 else quotient(Pair(1.0, 0.0), whole)
    is_nothing = (a.real == 0) & (a.imag == 0)
    found = exp(product(b, log(Pair(either(is_nothing, 1, a.real), a.imag))))
    # A power of zero is 1, 0 or NaN. The first power is the number itself, and so has its slope.
    is_first, is_none = (b.real == 1) & (b.imag == 0), (b.real == 0) & (b.imag == 0)
    of_zero = [
        either(is_none, one, either(is_first, part, either(b.real > 0, 0.0, np.nan)))
        for one, part in zip((1.0, 0.0), a)
    ]
    return Pair(*(either(is_nothing, *parts) for parts in zip(of_zero, found)))


def of_parts(a: Op, b: Op, c: Op, d: Op, sign: int = 1) -> Callable[[Pair], Pair]:
    """a(x) b(y) + i sign c(x) d(y), for z = x + i y."""
    return lambda z: Pair(
        evaluated(a, z.real) * evaluated(b, z.imag),
        sign * evaluated(c, z.real) * evaluated(d, z.imag),
    )


# By NumPy's names, and those of hg.math.
FORMULAS: dict[str, Callable[..., Any]] = {
    "add": lambda a, b: Pair(*map(plus, a, b)),
    "subtract": lambda a, b: Pair(*map(minus, a, b)),
    "multiply": product,
    "divide": quotient,
    "power": power,
    "square": lambda z: product(z, z),
    "positive": lambda z: z,
    "negative": lambda z: Pair(-z.real, -z.imag),
    "conjugate": lambda z: Pair(z.real, -z.imag),
    "real": lambda z: z.real,
    "imag": lambda z: z.imag,
    "absolute": absolute,
    "angle": angle,
    "equal": lambda a, b: (a.real == b.real) & (a.imag == b.imag),
    "not_equal": lambda a, b: (a.real != b.real) | (a.imag != b.imag),
    "isnan": lambda z: np.isnan(z.real) | np.isnan(z.imag),
    "isinf": lambda z: np.isinf(z.real) | np.isinf(z.imag),
    "isfinite": lambda z: np.isfinite(z.real) & np.isfinite(z.imag),
    "exp": exp,
    "log": log,
    "sqrt": sqrt,
    "pow": power,
    "sin": of_parts(Op.SIN, Op.COSH, Op.COS, Op.SINH),
    "cos": of_parts(Op.COS, Op.COSH, Op.SIN, Op.SINH, -1),
    "sinh": of_parts(Op.SINH, Op.COS, Op.COSH, Op.SIN),
    "cosh": of_parts(Op.COSH, Op.COS, Op.SINH, Op.SIN),
}


def pair_of(number: Any) -> Pair:
    return Pair(number.real, number.imag) if is_complex(number) else Pair(number, 0.0)


def computed(name: str, *numbers: Any) -> Any:
    """An operation on numbers of which at least one is complex."""
    formula = FORMULAS.get(name)
    if name == "where":
        condition, numbers = numbers[0], numbers[1:]
        kind_of(condition)

        def formula(a: Pair, b: Pair) -> Pair:
            return Pair(*(either(condition, *parts) for parts in zip(a, b)))

    if formula is None:
        raise mistake(f"complex numbers have no {name}: take their .real, .imag or abs")
    pairs = [pair_of(number) for number in numbers]
    samples = [np.zeros((), p.dtype) if isinstance(p, np.ndarray) else p for z in pairs for p in z]
    kind = promoted(*map(kind_of, samples))
    with numpy2_promotion(), np.errstate(all="ignore"):
        found = formula(*(Pair(*(in_kind(part, kind) for part in z)) for z in pairs))
    if not isinstance(found, Pair):
        return found
    real, imag = (in_kind(part, kind) for part in found)
    return Complex(real, imag) if is_traced([real, imag]) else complex_of(real, imag)
