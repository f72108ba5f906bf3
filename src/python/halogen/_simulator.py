"""A model on a grid."""

import contextlib
import os
import signal
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from . import _checks as checks
from ._checks import Box, FilePath
from ._compiled import Compiled, Grid
from ._declarations import Number
from ._errors import Error, InputError, lacking, own_exceptions
from ._events import EventHandle, replaced_by
from ._ir.operations import FLOAT
from ._model import Model, assign_members, converted, instance_of, parameters_of
from ._process import engine, handle_of, start
from ._results import Previous, SavedState, Traces, Values, View
from ._vectors import Vec

Field = str | Previous
Subject = Field | Callable[[Any], Any]


@dataclass(frozen=True)
class Time:
    """Simulated time, where a plain number would mean steps."""

    value: float


@contextlib.contextmanager
def noting_interrupts() -> Iterator[list[int]]:
    """Puts off Ctrl-C until the end, unless it comes twice."""
    noted: list[int] = []

    def note(number: int, frame: Any) -> None:
        noted.append(number)
        if len(noted) > 1:
            raise KeyboardInterrupt

    is_ours = threading.current_thread() is threading.main_thread()
    is_ours = is_ours and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if is_ours:
        signal.signal(signal.SIGINT, note)
    try:
        yield noted
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    if noted:
        raise KeyboardInterrupt


def filled(options: Any, **values: Any) -> Any:
    """Gives the engine's options those values."""
    for name, value in values.items():
        try:
            setattr(options, name, value)
        except TypeError:
            raise InputError(f"{name} is {value!r}, which is of the wrong type") from None
    return options


def member_of(kind: Any, name: str, given: str) -> Any:
    checks.choice(name, given, tuple(kind.__members__))
    return kind.__members__[given]


def reduction(kind: str) -> Callable[..., Any]:
    def reduce(self: "Simulator", what: Subject, box: Box | None = None, along: str = "") -> Any:
        """Of a field or a function of `n`. `along`, such as "xz", gives an array of the other axes."""
        return self._reduce(kind, what, box, along)

    return reduce


