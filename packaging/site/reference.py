"""The reference page of the Python package, from its docstrings."""

import enum
import inspect
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import halogen as hg
from halogen._compiled import Grid
from halogen._gradients.tape import Tape
from halogen._running.events import EventHandle
from halogen._running.results import SavedState, Source, Traces, View

# What calls return, and users do not make themselves.
RESULTS = [EventHandle, Grid, SavedState, Source, Tape, Traces, View]
# These stand for types, whose own docstrings are not Halogen's.
ALIASES = {
    "Array": "`hg.Array[np.float32, 9]` declares a field of nine numbers, and `hg.Array[np.float32, 3, 3]` a matrix.",
    "Derived": "`hg.Derived[float]` declares a value that the model's `prepare` sets.",
    "Half": "The type of a field that is stored in 16 bits, and computed in `float32`.",
}


def text_of(name: str, item: Any) -> str:
    text = inspect.cleandoc(item.__doc__ or "")
    if not text:
        raise SystemExit(f"{name} needs a docstring")
    return text


def call_of(name: str, item: Any) -> str:
    """How to call it, without the types."""
    if not callable(item) or (inspect.isclass(item) and "__init__" not in vars(item)):
        return ""
    found = inspect.signature(item)
    bare = [p.replace(annotation=p.empty) for p in found.parameters.values() if p.name != "self"]
    return f"```python\n{name}{inspect.Signature(bare)}\n```"


def methods_of(kind: type) -> Iterator[str]:
    for name, member in inspect.getmembers(kind):
        function = member.fget if isinstance(member, property) else member
        is_own = inspect.isfunction(function) and function.__module__.startswith("halogen")
        if is_own and not name.startswith("_"):
            title = f"{kind.__name__}.{name}"
            yield from (f"### {title}", call_of(name, member), text_of(title, member))


def section(name: str, item: Any) -> Iterator[str]:
    yield f"## hg.{name}"
    if name in ALIASES:
        yield ALIASES[name]
        return
    yield from (call_of(f"hg.{name}", item), text_of(name, item))
    if isinstance(item, ModuleType | enum.EnumType):
        names = item.__all__ if isinstance(item, ModuleType) else item.__members__
        yield f"It has {', '.join(f'`{each}`' for each in names)}."
    elif inspect.isclass(item):
        yield from methods_of(item)


def page() -> str:
    parts = ["# Python reference", "[Halogen from Python](python.md) shows how these go together."]
    for name in sorted(hg.__all__, key=str.lower):
        parts += section(name, getattr(hg, name))
    for kind in RESULTS:
        parts += [f"## {kind.__name__}", text_of(kind.__name__, kind), *methods_of(kind)]
    return "\n\n".join(filter(None, parts)) + "\n"
