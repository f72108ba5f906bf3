"""Short lists of numbers, on which operators and NumPy's functions act one by one."""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

import numpy as np

from ._errors import mistake


class Traced:
    """The base of the numbers that record what is done to them."""

    __slots__ = ()
    dtype: np.dtype[Any]


def is_list(value: Any) -> bool:
    return isinstance(value, (list, tuple)) or (isinstance(value, np.ndarray) and value.ndim > 0)


def is_complex(number: Any) -> bool:
    if isinstance(number, (Traced, np.generic, np.ndarray)):
        return number.dtype.kind == "c"
    return isinstance(number, complex)


def shape_of(value: Any) -> tuple[int, ...]:
    """A matrix is a list of rows."""
    return (len(value), *(shape_of(value[0]) if len(value) else ())) if is_list(value) else ()


def flat(value: Any) -> list[Any]:
    return [number for item in value for number in flat(item)] if is_list(value) else [value]


def each(function: Callable[..., Any], *operands: Any) -> Any:
    """Of numbers, or of the items of lists.

    As in NumPy, a number holds for all items, and a vector for each row of a matrix.
    """
    if not any(map(is_list, operands)):
        return function(*operands)
    shapes = [shape_of(operand) for operand in operands]
    depth = max(map(len, shapes))
    lengths = {shape[0] for shape in shapes if len(shape) == depth}
    if len(lengths) > 1:
        raise mistake(
            f"lists of {' and '.join(map(str, sorted(lengths)))} numbers do not go together"
        )
    is_vec = depth == 1 and any(isinstance(operand, Vec) for operand in operands)
    operands = with_typed_lists(*operands)
    return (Vec if is_vec else Numbers)(
        each(function, *(o[i] if len(shape) == depth else o for o, shape in zip(operands, shapes)))
        for i in range(lengths.pop())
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
    if not isinstance(number, (Traced, np.generic)) or number.dtype.kind in "fc":
        return number
    return number.astype(np.uint64 if number.dtype.kind == "u" else np.int64)  # type: ignore[union-attr]


def dot(a: Any, b: Any) -> Any:
    """Summed in order. Either may be a matrix."""
    if is_list(a[0]):
        return Numbers(dot(row, b) for row in a)
    if len(a) != len(b):
        raise mistake(f"lists of {len(a)} and {len(b)} numbers do not go together")
    return added([each(operator.mul, x, y) for x, y in zip(*with_typed_lists(a, b))])


def total(items: Any) -> Any:
    return added([widened(item) for item in flat(items)])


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


def transposed(matrix: Any) -> Any:
    return Numbers(map(Numbers, zip(*matrix))) if is_list(matrix[0]) else matrix


def outer(a: Any, b: Any) -> Any:
    return Numbers(each(operator.mul, x, flat(b)) for x in flat(a))


def cross(a: Any, b: Any) -> Any:
    if (shape_of(a), shape_of(b)) != ((3,), (3,)):
        raise mistake("np.cross takes two vectors of 3 numbers")
    return Numbers(a[j] * b[k] - a[k] * b[j] for j, k in [(1, 2), (2, 0), (0, 1)])


def norm(items: Any) -> Any:
    parts = [(x.real, x.imag) if is_complex(x) else x for x in flat(items)]
    return np.sqrt(added([(x * 1.0) * x for x in flat(parts)]))


def square_rows(matrix: Any) -> list[list[Any]]:
    if shape_of(matrix) != (len(matrix), len(matrix)):
        raise mistake(f"the matrix must be square, but has the shape {shape_of(matrix)}")
    return [list(row) for row in matrix]


def cofactor(rows: list[list[Any]], i: int, j: int) -> Any:
    rest = [row[:j] + row[j + 1 :] for row in rows[:i] + rows[i + 1 :]]
    minor = determinant(rest) if rest else 1
    return -minor if (i + j) % 2 else minor


def determinant(matrix: Any) -> Any:
    """By cofactors, which is neither quick nor accurate for a large one."""
    rows = square_rows(matrix)
    if len(rows) > 3:
        raise mistake("np.linalg.det and inv take a matrix of up to 3 rows in a model")
    return added([x * cofactor(rows, 0, j) for j, x in enumerate(rows[0])])


def inverse(matrix: Any) -> Any:
    rows, scale = square_rows(matrix), 1 / determinant(matrix)
    places = range(len(rows))
    return Numbers(Numbers(cofactor(rows, j, i) * scale for j in places) for i in places)


# NumPy's functions that take whole lists, and how many.
OF_LISTS: dict[Any, tuple[Callable[..., Any], int]] = {
    np.sum: (total, 1),
    np.dot: (dot, 2),
    np.matmul: (dot, 2),
    np.cross: (cross, 2),
    np.outer: (outer, 2),
    np.transpose: (transposed, 1),
    np.trace: (lambda matrix: total([row[i] for i, row in enumerate(square_rows(matrix))]), 1),
    np.linalg.norm: (norm, 1),
    np.linalg.det: (determinant, 1),
    np.linalg.inv: (inverse, 1),
}


def numpys(function: Any, operands: Any, options: dict[str, Any]) -> Any:
    """One of NumPy's functions, of lists or of traced values."""
    if not is_traced(list(operands)):
        return function(
            *([plain(o) if type(o) in (list, tuple) else o for o in plain(operands)]), **options
        )
    whole, count = OF_LISTS.get(function, (None, 0))
    if whole and not options and len(operands) == count and all(map(is_list, operands)):
        return whole(*operands)
    if isinstance(function, np.ufunc) or function in (
        np.where,
        np.clip,
        np.real,
        np.imag,
        np.angle,
    ):
        return each(functools.partial(function, **options), *operands)
    name = f"np.{'linalg.' * ('linalg' in str(getattr(function, '__module__', '')))}{function.__name__}"
    lack = "takes only its lists, and no options," if whole else "has no equivalent"
    raise mistake(f"{name} {lack} in a model: write it as a loop")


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
    real = property(lambda self: Frozen.of(each(np.real, self)))
    imag = property(lambda self: Frozen.of(each(np.imag, self)))
    T = property(lambda self: Frozen.of(transposed(self)))
    shape = property(shape_of)
    sum, dot = total, dot

    def __rmatmul__(self, other: Any) -> Any:
        return dot(other, self)

    def conj(self) -> Any:
        return each(np.conj, self)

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

    @classmethod
    def of(cls, items: Any) -> "Numbers":
        """A copy, also of a matrix's rows."""
        return cls(cls.of(item) if is_list(item) else item for item in items)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, tuple):
            found = super().__getitem__(index)
            return Numbers(found) if isinstance(index, slice) else found
        row, column = self._pair(index)
        if isinstance(row, slice):
            return Frozen.of([one[column] for one in self[row]])
        return self[row][column]

    def __setitem__(self, index: Any, value: Any) -> None:
        """As in NumPy, a matrix keeps its rows, and the values are copied into them."""
        if len(shape_of(self)) < 2 and not isinstance(index, tuple):
            is_spread = isinstance(index, slice) and not isinstance(value, Iterable)
            super().__setitem__(index, [value] * len(self[index]) if is_spread else value)
            return
        row, column = self._pair(index if isinstance(index, tuple) else (index, slice(None)))
        rows, old = list.__getitem__(self, row), self[row, column]
        values = each(lambda _, new: new, old, value)
        if shape_of(values) != shape_of(old):
            raise mistake(f"the shape {shape_of(value)} does not fit {shape_of(old)}")
        for one, own in zip(rows, values) if isinstance(row, slice) else [(rows, values)]:
            one[column] = own

    def _pair(self, index: tuple[Any, ...]) -> tuple[Any, ...]:
        if not len(index) == len(shape_of(self)) == 2:
            raise mistake(f"the shape {shape_of(self)} does not take {len(index)} indices")
        return index

    def copy(self) -> "Numbers":
        return Numbers.of(self)

    def __eq__(self, other: object) -> Any:
        return each(operator.eq, self, other)

    def __ne__(self, other: object) -> Any:
        return each(operator.ne, self, other)

    def __bool__(self) -> NoReturn:
        raise mistake("`if` cannot look at an array field: use hg.where")


class Frozen(Numbers):
    """Where NumPy would give a view, through which the original could be changed."""

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise mistake(
            "a column, a transpose or the parts of complex numbers cannot be changed: assign to "
            "the original, as in m[:, 0] = ..., or take a .copy()"
        )


def array(items: Any) -> Any:
    """A vector or a matrix of a cell's values, with the operations of an array field."""
    return Numbers.of(items)
