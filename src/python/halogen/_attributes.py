"""Moves a model's parameters, derived numbers and tables between Python and the engine."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._model import assign_members
from ._variants import value_in


class Attributes:
    """`memory` is one of the engine's copies of the model, and `models` has one for each member."""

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

    def read_together(self, models: Any, members: range) -> Any:
        """One model that cannot be changed. What differs among them has the member as its first axis."""
        each = [self.read(models.memory(member), is_settable=False) for member in members]
        for name in self.model._members:
            values = [getattr(model, name) for model in each]
            if any(np.asarray(v).tobytes() != np.asarray(values[0]).tobytes() for v in values):
                is_ragged = len({np.shape(value) for value in values}) > 1
                vars(each[0])[name] = tuple(values) if is_ragged else np.array(values)
        return each[0]

    def change(self, models: Any, members: Sequence[int], values: dict[str, Any]) -> None:
        """Each of the values is for all of these members, or has one for each."""
        for place, member in enumerate(members):
            model = self.read(models.memory(member))
            own = {k: value_in(model, k, v, place, len(members)) for k, v in values.items()}
            assign_members(model, own)
            self.write(models.memory(member), model)
