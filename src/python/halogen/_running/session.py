"""A simulator's hold on the engine, which one thread may use at a time."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any, Self

from .._compiled import Compiled, Grid
from .._errors import Error, InputError, own_exceptions
from .._gradients.changes import Log
from .._process import engine, start
from .._vectors import Vec
from .events import EventHandle
from .results import Values


def filled(options: Any, **values: Any) -> Any:
    """Gives the engine's options those values."""
    for name, value in values.items():
        try:
            setattr(options, name, value)
        except TypeError:
            raise InputError(f"{name} is {value!r}, which is of the wrong type") from None
    return options


class SessionOwner:
    def _adopt(self, compiled: Compiled, session: Any) -> None:
        self._compiled, self._session = compiled, session
        self._fields = compiled.loaded.fields()
        self._dims: int = session.grid().dims
        self._events: list[EventHandle] = []
        self._lost_files = ""  # Why its next run must not go on unnoticed.
        # The sources that a notebook's cells have injected, with the arguments that remove each.
        self._sources_of_cells: dict[Any, tuple[Any, tuple[Any, ...]]] = {}
        self._lock, self._depth = threading.RLock(), 0
        self._has_device_views = False
        self._log: Callable[[], Log | None] = lambda: None  # That of its tape, while it has one.

    def _note_look(self, has_looked: bool = True) -> None:
        if log := self._log():
            log.has_seen_cells = has_looked

    def _wait_for_views(self) -> None:
        if self._has_device_views:
            self._has_device_views = engine().wait_for_views(self._session)

    @contextlib.contextmanager
    def _use(self) -> Iterator[Any]:
        start()
        if not self._lock.acquire(blocking=False):
            raise Error("the simulator is in use on another thread")
        self._depth += 1
        try:
            with own_exceptions():
                self._wait_for_views()
                yield self._session
                self._wait_for_views()
        finally:
            self._depth -= 1
            self._lock.release()

    def close(self) -> None:
        """Frees the grid and the output folders now, and not when Python gets round to it."""
        with self._use() as session:
            if self._depth > 1:
                raise Error("a simulator cannot be closed while it runs")
            self._has_device_views = False
            session.close()
            self._events = []

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            raise InputError(f"{name} cannot be assigned: use set, set_dt, write or value")
        super().__setattr__(name, value)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    # What one rank alone may ask.

    def model(self) -> Any:
        """A copy, with the present parameters. Those that differ have one value for each member."""
        if log := self._log():
            log.has_seen_parameters = True
        with self._use() as session:
            return self._compiled.attributes.read_together(session.models(), self._chosen())

    def members(self) -> int:
        """Their number, or 0 for a simulator without members."""
        return int(self._session.members())

    def _chosen(self) -> range:
        """The members that calls concern."""
        chosen = self._session.chosen()
        return range(chosen.first, chosen.end)

    def _lead(self) -> tuple[int, ...]:
        """What arrays have before their other axes."""
        has_axis = self.members() > 0 and not self._session.is_in_each_member()
        return (self.members(),) * has_axis

    def grid(self) -> Grid:
        """The whole grid's size and coordinates."""
        return Grid._of(self._session.grid())

    def step(self) -> int:
        """The number of steps since the start."""
        return int(self._session.step())

    def time(self) -> float:
        """The simulated time."""
        return float(self._session.time())

    def dt(self) -> float:
        """The time step."""
        return float(self._session.dt())

    def rank(self) -> int:
        """This process's number among the simulator's ranks, from 0."""
        return int(self._session.rank())

    def owned(self) -> tuple[Vec, Vec]:
        """The box of cells that this rank holds, as (low, high)."""
        with self._use() as session:
            low, high = session.owned()
        return Vec(low[: self._dims]), Vec(high[: self._dims])

    def space(self) -> str:
        """Where the cells lie: "host" or "device"."""
        return "device" if self._session.is_on_device() else "host"

    @property
    def value(self) -> Values:
        """Numbers by name, at first 0, that checkpoints keep."""
        return Values(self._use)
