"""What a model's class is written with."""

import enum
import operator
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeAlias, TypeVar

import numpy as np

from ._errors import UnknownName, lacking, mistake, place_of
from ._numbers import Number
from ._vectors import Numbers, each, flat, is_list, is_traced, shape_of

T = TypeVar("T")
Half = np.float16
ACTIVE = "halogen_active"  # The cells of the domain, for a model that declares them.

if TYPE_CHECKING:
    from typing import Annotated as Array
else:
    Array = Annotated

__all__ = ["Array"]

Derived: TypeAlias = Annotated[T, "derived"]


class Table(Generic[T]):
    """Annotates a member that holds a 1-D array, which `update` can index."""

    if TYPE_CHECKING:

        def __get__(self, model: object, owner: object = None) -> Any: ...
        def __set__(self, model: object, values: Any) -> None: ...


class Face(enum.IntEnum):
    """A side of the grid, such as `Face.x_low`."""

    x_low, x_high, y_low, y_high, z_low, z_high = range(6)


@dataclass(frozen=True)
class Stencil:
    dims: int
    radius: int
    diagonals: bool

    def __post_init__(self) -> None:
        if self.dims not in (1, 2, 3) or not isinstance(self.radius, int) or self.radius < 0:
            raise mistake("a stencil has 1, 2 or 3 dimensions, and then a radius of 0 or more")

    def __str__(self) -> str:
        return f"{'box' if self.diagonals else 'star'}({self.dims}, {self.radius})"

    def contains(self, offset: Sequence[int]) -> bool:
        is_near = max(abs(part) for part in offset) <= self.radius
        return is_near and (self.diagonals or sum(map(bool, offset)) <= 1)


def star(dims: int, radius: int) -> Stencil:
    """The cells up to `radius` away along one axis."""
    return Stencil(dims, radius, False)


def box(dims: int, radius: int) -> Stencil:
    """The cells up to `radius` away along every axis, diagonals included."""
    return Stencil(dims, radius, True)


class Layer:
    """Fields that exist only within `width` cells of those faces."""

    def __init__(self, fields: str | Sequence[str], width: int, *faces: Face) -> None:
        self.fields, self.width, self.faces = names_in(fields), int(width), [Face(f) for f in faces]


def names_in(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


@dataclass(frozen=True)
class Described:
    default: Any
    help: str
    bounds: dict[str, float]


def parameter(
    default: T,
    help: str = "",
    *,
    above: float | None = None,
    at_least: float | None = None,
    below: float | None = None,
    at_most: float | None = None,
) -> T:
    """A parameter's default, with its text for --help and its bounds."""
    bounds = {"above": above, "at_least": at_least, "below": below, "at_most": at_most}
    given: Any = Described(default, help, {k: float(v) for k, v in bounds.items() if v is not None})
    return given  # type: ignore[no-any-return]


def require_shape(value: Any, shape: tuple[int, ...], name: str, culprit: Any = None) -> None:
    is_even = not is_list(value) or all(shape_of(row) == shape[1:] for row in value)
    if shape_of(value) != shape or not is_even:
        wanted = ["one number", "a list of {} numbers", "{} lists of {} numbers"][len(shape)]
        raise mistake(f"{name} takes {wanted.format(*shape)}", culprit)


class Fields:
    """The base of Cell, Medium, Output and Monitors. Only a type checker needs it spelt out."""

    _types: dict[str, Number]
    __array_ufunc__ = None  # So that NumPy's numbers leave a product to __rmul__.

    def __init__(self, *in_order: Any, **by_name: Any) -> None:
        if len(in_order) > len(self._types):
            raise mistake(f"{type(self).__name__} has only {', '.join(self._types)}")
        for name, value in (*zip(self._types, in_order), *by_name.items()):
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._types:
            self.__getattr__(name)
        is_several = is_list(value) or hasattr(value, "__next__") or getattr(value, "ndim", 0) > 0
        if is_several and value is not self.__dict__.get(name):
            given, value = value, Numbers.of(value)
            value.source = (given, tuple(flat(value))) if isinstance(given, list) else None
        require_shape(value, self._types[name].users_shape, name)
        self.__dict__[name] = value

    def __getattr__(self, name: str) -> Any:
        if name in self._types:
            raise UnknownName(f"{place_of()}: this {type(self).__name__} was given no {name}")
        raise UnknownName(
            f"{place_of()}: {lacking(type(self).__name__, 'field', name, self._types)}"
        )

    def __copy__(self) -> "Fields":
        return type(self)(**self._copied())

    def _copied(self) -> dict[str, Any]:
        return {k: tuple(v) if isinstance(v, list) else v for k, v in vars(self).items()}

    def __deepcopy__(self, memo: Any) -> "Fields":
        return self.__copy__()

    def __iter__(self) -> Iterator[Any]:
        return (getattr(self, name) for name in self._types)

    def _each(self, function: Callable[[Any], Any], names: Collection[str]) -> dict[str, Any]:
        for name in names:
            if self._types[name].stored.kind != "f":
                raise mistake(
                    f"sums and multiples of a {type(self).__name__} take only real and complex "
                    f"fields, but {name} is {self._types[name].stored}: leave it out"
                )
        return {name: function(name) for name in names}

    def _summed(self, other: Any, sign: Callable[[Any, Any], Any]) -> "Fields":
        """A field that only one of them has counts as zero in the other."""
        if not isinstance(other, Fields) or other._types is not self._types:
            raise mistake(f"a {type(self).__name__} can only be added to another")
        ours, theirs = vars(self), vars(other)
        changed = [name for name in theirs if name in ours or sign is operator.sub]
        sums = self._each(lambda name: each(sign, ours.get(name, 0), theirs[name]), changed)
        return type(self)(**theirs | ours | sums)

    def _scaled(self, function: Callable[[Any], Any], factor: Any = 1) -> "Fields":
        if isinstance(factor, Fields) or is_list(factor):
            raise mistake(f"a {type(self).__name__} can only be multiplied by one number")
        ours = vars(self)
        return type(self)(**self._each(lambda name: each(function, ours[name]), ours))

    def __add__(self, other: Any) -> Any:
        return self._summed(other, operator.add)

    def __radd__(self, other: Any) -> Any:
        """Python's sum starts from 0."""
        return self.__copy__() if type(other) is int and other == 0 else self + other

    def __sub__(self, other: Any) -> Any:
        return self._summed(other, operator.sub)

    def __mul__(self, factor: Any) -> Any:
        return self._scaled(lambda value: value * factor, factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> Any:
        return self._scaled(lambda value: value / divisor, divisor)

    def __neg__(self) -> Any:
        return self._scaled(operator.neg)

    def _refuse_if_traced(self, other: object = None) -> None:
        if is_traced([*vars(self).values(), other]):
            raise mistake(
                f"a whole {type(self).__name__} is no number or condition: take one of its "
                f"fields, as in .{next(iter(self._types))}"
            )

    def __bool__(self) -> bool:
        self._refuse_if_traced()
        return True

    def __eq__(self, other: object) -> bool:
        self._refuse_if_traced(other)
        return isinstance(other, Fields) and vars(self) == vars(other)

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in vars(self).items())})"
