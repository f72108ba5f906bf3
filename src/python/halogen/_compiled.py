"""A model and its functions as the engine has them."""

import copy
import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._compiler import PACKAGE, compiled
from ._declarations import Number
from ._emit.library import function_library, model_library
from ._emit.source import model_source
from ._errors import mistake, own_exceptions, place_of
from ._model import TRACED, Model, instance_of
from ._process import engine
from ._promotion import numpy2_promotion
from ._rules.constants import check_promotion
from ._rules.declarations import check_declarations
from ._rules.reads import check_reads
from ._rules.values import ValueChecks
from ._tracing.tracer import Tracer
from ._vectors import Vec

WHILE_STEPPING = ("update", "boundary", "stable_dt", "output")


def checked_tracer(model: Any) -> Tracer:
    check_declarations(model)
    check_promotion(model)
    tracer = Tracer(model)
    for function in tracer.traced.functions():
        check_reads(tracer.traced, function)
    return tracer


def source(model: Model | type[Model]) -> str:
    """The model in C++, without `prepare` and the monitors, which stay in Python."""
    return model_source(checked_tracer(instance_of(model)).traced, with_values=True)


@dataclass(frozen=True)
class Grid:
    """The whole grid. In `prepare` it has the time step too."""

    size: Vec
    spacing: Vec
    origin: Vec
    dt: float | None = None

    @property
    def dims(self) -> int:
        return len(self.size)

    @staticmethod
    def of(geometry: Any, dt: float | None = None) -> "Grid":
        size, spacing, origin = (
            Vec(v[: geometry.dims]) for v in (geometry.size, geometry.spacing, geometry.origin)
        )
        return Grid(size, spacing, origin, dt)


class Members:
    """Moves a model's members between Python and the engine's copies."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.offsets: dict[str, int] = {}
        self.tables = [name for name, member in model._members.items() if member.role == "table"]

    def number(self, memory: Any, name: str) -> Any:
        dtype = self.model._members[name].number.dtype
        return np.frombuffer(memory.numbers(), dtype, 1, self.offsets[name])

    def read(self, memory: Any, is_settable: bool = True) -> Any:
        model = copy.copy(self.model)
        for name, member in model._members.items():
            if name in self.tables:
                value = np.frombuffer(memory.table(self.tables.index(name)), member.number.dtype)
                value.flags.writeable &= is_settable
            else:
                value = self.number(memory, name)[0]
            setattr(model, name, member.checked(name, value))
        model._settable = tuple(model._members) * is_settable
        return model

    def write(self, memory: Any, model: Any) -> None:
        for name, member in model._members.items():
            value = member.checked(name, getattr(model, name))
            if name in self.tables:
                memory.set_table(self.tables.index(name), value)
            else:
                self.number(memory, name)[0] = value


class Compiled:
    """Making one is collective, and so is `subject`."""

    def __init__(self, model: Any, backend: str, communicator: int, device: int = -1) -> None:
        self.members, self._tracer = Members(model), checked_tracer(model)
        self.traced = self._tracer.traced
        self.functions: dict[Hashable, tuple[bytes, Any]] = {}  # A digest, and the loaded code.
        has_gpu_code = backend != "cpu" and (PACKAGE / "compile_CUDA.txt").exists()
        self._gpu: int = engine().gpu_architecture(communicator, has_gpu_code, device)

        # The engine holds `prepare`, which must not refer back to this object.
        members, checks = self.members, ValueChecks(self.traced)

        def prepare(memory: Any, geometry: Any, dt: float) -> None:
            present, grid = members.read(memory), Grid.of(geometry, dt)
            if hasattr(present, "prepare"):
                with numpy2_promotion():
                    present.prepare(grid)
            checks.check(present, grid)
            members.write(memory, present)

        self.loaded = engine().LoadedModel(
            self._library(model_library(self.traced), type(model), communicator),
            prepare if hasattr(model, "prepare") or checks.has_any() else None,
        )
        self.members.offsets = {
            m.name: m.offset for m in self.loaded.parameters() + self.loaded.derived
        }
        self.members.write(self.loaded.sample(), model)

    def require_unchanged(self, starts_anew: bool = False) -> None:
        """Refuses to go on if something that the trace made a constant has changed.

        The functions that make the first cells and the media matter only if a run starts anew.
        """
        self._tracer.require_unchanged(TRACED if starts_anew else WHILE_STEPPING)

    def _library(self, text: str, culprit: Any, communicator: int) -> str:
        found = []

        def find() -> None:
            found.append(compiled(text, self._gpu, place_of(culprit)))

        with own_exceptions():
            engine().compile_in_turn(communicator, text, find)
        return str(found[0])

    def subject(self, function: Callable[[Any], Any], number: Number, communicator: int) -> Any:
        """A function of `n`, to reduce or to assign."""
        traced, captured = self._tracer.trace_function(function, number)
        key, numbers = (traced.structure, number, len(captured)), np.array(captured).tobytes()
        digest, loaded = self.functions.get(key, (b"", None))
        if loaded is None:
            check_reads(self.traced, traced)
            text = function_library(self.traced, traced, number, len(captured))
            digest = hashlib.sha256(text.encode()).digest()
        whole = int.from_bytes(hashlib.sha256(digest + numbers).digest()[:8])
        if not engine().is_same_on_all_ranks(communicator, whole):
            raise mistake(
                "this function is not the same on all ranks: an operation or a number in it differs",
                function,
            )
        if loaded is None:
            loaded = engine().Function(self._library(text, function, communicator))
            self.functions[key] = digest, loaded
        return engine().Subject(-1, loaded, numbers)
