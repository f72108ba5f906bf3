"""Checks the values of a model's members, whenever they or the grid have changed."""

import inspect
from typing import Any

import numpy as np

from .._errors import ModelError, mistake
from .._ir.evaluate import evaluate
from .._ir.graph import Node, needed_by
from .._ir.model import TracedModel
from .._ir.operations import Op
from .._model import Construction, parts_of
from .._tracing.state import State
from .constants import dependences


def check_fit(narrowing: Node, model: Any, grid: Any) -> None:
    """As NumPy does, refuses a Python int that the integer type beside it cannot hold."""

    def given(node: Node) -> Any:
        if node.op in (Op.SIZE, Op.SPACING):
            return getattr(grid.size if node.op is Op.SIZE else grid.spacing, node.detail)
        value = getattr(model, node.detail)
        return len(value) if node.op is Op.TABLE_SIZE else value

    (value,), limits = evaluate(narrowing.operands, given), np.iinfo(narrowing.dtype)
    if not limits.min <= int(value) <= limits.max:
        nodes = needed_by([narrowing])
        names = {node.detail for node in nodes if node.op in (Op.MEMBER, Op.TABLE_SIZE)}
        raise ModelError(
            f"{narrowing.line}: the number {value}, from {', '.join(sorted(names)) or 'the grid'}, "
            f"does not fit {narrowing.dtype}: give the other value a wider type, as with .astype(int)"
        )


def rebuilt(model: Any, construction: Construction, changed: dict[str, Any]) -> Any:
    """A model as its __init__ would have made it with those parameters."""
    fresh = object.__new__(type(model))
    vars(fresh).update(changed, _pinned=changed)
    for name in model._complex:
        if changed.keys() & parts_of(name):
            parts = {part: changed.get(part, getattr(model, part)) for part in parts_of(name)}
            vars(fresh).update(parts, _pinned=vars(fresh)["_pinned"] | parts)
            changed = {k: v for k, v in changed.items() if k not in parts}
            changed[name] = getattr(fresh, name)
    call = inspect.signature(fresh.__init__).bind(*construction.arguments, **construction.keywords)
    for name, parameter in call.signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            unnamed = {k: v for k, v in changed.items() if k not in call.signature.parameters}
            call.arguments[name] = call.arguments.get(name, {}) | unnamed
        elif name in changed:
            call.arguments[name] = changed[name]
    fresh.__init__(*call.args, **call.kwargs)
    del vars(fresh)["_pinned"]
    return fresh


class ValueChecks:
    def __init__(self, traced: TracedModel) -> None:
        model = traced.model
        self._dependences = list(dependences(model))
        self._narrowings = [node for each in traced.functions() for node in each.with_op(Op.NARROW)]
        self._construction: Construction | None = vars(model).get("_construction")
        self._seen_by_init: list[str] = []
        if self._construction is not None:
            state = State({"__init__": model.__init__}, model._packages())
            names = state.names.union(*(code.co_varnames for code in state.codes))
            names |= {part for name in names & {*model._complex} for part in parts_of(name)}
            self._seen_by_init = [
                k for k, v in model._members.items() if k in names and v.role != "derived"
            ]

    def has_any(self) -> bool:
        return bool(self._narrowings or self._dependences or self._seen_by_init)

    def check(self, model: Any, grid: Any) -> None:
        """`model` has been prepared."""
        for narrowing in self._narrowings:
            check_fit(narrowing, model, grid)
        for dependence in self._dependences:
            dependence.check(model)
        if self._construction is not None:
            self._check_derived(model, self._construction)

    def _check_derived(self, model: Any, construction: Construction) -> None:
        """Refuses a value that is still as __init__ made it, if __init__ would now make another."""
        absent, packages = object(), model._packages()

        def differs(name: str, other: Any) -> bool:
            first = construction.attributes.get(name, getattr(type(model), name, absent))
            values = [first, getattr(other, name, absent)]
            if name in model._members:
                old, new = (model._members[name].checked(name, value) for value in values)
                return np.asarray(old).tobytes() != np.asarray(new).tobytes()
            old, new = (State({name: [v]}, packages, every_attribute=True) for v in values)
            return bool(old.contents() != new.contents())

        changed = {k: getattr(model, k) for k in self._seen_by_init if differs(k, model)}
        if not changed:
            return
        fresh = rebuilt(model, construction, changed)
        for name in sorted((vars(fresh).keys() | construction.attributes) - {"_construction"}):
            if differs(name, fresh) and not differs(name, model):
                raise mistake(
                    f"__init__ derives {name} from {' or '.join(changed)}, which has changed since: "
                    f"compute {name} where it is used, or declare it as hg.Derived or hg.Table and "
                    "set it in prepare",
                    inspect.unwrap(type(model).__init__),
                )
