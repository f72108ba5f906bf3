"""Calls a model's functions, and keeps what they compute as graphs."""

import functools
import inspect
import math
from collections.abc import Callable, Iterable
from types import CodeType
from typing import Any

from .._declarations import Fields, require_shape
from .._errors import ModelError, mistake
from .._ir.graph import Field, Node, Read
from .._ir.model import Function, TracedModel
from .._ir.operations import BOOL, FLOAT, Op
from .._numbers import Number
from .._promotion import numpy2_promotion
from .._vectors import flat
from .arguments import Alone, Argument, Ghost, Media, Neighbours, Site, SiteWithMedium, traced_self
from .complex_values import pair_of
from .purity import refuse_identity, trace_pure
from .recording import Recording
from .state import State
from .values import node_of

Results = dict[str, tuple[Node, ...]]

# What each function is given, and the struct that it returns. Without one, it returns a number.
SIGNATURES: dict[str, tuple[type[Argument], str | None]] = {
    "update": (Neighbours, "Cell"),
    "initial": (SiteWithMedium, "Cell"),
    "initial_previous": (SiteWithMedium, "Cell"),
    "medium": (Site, "Medium"),
    "boundary": (Ghost, "Cell"),
    "output": (Neighbours, "Output"),
    "stable_dt": (Alone, None),
    "active": (Media, None),
}


def fields_of(model: Any) -> dict[str, Field]:
    layers = {name: layer for layer in model._layers() for name in layer.fields}
    return {
        name: Field(
            struct, name, number, name in model._scratch(), layers.get(name), struct == "Medium"
        )
        for struct, declared in model._structs().items()
        for name, number in declared._types.items()
    }


def nodes_of(value: Any, number: Number, recording: Recording) -> tuple[Node, ...]:
    """As the engine's list of its numbers."""
    parts = flat(list(map(pair_of, flat(value))) if number.is_complex else value)
    return tuple(node_of(part, number.dtype, recording) for part in parts)


def field_results(result: Fields, recording: Recording, function: Any) -> Results:
    """Of the fields that it was given, in their types."""
    results = {}
    for name, number in result._types.items():
        if name not in vars(result):
            continue
        value = getattr(result, name)
        require_shape(value, number.users_shape, name, function)
        source, held = (value.source if number.users_shape else None) or ((), ())
        if any(now is not then for now, then in zip(flat(source), held)):
            raise mistake(
                f"the list for {name} was changed after the field had taken a copy of it: change "
                f"the field itself, as in cell.{name}[0] = ..., or give it the list last",
                function,
            )
        results[name] = nodes_of(value, number, recording)
    return results


def number_results(result: Any, number: Number, recording: Recording, function: Any) -> Results:
    count = math.prod(number.users_shape)
    if result is None or isinstance(result, Fields) or len(flat(result)) != count:
        one = "a condition" if number.dtype == BOOL else "one number"
        wanted = f"{count} numbers" if number.users_shape else one
        raise mistake(f"the function must return {wanted}", function)
    return {"": nodes_of(result, number, recording)}


def called(function: Callable[..., Any], recording: Recording, *arguments: Any) -> Any:
    try:
        with numpy2_promotion():
            return function(*arguments)
    except IndexError:
        if recording.refused_index is None:
            raise
    raise recording.refused_index


def finished(name: str, results: Results, recording: Recording) -> Function:
    recording.is_open = False
    for changes in recording.changes:
        if changes.unused is not None:
            raise ModelError(
                f"{changes.unused}: this assignment to {', '.join(sorted(changes.names))} is lost, "
                "because it changes a copy that is neither used nor returned: a function can "
                "change only its own cell, as in 'cell = n(0, 0); cell.u += 1; return cell'"
            )
    return Function(name, results)


def is_unchanged(parts: tuple[Node, ...], field: Field) -> bool:
    """Whether the field is given its own value."""
    return all(
        node.op is Op.READ and node.detail == Read(field, i, (0,) * len(node.detail.offset))
        for i, node in zip(field.components, parts)
    )


