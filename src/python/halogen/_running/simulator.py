"""A model on a grid: its settings, its steps and its events."""

import contextlib
import os
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from .. import _checks as checks
from .._checks import FilePath
from .._compiled import Compiled
from .._declarations import names_in
from .._errors import Error, InputError, own_exceptions
from .._gradients.tape import Tape
from .._model import Model, parameters_of
from .._process import engine, handle_of
from .._variants import first_variant, value_in
from .cells import Cells
from .events import EventHandle, place_of, replaced_by
from .interrupts import noting_interrupts
from .results import SavedState
from .session import filled
from .summary import dataset_of, html_of, summary_of
from .takeover import living, take_over


@dataclass(frozen=True)
class Time:
    """Simulated time, where a plain number would mean steps."""

    value: float


def member_of(kind: Any, name: str, given: str) -> Any:
    checks.choice(name, given, tuple(kind.__members__))
    return kind.__members__[given]


class Simulator(Cells):
    """A model on a grid of `size` cells, with x first.

    `boundary` is text such as "x=periodic,y=mirror", and `backend` is "auto", "cpu" or "cuda".
    Under MPI, all ranks make the same calls with the same arguments, and get the same answers.
    """

    def __init__(
        self,
        model: Model | type[Model],
        size: int | Sequence[int],
        *,
        spacing: float | Sequence[float] = 1.0,
        origin: float | Sequence[float] = 0.0,
        edges: Mapping[str, Any] | None = None,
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
        members: int = 0,
    ) -> None:
        own, varying = first_variant(model, checks.whole("members", members, 32))
        where = member_of(engine().Backend, "backend", backend)
        way = member_of(engine().Transport, "transport", transport)
        handle = handle_of(communicator)
        at_default = [name for name in parameters_of(own) if name not in vars(own)]
        compiled = Compiled(own, backend, handle, checks.whole("device", device, 32))
        dims = own.stencil.dims
        if not isinstance(boundary, str):
            raise InputError(
                f"boundary is {boundary!r}, but must be text such as 'x=periodic,y=mirror'"
            )
        options = filled(
            engine().Options(),
            size=checks.counts("size", size, dims),
            spacing=checks.spacing_of(spacing, dims),
            origin=checks.by_axis("origin", origin, dims, True),
            edges=checks.edges_of(edges),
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
            models = compiled.models(members, varying)
            session = engine().Session(compiled.loaded, models, options)
        session.note_settings(models, at_default)
        self._adopt(compiled, session)
        living.add(self)

    def _summary(self) -> tuple[str, dict[str, str]]:
        title = f"Simulator of {type(self._compiled.traced.model).__name__}"
        try:
            return title, summary_of(self)
        except Error as error:
            return title, {"State": str(error)}

    def __repr__(self) -> str:
        title, rows = self._summary()
        return "\n".join([title, *(f"  {name + ':':12}{text}" for name, text in rows.items())])

    def _repr_html_(self) -> str:
        return html_of(*self._summary())

    def dataset(self, fields: str | Sequence[str] = ()) -> Any:
        """A copy of the present state as an xarray Dataset, on every rank: all fields, or those named."""
        return dataset_of(self, names_in(fields))

    def every(self, interval: int | Time, event: Any) -> EventHandle:
        """Calls a function of the simulator, or a recorder, at that interval of steps or of `Time`.

        So that a notebook's cell can be run again, an event that the simulator already has at
        this interval is not added twice, and one that has been edited replaces the old one.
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
            take_over(place_of(event), self)
            # The engine must not keep this object alive, nor the event, which may refer to it.
            simulator = weakref.ref(self)

            def fire() -> None:
                if (sim := simulator()) is not None and (own := added()) is not None:
                    with sim._use():
                        sim._note_look(False)
                        own.event(sim)
                        sim._note_look(False)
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
            if lost := self._lost_files:
                self._lost_files = ""
                raise InputError(lost)
            self._compiled.require_unchanged(starts_anew=self.step() == 0)
            self._note_look(False)
            return bool(session.run(step, time, done, every, lambda: bool(noted), progress))

    def run_to(self, goal: int | Time, progress: bool = False) -> bool:
        """Steps up to that step or `Time`. It returns False if an event stopped the run first.

        Ctrl-C ends it at a whole step. With `progress`, it shows how far it has come.
        """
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
        """Steps until `done(sim)` is true, which it asks every so many steps. It returns False if
        the run ended for another reason.
        """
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
        attributes = self._compiled.attributes
        values = attributes.model._lowered(values)
        with self._use() as session:
            for name, value in values.items():
                value_in(attributes.model, name, value, 0, sum(self._lead()))
            self._compiled.require_unchanged(starts_anew=self.step() == 0)
            session.change_model(lambda models: attributes.change(models, self._chosen(), values))

    def each_member(self, work: Callable[[int], Any]) -> None:
        """Calls `work(member)` for each. The simulator's calls then concern that member alone."""
        with self._use() as session:
            session.each_member(work)

    def set_dt(self, dt: float) -> None:
        """Changes the time step from now on."""
        with self._use() as session:
            session.set_dt(dt)

    def tape(self, memory: float | None = None) -> Tape:
        """Follows the steps from the next one on, for a gradient. `memory` is in bytes for each rank."""
        return Tape(self, memory)

    def save(self) -> SavedState:
        """Keeps the present state in memory, for `restore`."""
        with self._use() as session:
            return SavedState(session.save(), self.step())

    def restore(self, saved: SavedState) -> None:
        """Returns to a state that `save` has kept."""
        with self._use() as session:
            session.restore(saved._state, saved.step())

    def reset(self, seed: int | None = None) -> None:
        """Goes back to step 0. A new seed makes anew the media that depend on it."""
        if seed is not None:
            seed = filled(engine().Options(), seed=seed).seed
        with self._use() as session:
            self._compiled.require_unchanged(starts_anew=True)
            session.reset(seed)

    def restart(self, path: FilePath, *, together: Sequence["Simulator"] = ()) -> bool:
        """Continues from a checkpoint, or a folder's newest. False if the folder has none.

        `together` are the simulators that Checkpoints was given."""
        with self._use() as session, contextlib.ExitStack() as stack:
            others = [stack.enter_context(other._use()) for other in together]
            has_restarted = session.restart(os.fsencode(path), others)
        return bool(has_restarted)
