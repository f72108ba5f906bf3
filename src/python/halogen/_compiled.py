"""A model and its functions as the engine has them."""

import hashlib
import json
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ._attributes import Attributes
from ._checks import by_name
from ._compiler import PACKAGE, Part, compiled
from ._emit.library import cpu_library, function_library, gpu_libraries, model_library
from ._errors import mistake, own_exceptions, place_of
from ._ir.model import Function, TracedModel
from ._model import TRACED, Model, instance_of
from ._numbers import Number
from ._passes.analysis import analysis_of, text_of
from ._passes.pipeline import optimised
from ._process import engine
from ._promotion import numpy2_promotion
from ._rules.constants import check_promotion
from ._rules.declarations import check_declarations
from ._rules.reads import check_reads
from ._rules.values import ValueChecks
from ._tracing.tracer import Tracer
from ._vectors import Vec

WHILE_STEPPING = ("update", "boundary", "stable_dt", "output", "active")


def checked_tracer(model: Any) -> Tracer:
    check_declarations(model)
    check_promotion(model)
    tracer = Tracer(model)
    for function in tracer.traced.functions():
        check_reads(tracer.traced, function)
    return tracer


def explain(model: Model | type[Model]) -> str:
    """What Halogen hoists, shares and skips in the model, and what then bounds its speed."""
    traced = checked_tracer(instance_of(model)).traced
    return text_of(analysis_of(traced, optimised(traced)))


@dataclass(frozen=True)
class Grid:
    """The whole grid. In `prepare` it has the time step too."""

    size: Vec
    spacing: Vec
    origin: Vec
    dt: float | None = None
    _stretched: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)

    def edges(self, axis: str) -> Any:
        """The edges of all cells along "x", "y" or "z"."""
        i = "xyz".index(axis)
        even = self.origin[i] + np.arange(self.size[i] + 1) * self.spacing[i]
        return self._stretched.get(axis, even)

    def centres(self, axis: str) -> Any:
        """The centres of all cells along "x", "y" or "z"."""
        if axis in self._stretched:
            return (self.edges(axis)[:-1] + self.edges(axis)[1:]) / 2
        i = "xyz".index(axis)
        return self.origin[i] + (np.arange(self.size[i]) + 0.5) * self.spacing[i]

    def widths(self, axis: str) -> Any:
        """The widths of all cells along "x", "y" or "z"."""
        if axis in self._stretched:
            return np.diff(self.edges(axis))
        i = "xyz".index(axis)
        return np.full(self.size[i], self.spacing[i])

    @property
    def dims(self) -> int:
        """The number of axes."""
        return len(self.size)

    @staticmethod
    def _of(geometry: Any, dt: float | None = None) -> "Grid":
        size, spacing, origin = (
            Vec(v[: geometry.dims]) for v in (geometry.size, geometry.spacing, geometry.origin)
        )
        return Grid(size, spacing, origin, dt, by_name(geometry.edges))


class Subject(NamedTuple):
    in_engine: Any
    traced: Function
    captured: list[float]


