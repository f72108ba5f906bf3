"""Short lists of numbers, on which operators and NumPy's functions act one by one."""

import functools
import operator
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from ._errors import mistake


def is_list(value: Any) -> bool:
    return isinstance(value, (list, tuple)) or (isinstance(value, np.ndarray) and value.ndim > 0)


def each(function: Callable[..., Any], *operands: Any) -> Any:
    """Of numbers; or of the items of lists, beside which a number holds for all."""
    lengths = {len(operand) for operand in operands if is_list(operand)}
    if not lengths:
        return function(*operands)
    if len(lengths) > 1:
        raise mistake(
            f"lists of {' and '.join(map(str, sorted(lengths)))} numbers do not go together"
        )
    kind = Vec if any(isinstance(operand, Vec) for operand in operands) else Numbers
    return kind(
        each(function, *(o[i] if is_list(o) else o for o in operands)) for i in range(lengths.pop())
    )


def dot(a: Any, b: Any) -> Any:
    """Summed in order. Either may be a matrix."""
    if is_list(a[0]):
        return Numbers(dot(row, b) for row in a)
    if len(a) != len(b):
        each(operator.mul, a, b)
    return total([each(operator.mul, x, y) for x, y in zip(a, b)])


def total(items: Any) -> Any:
    """Bools are counted."""
    counted = [
        item * 1 if getattr(item, "dtype", None) == np.dtype(bool) else item for item in items
    ]
    return functools.reduce(lambda a, b: each(operator.add, a, b), counted)


def is_traced(value: Any) -> bool:
    return (
        any(map(is_traced, value)) if isinstance(value, (list, tuple)) else hasattr(value, "graph")
    )


def plain(operands: Any) -> list[Any]:
    return [np.array(list(o)) if isinstance(o, (Vec, Numbers)) else o for o in operands]


def numpys(function: Any, operands: Any, options: dict[str, Any]) -> Any:
    """One of NumPy's functions, of lists or of traced values."""
    if not is_traced(list(operands)):
        return function(
            *([plain(o) if type(o) in (list, tuple) else o for o in plain(operands)]), **options
        )
    whole: Any = {np.sum: total, np.dot: dot, np.matmul: dot}.get(function)
    if (
        whole is not None
        and not options
        and len(operands) == 1 + (whole is dot)
        and all(map(is_list, operands))
    ):
        return whole(*operands)
    if isinstance(function, np.ufunc) or function in (np.where, np.clip):
        return each(functools.partial(function, **options), *operands)
    raise mistake(f"np.{function.__name__} has no equivalent in a model: write it as a loop")


def both_ways(function: Callable[[Any, Any], Any]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return lambda a, b: each(function, a, b), lambda a, b: each(function, b, a)


class Elementwise:
    __add__, __radd__ = both_ways(operator.add)
    __sub__, __rsub__ = both_ways(operator.sub)
    __mul__, __rmul__ = both_ways(operator.mul)
    __truediv__, __rtruediv__ = both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = both_ways(operator.floordiv)
    __mod__, __rmod__ = both_ways(operator.mod)
    __pow__, __rpow__ = both_ways(operator.pow)
    __and__, __rand__ = both_ways(operator.and_)
    __or__, __ror__ = both_ways(operator.or_)
    __xor__, __rxor__ = both_ways(operator.xor)
    __lshift__, __rlshift__ = both_ways(operator.lshift)
    __rshift__, __rrshift__ = both_ways(operator.rshift)
    __lt__, __gt__ = both_ways(operator.lt)
    __le__, __ge__ = both_ways(operator.le)
    __iadd__, __imul__, __matmul__ = __add__, __mul__, dot

    def __neg__(self) -> Any:
        return each(operator.neg, self)

    def __pos__(self) -> Any:
        return each(operator.pos, self)

    def __invert__(self) -> Any:
        return each(operator.invert, self)

    def __abs__(self) -> Any:
        return each(abs, self)

    def __array_ufunc__(self, ufunc: np.ufunc, how: str, *operands: Any, **options: Any) -> Any:
        return numpys(ufunc if how == "__call__" else getattr(ufunc, how), operands, options)

    def __array_function__(self, function: Any, types: Any, operands: Any, options: Any) -> Any:
        return numpys(function, operands, options)


class Vec(Elementwise, tuple[Any, ...]):
    """A value for each of the grid's axes, x first."""

    def _on(self, axis: int) -> Any:
        if axis >= len(self):
            raise mistake(f"a {len(self)}-D grid has no {'xyz'[axis]}")
        return self[axis]

    x = property(lambda self: self._on(0))
    y = property(lambda self: self._on(1))
    z = property(lambda self: self._on(2))


class Numbers(Elementwise, list[Any]):
    """An array field's components."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Numbers(found) if isinstance(index, slice) else found

    def __eq__(self, other: object) -> Any:
        return each(operator.eq, self, other)

    def __ne__(self, other: object) -> Any:
        return each(operator.ne, self, other)

    def __bool__(self) -> NoReturn:
        raise mistake("`if` cannot look at an array field: use hg.where")
