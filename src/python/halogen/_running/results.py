"""The small things that a simulator hands out."""

import copy
import math
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._errors import Error, InputError
from .._numbers import converted


@dataclass(frozen=True)
class Previous:
    name: str

    def __str__(self) -> str:
        return f"previous({self.name})"


class Values(Mapping[str, float]):
    def __init__(self, use: Callable[[], Any]) -> None:
        self._use = use

    def _all(self) -> dict[str, float]:
        with self._use() as session:
            suffix = session.value_suffix()
            own = {k: v for k, v in session.values().items() if k.endswith(suffix)}
        return {name.removesuffix(suffix): value for name, value in own.items()}

    def __getitem__(self, name: str) -> float:
        return float(self.get(name, 0.0))

    def __setitem__(self, name: str, value: float) -> None:
        with self._use() as session:
            session.set_value(session.value_key(name), value)

    def get(self, name: str, default: Any = None) -> Any:
        with self._use() as session:
            return session.values().get(session.value_key(name), default)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.get(name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())


class SavedState:
    """What a simulator's `save` gives, and its `restore` takes."""

    def __init__(self, state: Any, step: int) -> None:
        self._state, self._step = state, step

    def step(self) -> int:
        """The step at which it was saved."""
        return self._step


@dataclass(frozen=True)
class ByMember:
    """Arrays are [member, step, point, component], but the engine has all members in a step's row."""

    lead: tuple[int, ...]
    row: tuple[int, ...]

    def shape_of(self, count: int) -> tuple[int, ...]:
        """Of an array of so many numbers."""
        return (*self.lead, count // max(math.prod(self.lead + self.row), 1), *self.row)

    def parted(self, rows: Any) -> Any:
        steps = self.shape_of(rows.size)[len(self.lead)]
        return np.moveaxis(rows.reshape(steps, *self.lead, *self.row), 0, len(self.lead))

    def joined(self, given: Any) -> Any:
        """Samples without the first axis are for each member."""
        rows = given[:, None] if given.ndim == 1 and self.row == (1,) else given
        first = len(self.lead) if rows.ndim > 1 + len(self.row) else 0
        if rows.size == 0:
            return rows.ravel()
        if rows.shape[first + 1 :] != self.row or rows.shape[:first] != self.lead[:first]:
            each = f", in each of {self.lead[0]} members" if self.lead else ""
            raise InputError(
                f"the samples have the shape {given.shape}, but each step needs {self.row}{each}"
            )
        every = np.broadcast_to(rows, self.lead + rows.shape[first:])
        return np.ascontiguousarray(np.moveaxis(every, len(self.lead), 0))


@dataclass(frozen=True, eq=False)
class Source:
    """What `inject` was given."""

    field: str
    name: str
    points: Any
    samples: Any
    interpolation: str
    _rows: ByMember
    _members: Any  # The engine's range of them, or None.


class Traces:
    """What a simulator's `record` gives. It gathers values for as long as you keep it."""

    def __init__(
        self,
        recording: Any,
        field: str,
        dtype: np.dtype[Any],
        rows: ByMember,
        lock: Any,
        on_look: Any,
    ) -> None:
        """`on_look` is a weak reference to what must be told of each look at the values."""
        self._field, self._on_look = field, on_look
        self._recording, self._dtype, self._rows, self._lock = recording, dtype, rows, lock

    def values(self) -> Any:
        """An array [member, step, point, component]. Row k is what the step from `first_step() + k`
        left.
        """
        if (note := self._on_look()) is not None:
            note()
        with self._lock:
            return self._rows.parted(np.frombuffer(self._recording.values(), self._dtype))

    def first_step(self) -> int:
        """The simulator's step when the recording began."""
        return int(self._recording.first_step())

    def _rows_like(self, weights: Any) -> Any:
        """One for each of its values."""
        with self._lock:
            count = self._recording.bytes() // self._dtype.itemsize
        shape = self._rows.shape_of(count)
        given = converted(weights, self._dtype, "a weight", order="K")
        try:
            return self._rows.joined(np.broadcast_to(given, shape))
        except ValueError:
            raise InputError(f"the traces have the shape {shape}, not {given.shape}") from None

    def _kept(self) -> "Traces":
        """As they are now. The result does not keep the recording going."""
        kept = copy.copy(self)
        kept._recording = self._recording.kept()
        return kept


class View:
    """For np.asarray, and any library's from_dlpack. What they make follows the cells."""

    def __init__(self, exposed: Any, copier: Any = None, field: Any = None) -> None:
        """`copier` is a weak reference to the function that copies the field. A copy has none."""
        self._exposed, self._copier, self._field = exposed, copier, field
        self.shape, self.dtype = tuple(exposed.shape), np.dtype(exposed.type())
        self.members = range(exposed.members.first, exposed.members.end)  # Those on this rank.

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, number = self._exposed.device
        return kind, number

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """The device has finished with the cells, so any stream may use them."""
        if dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a view stays on its device: use the simulator's read")
        # JAX's arrays never change and have no gaps, but it does not ask for a copy.
        is_for_jax = sys._getframe(1).f_globals.get("__name__", "").startswith("jax.")
        if self._copier is not None and (copy or is_for_jax):
            if (copier := self._copier()) is None:
                raise BufferError("a view cannot be copied once its simulator has gone")
            return copier(self._field, self._exposed).__dlpack__(max_version=max_version)
        return self._exposed.capsule(max_version is not None and max_version[0] >= 1)

    @property
    def __array_interface__(self) -> dict[str, Any]:
        if self.__dlpack_device__()[0] != 1:
            raise Error("the cells are on a GPU: use CuPy's or PyTorch's from_dlpack, or read")
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "strides": tuple(self.dtype.itemsize * stride for stride in self._exposed.strides),
            "data": (self._exposed.address() or 1, False),
        }