class Simulator:
    """All ranks make the same calls, with the same arguments, and get the same answers."""

    def __init__(
        self,
        model: Model | type[Model],
        size: int | Sequence[int],
        *,
        spacing: float | Sequence[float] = 1.0,
        origin: float | Sequence[float] = 0.0,
        dt: float = 1.0,
        boundary: str = "",
        seed: int = 0,
        guard: bool = True,
        backend: str = "auto",
        threads: int = 0,
        depth: int = 0,
        ranks: Sequence[int] | None = None,
        transport: str = "auto",
        balance_every: int = 0,
        communicator: Any = None,
        device: int = -1,
    ) -> None:
        own = instance_of(model)
        where = member_of(engine().Backend, "backend", backend)
        way = member_of(engine().Transport, "transport", transport)
        handle = handle_of(communicator)
        at_default = [name for name in parameters_of(own) if name not in vars(own)]
        compiled = Compiled(own, backend, handle, checks.whole("device", device, 32))
        dims = compiled.members.model.stencil.dims
        if not isinstance(boundary, str):
            raise InputError(
                f"boundary is {boundary!r}, but must be text such as 'x=periodic,y=mirror'"
            )
        options = filled(
            engine().Options(),
            size=checks.counts("size", size, dims),
            spacing=checks.spacing_of(spacing, dims),
            origin=checks.by_axis("origin", origin, dims, True),
            dt=dt,
            boundary=boundary,
            seed=seed,
            guard=guard,
            backend=where,
            threads=threads,
            depth=depth,
            ranks=() if ranks is None else checks.counts("ranks", ranks, dims),
            transport=way,
            balance_every=balance_every,
            communicator=handle,
            device=device,
        )
        with own_exceptions():
            session = engine().Session(compiled.loaded, options)
        session.note_settings(compiled.loaded.sample(), at_default)
        self._adopt(compiled, session)

    def _adopt(self, compiled: Compiled, session: Any) -> None:
        self._compiled, self._session = compiled, session
        self._fields = compiled.loaded.fields()
        self._dims: int = session.grid().dims
        self._events: list[EventHandle] = []
        self._lock, self._depth = threading.RLock(), 0
        self._has_device_views = False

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
        """A copy, with the present parameters."""
        with self._use() as session:
            return self._compiled.members.read(session.memory(), is_settable=False)

    def grid(self) -> Grid:
        return Grid.of(self._session.grid())

    def step(self) -> int:
        return int(self._session.step())

    def time(self) -> float:
        return float(self._session.time())

    def dt(self) -> float:
        return float(self._session.dt())

    def rank(self) -> int:
        return int(self._session.rank())

    def owned(self) -> tuple[Vec, Vec]:
        with self._use() as session:
            low, high = session.owned()
        return Vec(low[: self._dims]), Vec(high[: self._dims])

    def space(self) -> str:
        return "device" if self._session.is_on_device() else "host"

    @property
    def value(self) -> Values:
        """Numbers by name, at first 0, that checkpoints keep."""
        return Values(self._use)

    # Stepping and events.

    def every(self, interval: int | Time, event: Any) -> EventHandle:
        """`event` is a function of the simulator, or a recorder.

        So that a notebook's cell can be run again, an event that the simulator already has at this
        interval is not added twice, and one that has been edited replaces the old one.
        """
        when = (
            float(interval.value)
            if isinstance(interval, Time)
            else checks.whole("the interval", interval)
        )
        if not hasattr(event, "_attach") and not callable(event):
            raise InputError("an event is a function of the simulator, or a recorder")
        with self._use() as session:
            earlier = self.events()
            for handle in earlier:
                if handle.interval == interval and handle.event == event:
                    return handle
            replaced = replaced_by(event, interval, earlier)
            # The engine must not keep this object alive, nor the event, which may refer to it.
            simulator = weakref.ref(self)

            def fire() -> None:
                if (sim := simulator()) is not None and (own := added()) is not None:
                    with sim._use():
                        own.event(sim)
                        sim._compiled.require_unchanged()

            if hasattr(event, "_attach"):
                scheduled = event._attach(self).every(session, when)
            else:
                scheduled = session.every(when, fire)
            new = EventHandle(event, interval, scheduled, simulator)
            added = weakref.ref(new)
            self._events = [*earlier, new]
            for handle in replaced:
                handle.remove()
        return new

    def events(self) -> list[EventHandle]:
        """The handles of all events that have not been removed."""
        return [handle for handle in self._events if handle.is_active()]

    def _run(
        self, step: int | None, time: float | None, done: Any, every: int, progress: bool
    ) -> bool:
        with self._use() as session, noting_interrupts() as noted:
            if self._depth > 1:
                raise Error("a simulator cannot be run from one of its own events")
            self._compiled.require_unchanged(starts_anew=self.step() == 0)
            return bool(session.run(step, time, done, every, lambda: bool(noted), progress))

    def run_to(self, goal: int | Time, progress: bool = False) -> bool:
        """False if an event stopped the run first. Ctrl-C ends it at a whole step."""
        if isinstance(goal, Time):
            return self._run(None, goal.value, None, 1, progress)
        return self._run(checks.whole("the step", goal), None, None, 1, progress)

    def run_until(
        self,
        done: Callable[[Self], Any],
        every: int = 1,
        most_steps: int | None = None,
        progress: bool = False,
    ) -> bool:
        last = None if most_steps is None else self.step() + checks.whole("most_steps", most_steps)

        def is_done() -> bool:
            with self._use():
                return bool(done(self))

        return self._run(last, None, is_done, checks.whole("every", every), progress)

    def stop(self) -> None:
        """From an event, on any rank: ends the run after this step's events."""
        with self._use() as session:
            session.stop()

    def set(self, **values: Any) -> None:
        """Changes parameters or tables, runs `prepare`, and makes anew the media that depend on them."""
        members = self._compiled.members

        def change(memory: Any) -> None:
            model = members.read(memory)
            assign_members(model, values)
            members.write(memory, model)

        with self._use() as session:
            self._compiled.require_unchanged(starts_anew=self.step() == 0)
            session.change_model(change)

    def set_dt(self, dt: float) -> None:
        with self._use() as session:
            session.set_dt(dt)

    def save(self) -> SavedState:
        with self._use() as session:
            return SavedState(session.save(), self.step())

    def restore(self, saved: SavedState) -> None:
        with self._use() as session:
            session.restore(saved._state, saved.step())

    def reset(self) -> None:
        with self._use() as session:
            self._compiled.require_unchanged(starts_anew=True)
            session.reset()

    def restart(self, path: FilePath) -> bool:
        """Continues from a checkpoint, or a folder's newest. False if the folder has none."""
        with self._use() as session:
            return bool(session.restart(os.fsencode(path)))

    # Cells.

    @staticmethod
    def previous(field: str) -> Previous:
        """Stands for the earlier level of a cell field."""
        return Previous(field)

    def _find(self, field: Field) -> tuple[int, Number]:
        is_previous = isinstance(field, Previous)
        name = field.name if isinstance(field, Previous) else field
        known = {
            info.name: i for i, info in enumerate(self._fields) if info.is_previous == is_previous
        }
        traced = self._compiled.traced
        if name not in known:
            raise InputError(
                lacking(
                    type(traced.model).__name__,
                    "previous level of" if is_previous else "field",
                    name,
                    known,
                )
            )
        return known[name], traced.fields[name].number

    def _box(self, box: Box | None) -> tuple[Any, tuple[int, ...]]:
        """Checked, and with its shape."""
        low, high = self._session.checked_box(
            checks.corners(box, self._dims) or ((), self.grid().size)
        )
        return (low, high), tuple(max(b - a, 0) for a, b in zip(low, high))[: self._dims][::-1]

    def read(self, field: Field, box: Box | None = None) -> Any:
        """An array [z, y, x, component], on every rank."""
        (index, number), (corners, shape) = self._find(field), self._box(box)
        with self._use() as session:
            return np.frombuffer(session.read(index, corners), number.dtype).reshape(
                shape + number.shape
            )

    def write(self, field: Field, values: Any, box: Box | None = None) -> None:
        """From such an array, in any layout, or from one that broadcasts to it."""
        (index, number), (corners, shape) = self._find(field), self._box(box)
        given, shape = converted(values, number.dtype, f"the field {field}"), shape + number.shape
        try:
            whole = np.ascontiguousarray(np.broadcast_to(given, shape))
        except ValueError:
            raise InputError(
                f"{field} needs the shape {shape}, with x after y, not {given.shape}"
            ) from None
        with self._use() as session:
            session.write(index, corners, whole)

    def load(
        self,
        field: str,
        source: FilePath,
        *,
        record: int | None = None,
        box: Box | None = None,
        missing: float | str = "",
        pad: int = 0,
        length_unit: str = "",
        ignore_coordinates: bool = False,
    ) -> None:
        """From "FILE" or "FILE:DATASET", as --init does."""
        options = filled(
            engine().LoadOptions(),
            record=record,
            box=checks.corners(box, self._dims),
            missing=str(missing),
            pad=pad,
            length_unit=length_unit,
            ignore_coordinates=ignore_coordinates,
        )
        with self._use() as session:
            session.load(field, os.fsencode(source), options)

    def copy(self, field: Field, other: "Simulator", source: Field) -> None:
        """From a simulator of the same size and ranks, without leaving the device."""
        (to, kind), (index, other_kind) = self._find(field), other._find(source)
        if (kind.stored, kind.length) != (other_kind.stored, other_kind.length):
            raise InputError(f"{field} and {source} are not of one type")
        with self._use() as session, other._use() as theirs:
            session.copy(to, theirs, index)

    def assign(self, field: Field, function: Callable[[Any], Any]) -> None:
        """Fills a field from a function of `n`, which sees the cells as they were."""
        if not callable(function):
            raise InputError("assign takes a function of n: give numbers to write")
        index, number = self._find(field)
        with self._use() as session:
            session.assign(index, self._compiled.subject(function, number, session.communicator()))

    def view(self, field: Field) -> View:
        """This rank's cells where they lie, to read and write. It follows them from step to step."""
        with self._use() as session:
            exposed = engine().Exposed(session, self._find(field)[0])
        self._has_device_views = self.space() == "device"
        return View(exposed)

    def _reduce(self, kind: str, what: Subject, box: Box | None, along: str) -> Any:
        how, (corners, shape) = getattr(engine().Reduction, kind), self._box(box)
        axes = "xyz"[: self._dims]
        if not isinstance(along, str) or set(along) - set(axes):
            raise InputError(f"along is {along!r}, but the axes are {', '.join(axes)}")
        with self._use() as session:
            if callable(what):
                subject = self._compiled.subject(what, Number(FLOAT), session.communicator())
            else:
                subject = engine().Subject(self._find(what)[0], None, b"")
            if not along:
                return (int if kind == "count" else float)(session.reduce(how, subject, corners))
            found = np.frombuffer(
                session.reduce_along(how, subject, [a in along for a in axes], corners)
            )
        kept = [length for length, axis in zip(shape, axes[::-1]) if axis not in along]
        return found.reshape(kept).astype(np.int64 if kind == "count" else float)

    sum, min, max, count = map(reduction, ("sum", "min", "max", "count"))
    norm1, norm2, norm_max = map(reduction, ("norm1", "norm2", "norm_max"))

    # Sources and receivers.

    def inject(
        self,
        field: str,
        points: Any,
        samples: Any,
        *,
        interpolation: str = "sinc",
        first_step: int | None = None,
        name: str = "",
    ) -> None:
        """Adds a row of `samples`, which are [step, point, component], in each step from `first_step` on.

        By default that is the next step to be taken, and in a program's `sources` it is step 0.
        """
        (index, number), places = self._find(field), checks.points_of(points, self._dims)
        rows, row = converted(samples, number.dtype, "a sample"), (len(places), *number.shape)
        if rows.size and rows.shape[1:] != row and (row != (1,) or rows.ndim != 1):
            raise InputError(f"the samples have the shape {rows.shape}, but each step needs {row}")
        with self._use() as session:
            session.inject(
                index, places, rows, checks.interpolation_of(interpolation), first_step, name
            )

    def record(self, field: str, points: Any, *, interpolation: str = "sinc") -> Traces:
        """Gathers a field at those points after each step, for as long as the result lives."""
        (index, number), places = self._find(field), checks.points_of(points, self._dims)
        with self._use() as session:
            recording = session.record(index, places, checks.interpolation_of(interpolation))
        return Traces(recording, number.dtype, (len(places), *number.shape), self._lock)
