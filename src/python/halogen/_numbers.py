"""The type of a field or a member, as a user declares it and as the engine has it."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args, get_origin

import numpy as np

from ._errors import InputError, mistake


def converted(values: Any, dtype: np.dtype[Any], name: str, order: Literal["C", "K"] = "C") -> Any:
    """An array in NumPy's `order`. Floating-point types round; the others take only their own values."""
    if isinstance(values, np.ma.MaskedArray) and np.any(values.mask):
        raise InputError(f"{name} cannot take masked values: fill them first")
    given = np.asarray(values)
    if given.dtype.kind not in "biuf" + dtype.kind:
        wanted = "numbers" if dtype.kind == "c" else "real numbers"
        raise InputError(f"{name} takes {wanted}, not {given.dtype}")
    with np.errstate(all="ignore"):
        found = np.asarray(given, dtype, order=order)
        if given.dtype != dtype:
            lost = np.isinf(found) & np.isfinite(given) if dtype.kind in "fc" else found != given
            if lost.any():
                raise InputError(f"{name} is of type {dtype}, and cannot hold {given[lost][0]}")
    return found


def complex_of(real: Any, imag: Any) -> Any:
    """Of plain numbers or arrays. Unlike real + 1j * imag, it keeps infinities and signed zeros."""
    if type(real) is float and type(imag) is float:
        return complex(real, imag)
    found = np.empty(np.broadcast(real, imag).shape, np.result_type(real, imag, np.complex64))
    found.real, found.imag = real, imag
    return found[()]


@dataclass(frozen=True)
class Number:
    """The engine knows only lists of real numbers. It has a matrix row by row, and a complex number
    as its two parts. A Python number is *weak*: it takes its partner's type.
    """

    stored: np.dtype[Any]
    length: int | None = None
    is_weak: bool = False
    is_complex: bool = False
    form: tuple[int, ...] | None = None  # The declared shape, of a matrix or of complex numbers.

    @property
    def dtype(self) -> np.dtype[Any]:
        """In which it is read."""
        return np.dtype(np.float32) if self.stored == np.float16 else self.stored

    @property
    def shape(self) -> tuple[int, ...]:
        return () if self.length is None else (self.length,)

    @property
    def users_dtype(self) -> np.dtype[Any]:
        return np.result_type(self.dtype, np.complex64) if self.is_complex else self.dtype

    @property
    def users_shape(self) -> tuple[int, ...]:
        return self.shape if self.form is None else self.form

    def for_user(self, array: Any) -> Any:
        """From an array whose last axis is the engine's list."""
        if self.form is None:
            return array
        numbers = complex_of(array[..., ::2], array[..., 1::2]) if self.is_complex else array
        return numbers.reshape(array.shape[:-1] + self.form)

    def for_engine(self, array: Any) -> Any:
        """The reverse."""
        if self.form is None:
            return array
        lead = array.shape[: array.ndim - len(self.form)]
        return np.ravel(array).view(self.dtype).reshape(lead + self.shape)

    @staticmethod
    def named(annotation: Any, name: str, owner: type) -> "Number":
        notes: list[Any] = []
        if get_origin(annotation) is Annotated:
            annotation, *notes = get_args(annotation)
        form = tuple(note for note in notes if not isinstance(note, str))
        is_weak = any(annotation is kind for kind in (bool, int, float, complex))
        is_number = is_weak or (isinstance(annotation, type) and issubclass(annotation, np.generic))
        dtype = np.dtype(annotation if is_number else object)
        is_complex = dtype.kind == "c"
        stored = np.empty(0, dtype).real.dtype
        is_shape = len(form) < 3 and all(np.issubdtype(type(n), np.integer) and n > 0 for n in form)
        if stored.kind not in "biuf" or stored.itemsize > 8 or not is_shape:
            raise mistake(
                f"{name} needs a type such as np.float64, or hg.Array[np.float32, 9]", owner
            )
        form, length = tuple(map(int, form)), int(math.prod(form)) * (1 + is_complex)
        if is_complex or len(form) > 1:
            return Number(stored, length, is_weak, is_complex, form)
        return Number(stored, length if form else None, is_weak)
