"""Gradients of a run."""

import weakref
from collections.abc import Container, Iterable, Mapping
from typing import Any

import numpy as np

from .._adjoint.layout import bar_name
from .._adjoint.problem import Problem, Rule, Target
from .._adjoint.start import Start
from .._compiled import Grid
from .._errors import InputError, lacking
from .._ir.graph import Field
from .._ir.model import TracedModel
from .._model import parts_of
from .._numbers import complex_of, converted
from .._process import engine
from .._rules.gradients import check_faces, refuse_prepared
from .._running.cells import Cells
from .._running.interrupts import noting_interrupts
from .._running.results import Previous, Source, Traces
from .changes import Log
from .derivatives import derivatives_of, name_in_adjoint
from .followers import Followers

Input = str | Previous | Source
Result = str | Previous | Traces


def target_named(traced: TracedModel, name: str | Previous, may_be_parameter: bool) -> Target:
    """A field or a parameter that has a derivative."""
    model, plain = traced.model, name.name if isinstance(name, Previous) else name
    members = model._members if may_be_parameter and isinstance(name, str) else {}
    if not isinstance(plain, str):
        raise InputError(f"{name!r} is not the name of a field or parameter")
    if plain in members and plain in traced.fields:
        raise InputError(f"{plain} is both a field and a parameter: rename one")
    if plain in members:
        if members[plain].role != "parameter" or members[plain].number.dtype.kind != "f":
            raise InputError(f"{plain} has no derivative, as it is no real parameter")
        return plain
    if plain not in traced.fields:
        raise InputError(lacking(type(model).__name__, "field", plain, [*traced.fields, *members]))
    field = traced.fields[plain]
    if field.struct == "Output" or field.is_scratch or field.number.dtype.kind != "f":
        raise InputError(
            f"{plain} has no derivative: that needs a Half, float or double field of Cell or "
            "Medium that is not Scratch"
        )
    if isinstance(name, Previous) and not (
        field.struct == "Cell" and getattr(model, "remembers_previous", False)
    ):
        raise InputError(f"{plain} has no previous level")
    return field


