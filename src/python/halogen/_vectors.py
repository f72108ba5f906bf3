"""Short lists of numbers, on which operators and NumPy's functions act one by one."""

import functools
import operator
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from ._errors import mistake


class Traced:
    """The base of the numbers that record what is done to them."""

    __slots__ = ()
    dtype: np.dtype[Any]


def is_list(value: Any) -> bool:
    return isinstance(value, (list, tuple)) or (isinstance(value, np.ndarray) and value.ndim > 0)


def each(function: Callable[..., Any], *operands: Any) -> Any:
    """Of numbers; or of the items of lists, beside which a number holds for all."""
    if not any(map(is_list, operands)):
        return function(*operands)
    lengths = {len(operand) for operand in operands if is_list(operand)}
    if len(lengths) > 1:
        raise mistake(
            f"lists of {' and '.join(map(str, sorted(lengths)))} numbers do not go together"
        )
    kind = Vec if any(isinstance(operand, Vec) for operand in operands) else Numbers
    operands = with_typed_lists(*operands)
    return kind(
        each(function, *(o[i] if is_list(o) else o for o in operands)) for i in range(lengths.pop())
    )


def is_small_integer(number: Any) -> bool:
    return isinstance(number, Traced) and number.dtype.kind in "iu" and number.dtype.itemsize < 8


def with_typed_lists(*operands: Any) -> tuple[Any, ...]:
    """NumPy makes a list of Python ints int64, so small integers beside it do not wrap."""
    if not any(any(map(is_small_integer, o if is_list(o) else [o])) for o in operands):
        return operands
    return tuple(
        np.array(list(o)) if is_list(o) and all(type(item) is int for item in o) else o
        for o in operands
    )


def widened(number: Any) -> Any:
    """In the type in which np.sum adds it."""
    if not isinstance(number, (Traced, np.generic)) or number.dtype.kind == "f":
        return number
    return number.astype(np.uint64 if number.dtype.kind == "u" else np.int64)  # type: ignore[union-attr]


def dot(a: Any, b: Any) -> Any:
    """Summed in order. Either may be a matrix."""
    if is_list(a[0]):
        return Numbers(dot(row, b) for row in a)
    if len(a) != len(b):
        each(operator.mul, a, b)
    return added([each(operator.mul, x, y) for x, y in zip(*with_typed_lists(a, b))])


def total(items: Any) -> Any:
    return added([each(widened, item) for item in items])


def added(items: Any) -> Any:
    """In order. Bools are counted."""
    counted = [
        item * 1 if getattr(item, "dtype", None) == np.dtype(bool) else item for item in items
    ]
    return functools.reduce(lambda a, b: each(operator.add, a, b), counted)


def is_traced(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return any(map(is_traced, value))
    return isinstance(value, Traced)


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


def in_place(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def operation(numbers: "Numbers", other: Any) -> "Numbers":
        numbers[:] = each(function, numbers, other)
        return numbers

    return operation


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
    __matmul__ = dot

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

    def __eq__(self, other: Any) -> Any:
        """Two plain ones are equal as tuples are. Otherwise, each axis has its own answer."""
        if is_traced([self, other]) or isinstance(other, (int, float, np.number)):
            return each(operator.eq, self, other)
        return is_list(other) and tuple(self) == tuple(other)

    def __ne__(self, other: Any) -> Any:
        equal = self == other
        return each(operator.ne, self, other) if isinstance(equal, Vec) else not equal

    def __bool__(self) -> bool:
        is_condition = all(isinstance(item, (bool, np.bool_)) for item in self)
        if is_traced(self) or (is_condition and len(self) > 1):
            raise mistake(
                "`if` cannot look at a value for each axis: take one, as in .x, and use hg.where "
                "for what differs from cell to cell"
            )
        return bool(self[0]) if is_condition and len(self) else len(self) > 0

    __hash__ = tuple.__hash__


class Numbers(Elementwise, list[Any]):
    """An array field's components. As in NumPy, += and its kin change them in place."""

    # The list that these were copied from when a field was given it, and what that held then.
    source: tuple[Any, tuple[Any, ...]] | None = None

    __iadd__, __isub__ = in_place(operator.add), in_place(operator.sub)
    __imul__, __itruediv__ = in_place(operator.mul), in_place(operator.truediv)
    __ifloordiv__, __imod__ = in_place(operator.floordiv), in_place(operator.mod)
    __iand__, __ior__ = in_place(operator.and_), in_place(operator.or_)
    __ilshift__, __irshift__ = in_place(operator.lshift), in_place(operator.rshift)
    __ixor__, __ipow__ = in_place(operator.xor), in_place(operator.pow)

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Numbers(found) if isinstance(index, slice) else found

    def copy(self) -> "Numbers":
        return Numbers(self)

    def __eq__(self, other: object) -> Any:
        return each(operator.eq, self, other)

    def __ne__(self, other: object) -> Any:
        return each(operator.ne, self, other)

    def __bool__(self) -> NoReturn:
        raise mistake("`if` cannot look at an array field: use hg.where")
