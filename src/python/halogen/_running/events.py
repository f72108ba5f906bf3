"""Handles of events, and what becomes of an event when a notebook's cell is run again."""

import functools
import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any

from .._errors import InputError
from .._notebook import CellRun, running_cell


@dataclass(frozen=True, eq=False)
class Origin:
    """The top-level code from which a call came. A script has one, and a notebook has many."""

    code: CodeType | None
    names: int = 0  # The identity of its globals.
    line: int = 0
    cell: CellRun | None = None

    @classmethod
    def present(cls) -> "Origin":
        frame = inspect.currentframe()
        while frame and frame.f_code.co_name != "<module>":
            frame = frame.f_back
        if frame is None:
            return cls(None)
        return cls(frame.f_code, id(frame.f_globals), frame.f_lineno, running_cell())

    def is_later_cell_than(self, other: "Origin") -> bool:
        """IPython compiles each statement of a cell apart, under one file name."""
        if not self.code or not other.code or self.code is other.code or self.names != other.names:
            return False
        if self.cell and other.cell:
            return self.cell != other.cell
        return self.code.co_filename != other.code.co_filename or self.line == other.line


def place_of(event: Any) -> bytes | None:
    """The folder or file that a recorder writes, if any."""
    path = getattr(event, "_files", [b""])[0]
    return os.path.realpath(path) if path else None


class EventHandle:
    """What `every` gives. The event stays when its handle is dropped."""

    def __init__(self, event: Any, interval: Any, scheduled: Any, simulator: Callable[[], Any]):
        self.event, self.interval = event, interval
        self._scheduled, self._simulator = scheduled, simulator
        self._origin = Origin.present()
        self._place = place_of(event)

    def __repr__(self) -> str:
        name = getattr(self.event, "__qualname__", type(self.event).__name__)
        return f"<every({self.interval}, {name})>"

    def is_active(self) -> bool:
        """False once the event has been removed."""
        return bool(self._scheduled.is_active())

    def remove(self) -> None:
        """The event never runs again, and a recorder's files are completed."""
        if self.is_active() and (sim := self._simulator()) is not None:
            with sim._use():
                self._scheduled.remove()


def function_in(event: Any) -> Any:
    while isinstance(event := inspect.unwrap(event), functools.partial):
        event = event.func
    return event


def redefines(new: Any, old: Any) -> bool:
    """Whether `new` is the function `old` compiled again, as when a notebook's cell is run again.

    Functions that one `def` or `lambda` makes in a loop share their code, and are not. Nor are two
    of one name in one file.
    """
    new, old = function_in(new), function_in(old)
    code, earlier = getattr(new, "__code__", None), getattr(old, "__code__", None)
    if code is None or earlier is None or code is earlier:
        return False
    if (new.__module__, code.co_qualname) != (old.__module__, earlier.co_qualname):
        return False
    if code.co_name == "<lambda>":
        return bool(code == earlier)
    return bool(
        code.co_filename != earlier.co_filename or code.co_firstlineno == earlier.co_firstlineno
    )


def is_nameless(event: Any) -> bool:
    return isinstance(event, functools.partial) or getattr(event, "__name__", "") == "<lambda>"


def does_the_job_of(new: Any, old: Any) -> bool:
    if hasattr(new, "_files") and type(new) is type(old):
        return bool(new._files[0] and new._files == old._files)
    return bool(new == old)


def replaced_by(event: Any, interval: Any, handles: Sequence[EventHandle]) -> list[EventHandle]:
    """Those of a simulator's events that a new one stands in for."""
    origin = Origin.present()
    of_earlier_cells = [handle for handle in handles if origin.is_later_cell_than(handle._origin)]
    replaced = [
        handle
        for handle in handles
        if redefines(event, handle.event)
        or (handle in of_earlier_cells and does_the_job_of(event, handle.event))
        or (is_nameless(handle.event) and origin.cell and origin.cell.repeats(handle._origin.cell))
    ]
    rivals = [h for h in of_earlier_cells if h.interval == interval and is_nameless(h.event)]
    if rivals and is_nameless(event) and not replaced:
        raise InputError(
            f"an earlier cell has added {rivals[0]}, and it is unclear whether this function "
            "replaces that one: name it with def, or first remove the other from sim.events()"
        )
    return replaced