class Tape:
    """Follows a simulator for as long as it lives. All ranks make the same calls."""

    def __init__(self, sim: Cells, memory: float | None) -> None:
        if memory is not None and not memory > 0:
            raise InputError(f"a tape's memory is {memory}, but must be a number of bytes")
        with sim._use() as session:
            self._tape = engine().Tape(session, memory or 0)
        self._sim, self._log = sim, Log(self._tape)
        self._traced = sim._compiled.traced
        sim._log = weakref.ref(self._log)

    def end(self) -> None:
        """Leaves later steps off the tape, so that the simulator may be changed or reset."""
        with self._sim._use():
            self._tape.end()
        self._log.has_ended = True

    def repeated_steps(self) -> int:
        """Those that its gradients have had to take again, for want of memory."""
        return int(self._tape.repeated_steps())

    def gradient(
        self, weights: Mapping[Result, Any], wrt: Iterable[Input] | Input, progress: bool = False
    ) -> dict[Input, Any]:
        """The derivatives of the sum of each result times its weights.

        A result is some Traces, or a field as it is at the tape's end. `wrt` lists media, parameters,
        sources, and cell fields as they were at its start. A complex weight or derivative has those of
        the real and the imaginary part as its own.
        """
        return self._gradient(weights, wrt, progress, on_gpu=())

    def _gradient(
        self,
        weights: Mapping[Result, Any],
        wrt: Iterable[Input] | Input,
        progress: bool,
        on_gpu: Container[str],
    ) -> dict[Input, Any]:
        if not isinstance(weights, Mapping):
            raise InputError("the weights are a dictionary, such as {traces: residuals}")
        asked = [wrt] if isinstance(wrt, (str, Previous, Source)) else list(wrt)
        parts = {key: parts_of(key) for key in self._traced.model._complex if key in asked}
        inputs = [each for key in asked for each in parts.get(key, [key])]
        found = self._of_reals(weights, inputs, progress, on_gpu)
        found |= {key: complex_of(found[real], found[imag]) for key, (real, imag) in parts.items()}
        return {key: found[key] for key in asked}

    def _of_reals(
        self,
        weights: Mapping[Result, Any],
        inputs: list[Input],
        progress: bool,
        on_gpu: Container[str],
    ) -> dict[Input, Any]:
        """No input is a complex parameter."""
        with self._sim._use():
            self._tape.require_whole()
            starts = [self._start(member) for member in self._sim._chosen()]
            targets = {each: self._target(each, may_be_parameter=True) for each in inputs}
            results = {each: self._target(each, may_be_parameter=False) for each in weights}
            problem = self._problem(starts, targets, results)
            followers = Followers(self._sim, self._tape, [one.model for one in starts], problem)
            try:
                at_sources = self._go_back(followers, weights, results, inputs, progress)
                named = {k: v for k, v in targets.items() if not isinstance(k, Source)}
                found = derivatives_of(starts, followers.adjoint, problem, named, on_gpu)
                return {
                    key: self._at_source(key, at_sources.get(key))
                    if isinstance(key, Source)
                    else found[key]
                    if isinstance(target, str)
                    else target.number.for_user(found[key])
                    for key, target in targets.items()
                }
            finally:
                followers.close()

    def _start(self, member: int) -> Start:
        grid = Grid._of(self._tape.grid(), self._tape.dt())

        def read(field: Field, is_previous: bool) -> Any:
            index, number = self._sim._find(Previous(field.name) if is_previous else field.name)
            values = np.frombuffer(self._tape.read_first(index, member), number.dtype)
            return values.reshape((*grid.size[::-1], *number.shape))

        model = self._sim._compiled.attributes.read(self._tape.models().memory(member))
        seed = (self._tape.seed() + member) % 2**64
        return Start(self._traced, model, grid, seed, self._tape.first_step(), read)

    def _target(self, given: Input | Result, may_be_parameter: bool) -> Target:
        if isinstance(given, Source) and may_be_parameter:
            return target_named(self._traced, given.field, may_be_parameter=False)
        if isinstance(given, Traces) and not may_be_parameter:
            return target_named(self._traced, given._field, may_be_parameter=False)
        return target_named(self._traced, given, may_be_parameter)  # type: ignore[arg-type]

    def _problem(
        self, starts: list[Start], targets: dict[Input, Target], results: dict[Result, Target]
    ) -> Problem:
        start = starts[0]
        faces = tuple(Rule(*rule) for rule in self._tape.faces())
        check_faces(self._traced, faces, start.grid)
        self._log.refuse_doubts(any(isinstance(target, str) for target in targets.values()))
        for target in targets.values():
            for each in starts if isinstance(target, str) else ():
                refuse_prepared(self._traced, each.model, each.grid, str(target))
        changes = {change.function.structure: change.function for change in self._log.changes}
        return Problem.of(
            self._traced,
            faces,
            [*changes.values(), *start.makers()],
            inputs=[v for k, v in targets.items() if not isinstance(k, Source)],
            results=results.values(),
            previous_results=[v for k, v in results.items() if isinstance(k, Previous)],
            sources=[v for k, v in targets.items() if isinstance(k, Source)],
        )

    def _go_back(
        self,
        followers: Followers,
        weights: Mapping[Result, Any],
        results: dict[Result, Target],
        inputs: list[Input],
        progress: bool,
    ) -> dict[Source, Any]:
        """Gives what the adjoint has recorded at each source."""
        adjoint, of_traces = followers.adjoint, []
        for result, target in results.items():
            if isinstance(result, Traces):
                rows = result._rows_like(weights[result])
                if adjoint.has(bar_name(target)):
                    of_traces.append((result._recording, result.first_step(), rows))
            elif adjoint.has(name := name_in_adjoint(result, target)):
                is_on_host = not hasattr(weights[result], "__cuda_array_interface__")
                if is_on_host and not np.all(np.isfinite(weights[result])):
                    raise InputError(f"a weight of {result} is NaN or infinite")
                adjoint.write(name, self._for_adjoint(result, weights[result]))
        recordings = {
            each: adjoint._record(
                f"source_{each.field}", each.points, each.interpolation, each._members
            )
            for each in inputs
            if isinstance(each, Source) and adjoint.has(f"source_{each.field}")
        }
        undoings = [followers.undoing(change) for change in self._log.changes]
        with noting_interrupts() as noted:
            try:
                self._tape.go_back(
                    adjoint._session, of_traces, undoings, lambda: bool(noted), progress
                )
            except Exception:
                if not noted:
                    raise
        return {
            each: each._rows.joined(self._sim._find(each.field)[1].for_user(own.values()))[::-1]
            for each, own in recordings.items()
        }

    def _for_adjoint(self, field: str | Previous, weights: Any) -> Any:
        """The adjoint has only lists of real numbers."""
        number = self._sim._find(field)[1]
        if number.form is None:
            return weights
        given = converted(weights, number.users_dtype, "a weight")
        shape = self._sim._box(None)[1] + number.form
        try:
            return number.for_engine(np.broadcast_to(given, shape))
        except ValueError:
            raise InputError(f"{field} has the shape {shape}, not {given.shape}") from None

    def _at_source(self, source: Source, by_step: Any) -> Any:
        """The derivatives for its samples, from those for what each of the tape's steps may add."""
        samples, dims = source._rows.joined(source.samples), self._sim._dims
        found, first = np.zeros_like(samples), self._tape.first_step()
        spells = self._tape.spells(self._sim._find(source.field)[0], source.name, source._members)
        ends = [*(step for step, _ in spells[1:]), self._tape.last_step()]
        is_on_tape = not spells
        for (begin, held), end in zip(spells, ends):
            if held is None or bytes(held[2]) != samples.tobytes():
                continue
            if not np.array_equal(np.array(held[1])[:, :dims], source.points.reshape(-1, dims)):
                continue
            is_on_tape, steps = True, np.arange(max(begin, held[0]), min(end, held[0] + len(found)))
            if by_step is not None:
                found[steps - held[0]] += by_step[steps - first].reshape(-1, *found.shape[1:])
        if not is_on_tape:
            raise InputError(f"this source of {source.field} was not there during the tape's steps")
        return source._rows.parted(found).reshape(source.samples.shape)
