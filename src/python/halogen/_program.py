"""A whole program for a model, with every flag."""

import os
import sys
import types
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from . import _checks as checks
from ._compiled import Compiled
from ._declarations import names_in
from ._errors import InputError, mistake, own_exceptions
from ._model import Model, instance_of, parameters_of
from ._notebook import kernel
from ._numbers import converted
from ._process import THREAD_LEVELS, engine, handle_of, program_name
from ._process import start as start_mpi
from ._running.simulator import Simulator
from ._running.takeover import take_over
from ._variants import first_variant
from ._vectors import Vec

T = TypeVar("T", bool, int, float, str)
Extra = Callable[[Simulator], object] | None
ANSWERS = {"help", "version", "plan", "verify"}  # Flags that do something else than run.
SWITCHES = {"no_guard", "ignore_coordinates", "verify", "quiet"}
LEAST = {"init_record": -(2**63), "forcing_every": 1, "keep": 1, "plan": 1}  # Otherwise 0.


class Flag(Generic[T]):
    """A flag of the program's own. `value` is its default, and then what was given."""

    def __init__(self, name: str, help: str, default: T) -> None:
        self._name = name.replace("-", "_")
        self._variable = engine().FlagVariable(name, help, default)

    @property
    def value(self) -> T:
        """The default, until `run` has read the command line."""
        return self._variable.value  # type: ignore[no-any-return]


class RunOptions:
    """The engine's RunOptions, whose vectors have as many numbers as the grid has axes."""

    _options: Any
    _dims: int

    def __init__(self, options: Any, dims: int) -> None:
        vars(self).update(_options=options, _dims=dims)

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._options, name)
        if name == "spacing" and value[1:] == (0, 0):
            return Vec(value[:1] * self._dims)
        if name == "edges":
            return types.MappingProxyType(checks.by_name(value))
        if name == "probes":
            return tuple(Vec(point[: self._dims]) for point in value)
        return Vec(value[: self._dims]) if isinstance(value, tuple) else value

    def __setattr__(self, name: str, value: Any) -> None:
        put: dict[str, Callable[[], Any]] = {
            "size": lambda: checks.counts(name, value, self._dims),
            "spacing": lambda: checks.spacing_of(value, self._dims),
            "origin": lambda: checks.by_axis(name, value, self._dims, True),
            "edges": lambda: checks.edges_of(value),
            "probes": lambda: checks.points_of(value, self._dims),
            "probe_fields": lambda: names_in(value),
            "boundary": lambda: ",".join(np.ravel(value)),
            "output": lambda: os.fsencode("none" if value is None else value),
        }
        if value is not None and (name == "steps" or name.endswith("_every")):
            value = checks.whole(name, value)
        try:
            setattr(self._options, name, put[name]() if name in put else value)
        except TypeError:
            raise InputError(f"{name} is {value!r}, which has the wrong type or range") from None


def typed_value(name: str, value: Any, dims: int) -> Any:
    """A keyword's value, as the method of that name in the engine's Request takes it."""
    if name in SWITCHES:
        return bool(value)
    if name in ("init", "forcing"):
        pairs = value.items() if isinstance(value, dict) else (v.partition("=")[::2] for v in value)
        return [(field, os.fsencode(file)) for field, file in pairs]
    if name in ("init_box", "snapshot_box"):
        low, high = checks.corners(value, dims) or ([], [])
        return low, high + [1] * (3 - dims)
    if name in ("snapshot_stride", "ranks"):
        return checks.counts(name, value, dims, name != "ranks") + [1] * (3 - dims)
    if name == "probe":
        return checks.points_of([value] if np.shape(value) == (dims,) else value, dims)
    if name == "snapshot_fields":
        return names_in(value)
    if name == "forcing_dt":
        if not value > 0:
            raise InputError(f"forcing_dt is {value!r}, but must be positive")
        return value
    if (number := checks.whole(name, value)) < LEAST.get(name, 0):
        raise InputError(f"{name} is {value!r}, but must be at least {LEAST.get(name, 0)}")
    return number


def request_with(defaults: dict[str, Any], models: Any, dims: int) -> Any:
    """The engine's Request, with the keywords of `run` that name Halogen's flags."""
    request, texts = engine().Request(models), {}
    for name, value in defaults.items():
        if hasattr(engine().RunOptions, name):
            setattr(RunOptions(request.options, dims), name, value)
        elif value is None:
            continue
        elif isinstance(value, (str, os.PathLike)):
            texts[name.replace("_", "-")] = [os.fsencode(value)]
        elif callable(setter := getattr(request, name, None)):
            setter(typed_value(name, value, dims))
        else:  # The engine keeps these as text, as it does image_range and init_missing.
            joined = (":" if name == "image_range" else ",").join(map(str, np.ravel(value)))
            texts[name.replace("_", "-")] = [joined.encode()]
    request.read_texts(texts)
    return request