class Loaded:
    """A traced model, compiled and in the engine. Making one is collective."""

    def __init__(
        self, traced: TracedModel, gpu: int, communicator: int, is_quiet: bool, prepare: Any = None
    ) -> None:
        """`prepare` makes the function that the engine calls to prepare the model, or gives None."""
        model = traced.model
        self.traced, self.gpu, self.is_quiet = traced, gpu, is_quiet
        self.attributes = Attributes(model)
        self._optimised = optimised(traced)
        fast, place, name = self._optimised, place_of(type(model)), type(model).__name__
        description = Part(model_library(fast), is_hot=False)

        def cpu_kernels() -> str:
            what = "" if is_quiet else f"{name} for the CPU"
            return compiled([Part(cpu_library(fast))], place, what)[0]

        sources = gpu_libraries(fast) if gpu else [cpu_library(fast)]
        parts = [description, *(Part(source, gpu) for source in sources)]
        self.loaded = engine().LoadedModel(
            self._libraries(parts, description.source, type(model), name, communicator),
            cpu_kernels,
            prepare and prepare(traced, self.attributes),
            json.dumps(analysis_of(traced, fast)),
            [name for name, each in traced.fields.items() if each.number.is_complex],
        )
        self.attributes.offsets = {
            m.name: m.offset for m in self.loaded.parameters() + self.loaded.derived
        }
        self.attributes.write(self.loaded.sample(), model)

    def models(self, members: int, varying: dict[str, Any]) -> Any:
        """The engine's copies for so many members, which differ by those values."""
        models = engine().Models(self.loaded, members)
        if varying:
            self.attributes.change(models, range(members), varying)
        return models

    def _libraries(
        self, parts: list[Part], same: str, culprit: Any, name: str, communicator: int
    ) -> list[str]:
        """`same` must be the same on all ranks, whatever their back ends."""
        found: list[str] = []
        what = "" if self.is_quiet else f"{name} for the {'GPU' if parts[-1].gpu else 'CPU'}"
        with own_exceptions():
            engine().compile_in_turn(
                communicator, same, lambda: found.extend(compiled(parts, place_of(culprit), what))
            )
        return found


def preparing(
    traced: TracedModel, attributes: Attributes
) -> Callable[[Any, Any, float], None] | None:
    """The engine holds the result, which therefore does not refer to what holds the engine's model."""
    checks = ValueChecks(traced)

    def prepare(memory: Any, geometry: Any, dt: float) -> None:
        present, grid = attributes.read(memory), Grid._of(geometry, dt)
        if hasattr(present, "prepare"):
            with numpy2_promotion():
                present.prepare(grid)
        checks.check(present, grid)
        attributes.write(memory, present)

    return prepare if hasattr(traced.model, "prepare") or checks.has_any() else None


class Compiled(Loaded):
    """A user's model. `subject` is collective too."""

    def __init__(
        self, model: Any, backend: str, communicator: int, device: int = -1, is_quiet: bool = False
    ) -> None:
        self._tracer = checked_tracer(model)
        self.functions: dict[Hashable, tuple[bytes, Any]] = {}  # A digest, and the loaded code.
        self.adjoints: dict[Hashable, Loaded] = {}
        has_gpu_code = backend != "cpu" and (PACKAGE / "compile_CUDA.txt").exists()
        gpu = engine().gpu_architecture(communicator, has_gpu_code, device)
        super().__init__(self._tracer.traced, gpu, communicator, is_quiet, preparing)

    def require_unchanged(self, starts_anew: bool = False) -> None:
        """Refuses to go on if something that the trace made a constant has changed.

        The functions that make the first cells and the media matter only if a run starts anew.
        """
        self._tracer.require_unchanged(TRACED if starts_anew else WHILE_STEPPING)

    def subject(self, function: Callable[[Any], Any], number: Number, session: Any) -> Subject:
        """A function of `n`, to reduce or to assign in that session."""
        traced, captured = self._tracer.trace_function(function, number)
        communicator, gpu = session.communicator(), self.gpu if session.is_on_gpu() else 0
        key, numbers = (traced.structure, number, len(captured), gpu), np.array(captured).tobytes()

        def text_for(backend: str) -> str:
            return function_library(self._optimised, traced, number, len(captured), backend)

        digest, loaded = self.functions.get(key, (b"", None))
        if loaded is None:
            check_reads(self.traced, traced)
            digest = hashlib.sha256(text_for("cpu").encode()).digest()
        whole = int.from_bytes(hashlib.sha256(digest + numbers).digest()[:8])
        if not engine().is_same_on_all_ranks(communicator, whole):
            raise mistake(
                "this function is not the same on all ranks: an operation or a number in it differs",
                function,
            )
        if loaded is None:
            part = Part(text_for("cuda" if gpu else "cpu"), gpu)
            name = f"the function at {place_of(function)}"
            (path,) = self._libraries([part], digest.hex(), function, name, communicator)
            loaded = engine().Function(path)
            self.functions[key] = digest, loaded
        return Subject(engine().Subject(-1, loaded, numbers), traced, captured)
