"""Writes a traced function's statements in C++."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .arguments import ARGUMENTS
from .cpp import ATOM, PRODUCT, RESERVED, SUM, cpp_type
from .values import Graph, Value

LONGEST_INLINE = 56
NOT_USERS = ("halogen.", "numpy.", "abc")


def call_and_name(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls it, and gives values the names of the variables that hold them when a function returns."""

    def watch(frame: Any, event: str, result: Any) -> None:
        if event == "return" and not frame.f_globals.get("__name__", "").startswith(NOT_USERS):
            for name, value in frame.f_locals.items():
                if isinstance(value, Value) and not value.name:
                    value.name = name

    before = sys.getprofile()
    if before is None:
        sys.setprofile(watch)
    try:
        return function(*arguments)
    finally:
        if before is None:
            sys.setprofile(None)


def needed_by(graph: Graph, results: Iterable[Value]) -> tuple[list[Value], Counter[int]]:
    """In their order, and how often each is used, by its id."""
    uses = Counter(map(id, results))
    for value in reversed(graph.values.values()):
        if uses[id(value)]:
            uses.update(map(id, value.operands))
    return [value for value in graph.values.values() if uses[id(value)]], uses


def statements(
    graph: Graph, results: Sequence[Value], taken: Iterable[str]
) -> tuple[list[str], list[str]]:
    """Those that the results need, and an expression for each result."""
    values, uses = needed_by(graph, results)
    names = {*RESERVED, *taken, *ARGUMENTS, "constants"}
    written: dict[int, tuple[str, int]] = {}
    lines: list[str] = []
    for value in values:
        operands = []
        for i, (text, binding) in enumerate(written[id(operand)] for operand in value.operands):
            is_bare = value.binding == ATOM or binding < value.binding
            is_left = i == 0 and binding == value.binding and binding in (PRODUCT, SUM)
            operands.append(text if is_bare or is_left or binding == ATOM else f"({text})")
        text = value.text.format(*operands)
        is_shared = uses[id(value)] > 1 or value.stands_alone or value.name
        if value.is_constant or not (is_shared or len(text) > LONGEST_INLINE):
            written[id(value)] = text, value.binding
            continue
        # A capital may be a macro's.
        name = stem = (
            value.name if re.fullmatch(r"[a-z][a-z0-9_]*", value.name) else f"t{len(lines)}"
        )
        while name in names:
            name = f"{stem}_{len(lines)}" if name == stem else f"{name}x"
        names.add(name)
        lines.append(f"const {cpp_type(value.dtype)} {name} = {text};")
        written[id(value)] = name, ATOM
    return lines, [written[id(result)][0] for result in results]
