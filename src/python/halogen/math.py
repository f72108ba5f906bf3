"""Functions whose bits are the same on every machine: of a cell's values, of numbers and of arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ._ir.operations import Op
from ._tracing.complex_values import computed
from ._tracing.values import evaluated
from ._vectors import Elementwise, each, is_complex, is_list, is_traced

__all__ = [
    "acos",
    "asin",
    "atan",
    "atan2",
    "cbrt",
    "cos",
    "cosh",
    "erf",
    "exp",
    "expm1",
    "fma",
    "hypot",
    "log",
    "log10",
    "log1p",
    "pi",
    "pow",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
]

pi = np.pi


def _function(op: Op, count: int = 1) -> Callable[..., Any]:
    def function(*numbers: Any) -> Any:
        if len(numbers) != count:
            raise TypeError(f"hg.math.{op.name.lower()} takes {count} argument{'s' * (count > 1)}")
        is_of_cells = is_traced(numbers) and any(map(is_list, numbers))
        if is_of_cells or any(isinstance(number, Elementwise) for number in numbers):
            return each(function, *numbers)
        numbers = tuple(np.asarray(number) if is_list(number) else number for number in numbers)
        if any(map(is_complex, numbers)):
            return computed(op.name.lower(), *numbers)
        return evaluated(op, *numbers)

    return function


exp = _function(Op.EXP)
expm1 = _function(Op.EXPM1)
log = _function(Op.LOG)
log1p = _function(Op.LOG1P)
log10 = _function(Op.LOG10)
sin = _function(Op.SIN)
cos = _function(Op.COS)
tan = _function(Op.TAN)
asin = _function(Op.ASIN)
acos = _function(Op.ACOS)
atan = _function(Op.ATAN)
atan2 = _function(Op.ATAN2, 2)
sinh = _function(Op.SINH)
cosh = _function(Op.COSH)
tanh = _function(Op.TANH)
erf = _function(Op.ERF)
pow = _function(Op.POW, 2)
cbrt = _function(Op.CBRT)
sqrt = _function(Op.SQRT)
hypot = _function(Op.HYPOT, 2)
fma = _function(Op.FMA, 3)
