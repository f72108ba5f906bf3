"""A whole program for a model, with every flag."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from . import _checks as checks
from ._compiled import Compiled
from ._declarations import names_in
from ._errors import mistake, own_exceptions
from ._model import Model, assign_members, converted, instance_of
from ._process import THREAD_LEVELS, engine, program_name
from ._process import start as start_mpi
from ._simulator import Simulator
from ._vectors import Vec

T = TypeVar("T", bool, int, float, str)
Extra = Callable[[Simulator], object] | None
ANSWERS = ("-h", "--help", "--version", "--plan", "--verify")


class Flag(Generic[T]):
    """A flag of the program's own. `value` is its default, and then what was given."""

    def __init__(self, name: str, help: str, default: T) -> None:
        self._variable = engine().FlagVariable(name, help, default)

    @property
    def value(self) -> T:
        return self._variable.value  # type: ignore[no-any-return]


class RunOptions:
    """The engine's, with as many numbers as the grid has axes."""

    _options: Any
    _dims: int

    def __init__(self, options: Any, dims: int) -> None:
        vars(self).update(_options=options, _dims=dims)

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._options, name)
        if name == "spacing" and value[1:] == (0, 0):
            return Vec(value[:1] * self._dims)
        if name == "probes":
            return tuple(Vec(point[: self._dims]) for point in value)
        return Vec(value[: self._dims]) if isinstance(value, tuple) else value

    def __setattr__(self, name: str, value: Any) -> None:
        put: dict[str, Callable[[], Any]] = {
            "size": lambda: checks.counts(name, value, self._dims),
            "spacing": lambda: checks.spacing_of(value, self._dims),
            "origin": lambda: checks.by_axis(name, value, self._dims, True),
            "probes": lambda: checks.points_of(value, self._dims),
            "probe_fields": lambda: names_in(value),
            "output": lambda: os.fsencode("none" if value is None else value),
        }
        if value is not None and (name == "steps" or name.endswith("_every")):
            value = checks.whole(name, value)
        setattr(self._options, name, put[name]() if name in put else value)


def flag_texts(name: str, value: Any, dims: int) -> list[str]:
    """As they would be typed."""
    if isinstance(value, dict):
        return [f"{key}={each}" for key, each in value.items()]
    if name.endswith("_box") and not isinstance(value, str):
        return [",".join(f"{low}:{high}" for low, high in zip(*checks.corners(value, dims) or ()))]
    if name == "image_range" and not isinstance(value, str):
        return [":".join(map(str, value))]
    if name in ("probe", "init", "forcing") and not isinstance(value, str):
        return [
            ",".join(map(str, np.ravel(each)))
            for each in ([value] if isinstance(value[0], (int, float, np.number)) else value)
        ]
    return [",".join(map(str, np.ravel(value)))]


def last_given(arguments: Sequence[str], flag: str) -> str:
    words = [part for word in arguments for part in word.split("=", 1)]
    return next((b.lower() for a, b in reversed(list(zip(words, words[1:]))) if a == flag), "")


class Job:
    """Passes the engine's calls on to the model and the program."""

    def __init__(self, compiled: Compiled, configure: Callable[[Any, Any], object] | None) -> None:
        self.compiled, self.configuring = compiled, configure
        self.model = compiled.members.model
        self.types = self.model.Monitors._types if hasattr(self.model, "Monitors") else {}

    def made(self, session: Any) -> None:
        self.sim = Simulator.__new__(Simulator)
        self.sim._adopt(self.compiled, session)
        self.sim._depth = 1  # The job runs it.

    def configure(self, memory: Any, options: Any) -> Any:
        assert self.configuring is not None
        model = self.compiled.members.read(memory)
        self.configuring(model, RunOptions(options, model.stencil.dims))
        self.compiled.members.write(memory, model)
        return options

    def measure(self) -> bytes:
        self.measured = self.sim.model().monitors(self.sim)
        if not isinstance(self.measured, self.model.Monitors):
            raise mistake("monitors must return self.Monitors(...)", self.model.monitors)
        columns = [
            converted(v, t.dtype, k).tobytes()
            for (k, t), v in zip(self.types.items(), self.measured)
        ]
        return b"".join(column + bytes(-len(column) % 8) for column in columns)

    def converged(self) -> bool:
        return bool(self.sim.model().converged(self.measured))

    def extra(self, function: Extra) -> Callable[[], None] | None:
        def call() -> None:
            assert function is not None
            function(self.sim)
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
    """Reads the command line, over `defaults`, which are named as the flags are.

    It returns if the run is done, and otherwise raises SystemExit with the program's status.
    """
    if argv is None:
        argv = [] if "ipykernel" in sys.modules else sys.argv[1:]
    own: Any = instance_of(model)
    assign_members(own, {k: defaults.pop(k) for k in list(defaults) if k in own._members})
    for name, member in own._members.items():
        if member.role == "parameter" and engine().is_reserved_flag(name):
            raise mistake(
                f"the parameter {name} is named like a built-in flag: rename it", type(own)
            )
    threads = last_given(argv, "--mpi-threads") or defaults.get("mpi_threads")
    world = start_mpi(threads if threads in THREAD_LEVELS else "multiple").world()

    job = Job(
        Compiled(own, last_given(argv, "--backend") or defaults.get("backend", ""), world),
        configure,
    )
    dims, presets = own.stencil.dims, {}
    options = RunOptions(engine().RunOptions(), dims)
    with own_exceptions():
        for name, value in defaults.items():
            if hasattr(engine().RunOptions, name):
                setattr(options, name, value)
            elif value is not None:
                presets[name] = [os.fsencode(text) for text in flag_texts(name, value, dims)]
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
    sys.stdout.flush()
    status = engine().run(
        job.compiled.loaded,
        [os.fsencode(word) for word in (program_name(), *argv)],
        presets,
        options._options,
        [flag._variable for flag in flags],
        [(name, kind.dtype.name, kind.length) for name, kind in job.types.items()],
        functions,
    )
    if status != 0 or any(word.partition("=")[0] in ANSWERS for word in argv):
        raise SystemExit(status)
