"""Functions that take a cell's values as well as NumPy's."""

from collections.abc import Callable
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np

from .._declarations import Fields
from .._errors import InputError, mistake
from .._vectors import each, is_complex, is_traced
from .complex_values import computed
from .reals import UFUNCS
from .values import kind_of


def named(name: str) -> Callable[..., Any]:
    """NumPy's function of that name, for numbers of which at least one is traced."""
    if name not in UFUNCS:
        raise mistake(f"np.{name} has no equivalent in a model: see hg.math for what there is")
    of_reals = UFUNCS[name]
    return lambda *n: computed(name, *n) if any(map(is_complex, n)) else of_reals(*n)


def where(condition: Any, a: Any, b: Any) -> Any:
    """`a` where the condition holds, and otherwise `b`. Both are computed."""
    if isinstance(a, Fields) and isinstance(b, Fields):
        if vars(a).keys() != vars(b).keys():
            raise mistake("hg.where takes two cells only if both were given the same fields")
        struct: Any = type(a)
        return struct(**{k: where(condition, v, vars(b)[k]) for k, v in vars(a).items()})
    if is_traced([condition, a, b]):
        return each(lambda *n: named("where")(*n) if is_traced(n) else where(*n), condition, a, b)
    if np.ndim(condition):
        return np.where(condition, a, b)
    chosen = a if condition else b
    kind_of(condition)  # To Python, a method that was not called is true.
    return chosen


def stencil_weights(order: int, kind: str) -> list[float]:
    """Of the "first", "second" or "staggered" difference of an even order, as in C++."""
    if order < 2 or order % 2 or kind not in ("first", "second", "staggered"):
        raise InputError("stencil_weights takes an even order, and first, second or staggered")
    places = [2 * k - 1 if kind == "staggered" else k for k in range(1, order // 2 + 1)]
    weights = [
        prod(Fraction(y * y, y * y - x * x) for y in places if y != x)
        / Fraction({"first": 2 * x, "second": x * x, "staggered": x}[kind])
        for x in places
    ]
    return [float(w) for w in (-2 * sum(weights) if kind == "second" else 0, *weights)]
