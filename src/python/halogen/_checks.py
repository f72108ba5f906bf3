"""Checks users' arguments, and puts them as the extension takes them."""

import operator
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._errors import InputError
from ._numbers import converted
from ._process import engine

FilePath = str | os.PathLike[str]
Box = tuple[Sequence[int], Sequence[int]]


def choice(name: str, given: str, words: Sequence[str]) -> int:
    if given not in words:
        raise InputError(f"{name} is {given!r}, but must be one of {', '.join(words)}")
    return words.index(given)


def whole(name: str, given: Any, bits: int = 64) -> int:
    """It may be typed as 1e6."""
    try:
        number = (
            int(given) if isinstance(given, float) and given.is_integer() else operator.index(given)
        )
    except TypeError:
        number = None
    if number is None or abs(number) >= 2 ** (bits - 1):
        raise InputError(f"{name} is {given!r}, but must be a whole number of {bits} bits")
    return number


def by_axis(name: str, given: Any, dims: int, one_for_all: bool = False) -> list[Any]:
    values = np.ravel(given).tolist()
    if len(values) == 1 and one_for_all:
        values *= dims
    if len(values) != dims:
        raise InputError(
            f"{name} is {given!r}, but needs a number for each of {dims} axes, x first"
        )
    return list(values)


def counts(name: str, given: Any, dims: int, one_for_all: bool = False) -> list[int]:
    return [whole(name, each, 32) for each in by_axis(name, given, dims, one_for_all)]


def spacing_of(given: Any, dims: int) -> list[float]:
    # Not 0 on the other axes, where that would make x hold for all.
    return by_axis("spacing", given, dims, True) + [1.0] * (3 - dims)


def edges_of(given: Any) -> Any:
    """The engine's, from a dictionary."""
    edges, given = engine().Edges(), {} if given is None else given
    if not isinstance(given, Mapping) or not set(given) <= set("xyz"):
        raise InputError("edges is a dictionary of axes, such as {'y': np.linspace(0, 1, 65) ** 2}")
    for axis, values in given.items():
        numbers = converted(values, np.dtype(float), f"the edges of {axis}")
        if numbers.ndim != 1 or numbers.size < 2:
            raise InputError(
                f"the edges of {axis} must be a list of numbers, one more than its cells"
            )
        setattr(edges, axis, numbers.tolist())
    return edges


def by_name(edges: Any) -> dict[str, Any]:
    """The reverse."""
    return {axis: np.array(own) for axis in "xyz" if (own := getattr(edges, axis))}


def corners(box: Box | None, dims: int) -> list[list[int]] | None:
    if box is None:
        return None
    if len(box) != 2:
        raise InputError("a box is (low, high): its first cell, and the one past its last, x first")
    return [counts("a box's corner", corner, dims) for corner in box]


def point_array(points: Any, dims: int) -> Any:
    found = np.asarray(points, float)
    if found.size == 0 or (dims == 1 and found.ndim == 1):
        found = found.reshape(-1, dims)
    if found.ndim != 2 or found.shape[1] != dims:
        raise InputError(
            f"the points have the shape {found.shape}, but need (count, {dims}), x first"
        )
    return found


def points_of(points: Any, dims: int) -> list[list[float]]:
    return list(point_array(points, dims).tolist())


def interpolation_of(given: str) -> Any:
    choice("interpolation", given, ("nearest", "linear", "sinc"))
    return getattr(engine().Interpolation, given)
