"""What a model's class is written with."""

import enum
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeAlias, TypeVar, get_args, get_origin

import numpy as np

from ._errors import UnknownName, lacking, mistake, place_of
from ._vectors import Numbers, is_traced

T = TypeVar("T")
Half = np.float16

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


@dataclass(frozen=True)
class Number:
    """The type of a field or a member. A Python number is *weak*: it takes its partner's type."""

    stored: np.dtype[Any]
    length: int | None = None
    is_weak: bool = False

    @property
    def dtype(self) -> np.dtype[Any]:
        """In which it is read."""
        return np.dtype(np.float32) if self.stored == np.float16 else self.stored

    @property
    def shape(self) -> tuple[int, ...]:
        return () if self.length is None else (self.length,)

    @staticmethod
    def named(annotation: Any, name: str, owner: type) -> "Number":
        length = None
        if get_origin(annotation) is Annotated:
            annotation, *notes = get_args(annotation)
            lengths = [note for note in notes if not isinstance(note, str)]
            if lengths:
                length = (
                    int(lengths[0])
                    if len(lengths) == 1 and np.issubdtype(type(lengths[0]), np.integer)
                    else 0
                )
        is_weak = any(annotation is kind for kind in (bool, int, float))
        is_number = is_weak or (isinstance(annotation, type) and issubclass(annotation, np.generic))
        stored = np.dtype(annotation if is_number else object)
        if stored.kind not in "biuf" or stored.itemsize > 8 or (length is not None and length < 1):
            raise mistake(
                f"{name} needs a type such as np.float64, or hg.Array[np.float32, 9]", owner
            )
        return Number(stored, length, is_weak)


class Fields:
    """The base of Cell, Medium, Output and Monitors. Only a type checker needs it spelt out."""

    _types: dict[str, Number]

    def __init__(self, *in_order: Any, **by_name: Any) -> None:
        if len(in_order) > len(self._types):
            raise mistake(f"{type(self).__name__} has only {', '.join(self._types)}")
        for name, value in (*zip(self._types, in_order), *by_name.items()):
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._types:
            self.__getattr__(name)
        length = self._types[name].length
        is_list = (
            isinstance(value, (list, tuple))
            or hasattr(value, "__next__")
            or getattr(value, "ndim", 0) > 0
        )
        if is_list and value is not self.__dict__.get(name):
            given, value = value, Numbers(value)
            value.source = (given, tuple(value)) if isinstance(given, list) else None
        if (len(value) if is_list else None) != length:
            raise mistake(
                f"{name} takes {f'a list of {length} numbers' if length else 'one number'}"
            )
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
