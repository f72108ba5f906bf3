"""The adjoint's fields and members, and the model that declares them.

For a field F of the model, and its parameter P:

    bar_F, old_F   the derivatives for F, and for its previous level
    share_P        each cell's share of the derivative for P
    source_F       the derivative for what a source adds to F
    before_F, previous_F, after_F   the model's own values, which the tape fills in
"""

from dataclasses import replace
from typing import Any

from .._declarations import Described, Fields, Layer, Stencil
from .._errors import InputError
from .._ir.graph import Field, Node
from .._ir.model import Function, TracedModel, stretched_axes
from .._ir.operations import FLOAT, INT, DType, Op
from .._model import Member, Model
from .._numbers import Number
from .._passes.terms import MOST_FIELDS
from .._rules.declarations import MOST_STAGES
from .problem import Target

CLOCK = {"taped_end": INT, "taped_base_step": INT, "taped_base_time": FLOAT}

Stage = dict[Field, list[Node]]  # What it writes, by component.


def bar_name(target: Target) -> str:
    return f"share_{target}" if isinstance(target, str) else f"bar_{target.name}"


class Layout:
    def __init__(self, traced: TracedModel, stencil: Stencil) -> None:
        self.traced, self.stencil = traced, stencil
        self._fields: dict[str, Field] = {}
        self._offsets: dict[str, Any] = {}

    def field(self, name: str, number: Number, is_scratch: bool = False) -> Field:
        return self._fields.setdefault(name, Field("Cell", name, number, is_scratch))

    def copy(self, prefix: str, of: Field) -> Field:
        """Holds that field's values, where it has some."""
        name = f"{prefix}_{of.name}"
        return self._fields.setdefault(name, Field("Cell", name, of.number, layer=of.layer))

    def derivative(self, prefix: str, of: Field) -> Field:
        name, number = f"{prefix}_{of.name}", Number(of.number.dtype, of.number.length)
        if of.name in getattr(self.traced.model, "offsets", {}):
            self._offsets[name] = self.traced.model.offsets[of.name]
        return self._fields.setdefault(name, Field("Cell", name, number, of.is_scratch, of.layer))

    def bar(self, target: Target) -> Field:
        if isinstance(target, str):
            return self.field(bar_name(target), Number(FLOAT))
        return self.derivative("bar", target)

    def spread(self, dtype: DType, length: int) -> Field:
        """Passes derivatives from a cell to those that it has read."""
        return self.field(f"spread_{dtype}_{length}", Number(dtype, length), is_scratch=True)

    def model(self, stages: list[Stage], kept: list[Field], captured: int = 0) -> TracedModel:
        """Has the fields that the stages use, and those that are `kept`."""
        functions = [
            Function(
                "update", {f.name: tuple(stage[f]) for f in self._fields.values() if f in stage}
            )
            for stage in stages
            if stage
        ]
        used = {*kept, *(field for stage in stages for field in stage)}
        used.update(read.field for function in functions for read in function.reads())
        asked = {node.detail for function in functions for node in function.with_op(Op.HAS)}
        cells = [f for f in self._fields.values() if f in used or f.name in asked]
        media = [f for f in self.traced.fields.values() if f.struct == "Medium" and f in used]
        owner = type(self.traced.model)
        if len(cells) > MOST_FIELDS or len(functions) > MOST_STAGES:
            raise InputError(
                f"the adjoint of {owner.__name__} would have {len(cells)} fields and "
                f"{len(functions)} stages, and the limit is 64 of each: join fields into arrays"
            )
        for field in media:
            if field.name in self._fields:
                raise InputError(f"the adjoint needs the name {field.name}: rename that medium")

        layers = [
            Layer([f.name for f in cells if f.layer is layer], layer.width, *layer.faces)
            for layer in self.traced.layers
            if any(f.layer is layer for f in cells)
        ]
        declared: dict[str, Any] = {
            struct: type(struct, (Fields,), {"_types": {f.name: f.number for f in fields}})
            for struct, fields in (("Cell", cells), ("Medium", media))
            if fields
        }
        declared |= {
            "stencil": self.stencil,
            "stretched": stretched_axes(self.traced.model),
            "Scratch": [f.name for f in cells if f.is_scratch],
            "offsets": {f.name: self._offsets[f.name] for f in cells if f.name in self._offsets},
        }
        declared |= {"stages": len(functions)} if len(functions) > 1 else {}
        kind: Any = type(f"{owner.__name__}Adjoint", (Model,), declared)
        kind._defined_at, kind._members = owner._defined_at, self._members(captured)
        model = kind()
        vars(model).update({k: getattr(self.traced.model, k, 0) for k in kind._members})
        fields = {field.name: field for field in (*cells, *media)}
        # The tape comes between any two steps.
        return TracedModel(model, fields, layers, functions, {}, max_fused_steps=0)

    def _members(self, captured: int) -> dict[str, Member]:
        plain = Described(0, "", {})
        members = {k: replace(v, described=plain) for k, v in self.traced.model._members.items()}
        members |= {k: Member("parameter", Number(dtype), plain) for k, dtype in CLOCK.items()}
        return members | {
            f"taped_number{i}": Member("derived", Number(FLOAT), plain) for i in range(captured)
        }
