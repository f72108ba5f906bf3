"""A model and its functions as the engine has them."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._compiler import PACKAGE, compiled
from ._declarations import Number
from ._errors import own_exceptions, place_of
from ._process import engine
from ._tracing.cpp import cpp_type
from ._tracing.source import Source, function_source
from ._vectors import Vec

INCLUDE = """#define HALOGEN_TRUST_READS
#include <halogen/core/model/model_checks.hpp>
#include <halogen/simulators/describe.hpp>
"""
EXPORT = 'extern "C" __attribute__((visibility("default")))'
MODEL_ENTRY = """
static_assert(halogen::detail::is_model<struct {name}>);
{export} void halogen_model(halogen::detail::ModelType* type,
        std::vector<halogen::detail::FieldInfo>* derived, std::shared_ptr<void>* sample) {{
    const struct {name} model{{}};
    *type = halogen::detail::model_type(model);
    *derived = {{{derived}}};
    *sample = type->copy(&model);
}}
"""
FUNCTION_ENTRY = """
{export} const halogen::detail::Derived* halogen_function() {{
    return &halogen::detail::function_type<{name}, Function, {value}>();
}}
"""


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

    def prepare(self, memory: Any, geometry: Any, dt: float) -> None:
        model = self.read(memory)
        model.prepare(Grid.of(geometry, dt))
        self.write(memory, model)


class Compiled:
    """Collective, as are its calls."""

    def __init__(self, model: Any, backend: str, communicator: int) -> None:
        self.members, self.source = Members(model), Source(model)
        self.functions: dict[str, Any] = {}
        has_gpu_code = backend != "cpu" and (PACKAGE / "compile_CUDA.txt").exists()
        self.gpus = tuple(sorted(set(engine().gpu_architectures()))) if has_gpu_code else ()

        derived = ", ".join(
            f'halogen::detail::describe_member(model, &{self.source.name}::{name}, "{name}")'
            for name, member in model._members.items()
            if member.role == "derived"
        )
        entry = MODEL_ENTRY.format(export=EXPORT, name=self.source.name, derived=derived)
        prepare = self.members.prepare if hasattr(model, "prepare") else None
        self.loaded = engine().LoadedModel(self.library(entry, type(model), communicator), prepare)
        self.members.offsets = {
            m.name: m.offset for m in self.loaded.parameters() + self.loaded.derived
        }
        self.members.write(self.loaded.sample(), model)

    def library(self, entry: str, culprit: Any, communicator: int) -> str:
        found = []

        def find() -> None:
            found.append(compiled(INCLUDE + self.source.text + entry, self.gpus, place_of(culprit)))

        with own_exceptions():
            engine().compile_in_turn(communicator, self.source.text, find)
        return str(found[0])

    def subject(self, function: Callable[[Any], Any], number: Number, communicator: int) -> Any:
        """A function of `n`, to reduce or to assign."""
        text, constants = function_source(self.members.model, function, number)
        value = cpp_type(number.stored) + (f"[{number.length}]" if number.length else "")
        text = f"\nusing Cell = {self.source.name}::Cell;\n{text}"
        text += FUNCTION_ENTRY.format(export=EXPORT, name=self.source.name, value=value)
        if text not in self.functions:
            self.functions[text] = engine().Function(self.library(text, function, communicator))
        return engine().Subject(-1, self.functions[text], np.array(constants, float).tobytes())