class Tracer:
    """Traces a model whose declarations have been checked."""

    def __init__(self, model: Any) -> None:
        self._model, self._fields = model, fields_of(model)
        self._packages = model._packages()
        self._pure: set[tuple[CodeType | type, Any]] = set()

        count = getattr(model, "stages", 1)
        self._calls: list[tuple[str, tuple[int, ...]]] = [
            *(("update", (stage,) if count > 1 else ()) for stage in range(count)),
            *((name, ()) for name in SIGNATURES if name != "update" and model._has(name)),
        ]
        functions = [
            self._trace_pure(functools.partial(self._trace, *call), getattr(model, call[0]))
            for call in self._calls
        ]
        others = {function.name: function for function in functions[count:]}
        self.traced = TracedModel(
            model,
            self._fields,
            model._layers(),
            functions[:count],
            others,
            getattr(model, "max_fused_steps", None),
        )
        self._states = {name: self._state_of(name) for name in dict(self._calls)}

    def _trace_pure(self, trace: Callable[[], Function], function: Any) -> Function:
        traced, state = trace_pure(trace, function, self._packages)
        for code in state.codes:
            refuse_identity(code, {*self._fields, *self._model._members})
        return traced

    def _state_of(self, name: str) -> State:
        return State({name: getattr(self._model, name)}, self._packages)

    def require_unchanged(self, names: Iterable[str]) -> None:
        """Refuses to go on if the Python of those functions would now give another trace."""
        for name in names:
            changed = self._states[name].changed() if name in self._states else None
            if changed is None:
                continue
            for call, function in zip(self._calls, self.traced.functions()):
                if call[0] == name and self._trace(*call).structure != function.structure:
                    raise mistake(
                        f"{changed} has changed since {name} was traced, and the compiled model "
                        "still has its old value: make it a parameter or an hg.Table, and change "
                        "that with the simulator's set",
                        getattr(self._model, name),
                    )
            self._states[name] = self._state_of(name)

    def _trace(self, name: str, more: tuple[int, ...]) -> Function:
        (argument, struct), recording = SIGNATURES[name], Recording()
        given = argument(self._model, self._fields, recording)
        function = getattr(traced_self(self._model, recording), name)
        try:
            inspect.signature(function).bind(given, *more)
        except TypeError:
            wanted = "(self, n, stage) in a model with stages" if more else "self and one argument"
            raise mistake(f"{name} must take {wanted}", function) from None
        result = called(function, recording, given, *more)

        if struct is None:
            results = number_results(
                result, Number(BOOL if name == "active" else FLOAT), recording, function
            )
        elif isinstance(result, getattr(self._model, struct)):
            results = field_results(result, recording, function)
        else:
            raise mistake(
                f"{name} must return self.{struct}(...), not {type(result).__name__}", function
            )
        if name == "update":
            results = {k: v for k, v in results.items() if not is_unchanged(v, self._fields[k])}
        return finished(name, results, recording)

    def trace_function(
        self, function: Callable[[Any], Any], number: Number
    ) -> tuple[Function, list[float]]:
        """A function of `n`, to reduce or to assign, and the numbers that it has captured."""
        captured: list[float] = []

        def trace(captures_constants: bool) -> Function:
            recording = Recording(captures_constants)
            result = called(function, recording, Neighbours(self._model, self._fields, recording))
            results = number_results(result, number, recording, function)
            captured.extend(recording.captured or ())
            return finished("the function", results, recording)

        traced = trace(captures_constants=True)
        # Monitors and events give the same function again and again, so it is checked only once.
        key = (getattr(function, "__code__", type(function)), traced.structure)
        if key not in self._pure:
            self._trace_pure(lambda: trace(captures_constants=False), function)
            self._pure.add(key)
        return traced, captured