class Hooks:
    """Passes the engine's calls on to the model and the program."""

    def __init__(self, compiled: Compiled, configure: Callable[[Any, Any], object] | None) -> None:
        self.compiled, self.configuring = compiled, configure
        self.model = compiled.attributes.model
        self.types = self.model.Monitors._types if hasattr(self.model, "Monitors") else {}

    def made(self, session: Any, models: Any) -> None:
        self.compiled.require_unchanged(starts_anew=True)
        given = self.compiled.attributes.read_together(models, range(models.members() or 1))
        at_default = [
            name
            for name in parameters_of(given)
            if np.all(getattr(given, name) == getattr(type(self.model), name))
        ]
        session.note_settings(models, at_default)
        self.sim = Simulator.__new__(Simulator)
        self.sim._adopt(self.compiled, session)
        self.sim._depth = 1  # As inside an event: the program cannot close or run it.

    def configure(self, memory: Any, options: Any) -> Any:
        assert self.configuring is not None
        model = self.compiled.attributes.read(memory)
        self.configuring(model, RunOptions(options, model.stencil.dims))
        self.compiled.attributes.write(memory, model)
        return options

    def measure(self) -> bytes:
        self.measured = self.sim.model().monitors(self.sim)
        if not isinstance(self.measured, self.model.Monitors):
            raise mistake("monitors must return self.Monitors(...)", self.model.monitors)
        columns = [
            converted(v, t.users_dtype, k).tobytes()
            for (k, t), v in zip(self.types.items(), self.measured)
        ]
        return b"".join(column + bytes(-len(column) % 8) for column in columns)

    def converged(self) -> bool:
        return bool(self.sim.model().converged(self.measured))

    def extra(self, function: Extra) -> Callable[[], None] | None:
        def call() -> None:
            assert function is not None
            function(self.sim)
            self.compiled.require_unchanged(starts_anew=self.sim.step() == 0)
            self.sim._wait_for_views()

        return None if function is None else call


def run(
    model: Model | type[Model],
    *,
    flags: Sequence[Flag[Any]] = (),
    configure: Callable[[Any, Any], object] | None = None,
    start: Extra = None,
    events: Extra = None,
    sources: Extra = None,
    argv: Sequence[str] | None = None,
    **defaults: Any,
) -> None:
    """Runs a model as a whole program, with all of Halogen's flags.

    Other keywords set the defaults of flags and parameters, as in `size=(256, 256), steps=1000`.
    The command line, or `argv`, wins over them. It returns if the run is done, and otherwise
    raises SystemExit with the program's status.
    """
    if argv is None:
        argv = sys.argv[1:] if kernel() is None else []
    own: Any = instance_of(model)
    Model.__init__(own, **{k: defaults.pop(k) for k in list(defaults) if k in own._declared()})
    for flag in flags:
        if (value := defaults.pop(flag._name, None)) is not None:
            kind = type(flag.value)
            flag._variable.value = checks.whole(flag._name, value) if kind is int else kind(value)
    defaults = {name.removeprefix("halogen_"): value for name, value in defaults.items()}

    own, varying = first_variant(own, checks.whole("members", defaults.get("members", 0), 32))

    words, dims = [os.fsencode(word) for word in (program_name(), *argv)], own.stencil.dims
    values = {name: getattr(own, name) for name in parameters_of(own)}
    values |= {flag._name: flag.value for flag in flags}
    switches = {name: isinstance(value, (bool, np.bool_)) for name, value in values.items()}
    given = engine().peek_flags(words, switches, dims)

    def early(name: str) -> str:
        typed = given.get(name.replace("_", "-"))
        return (os.fsdecode(typed) if typed else str(defaults.get(name, ""))).lower()

    start_mpi(early("mpi_threads") if early("mpi_threads") in THREAD_LEVELS else "multiple")
    device = int(early("device")) if early("device").isdecimal() else -1
    job = Hooks(
        Compiled(own, early("backend"), handle_of(None), device, is_quiet="quiet" in given),
        configure,
    )
    with own_exceptions():
        models = job.compiled.models(defaults["members"] if varying else 0, varying)
        request = request_with(defaults, models, dims)
    if job.types.keys() & {"step", "time"}:
        raise mistake("a monitor cannot be named step or time", type(job.model))
    functions = {
        "made": job.made,
        "configure": job.configure if configure else None,
        "start": job.extra(start),
        "events": job.extra(events),
        "sources": job.extra(sources),
        "measure": job.measure if job.types else None,
        "converged": job.converged if job.types and hasattr(job.model, "converged") else None,
    }
    take_over(os.path.realpath(given.get("output") or os.fsencode(request.options.output)))
    sys.stdout.flush()
    status = engine().run(
        job.compiled.loaded,
        words,
        request,
        [flag._variable for flag in flags],
        [(name, kind.dtype.name, kind.length) for name, kind in job.types.items()],
        functions,
    )
    if status != 0 or given.keys() & ANSWERS:
        raise SystemExit(status)
