"""Refuses a function that one trace cannot stand for, because its calls differ.

The function is called twice. The first call may fill caches and import modules. The second must do
the same operations, change nothing that it can reach, and read no clock.
"""

import dis
import sys
from collections.abc import Callable, Iterable
from types import CodeType, FrameType
from typing import Any

from .._declarations import Face
from .._errors import ModelError, mistake
from .._ir.graph import Line
from .._ir.model import Function
from .recording import NOT_USERS, users_line
from .state import LIBRARIES, State, global_generators
from .values import Value

ADVICE = (
    "but a model is traced only once, for all cells and steps: use n.random() or n.normal() for "
    "noise, n.step() or n.time() for time, and a field or a parameter for anything else that changes"
)
CLOCKS = frozenset(
    "time time_ns perf_counter perf_counter_ns monotonic monotonic_ns process_time localtime gmtime "
    "now utcnow today".split()
)


def is_clock(function: Any) -> bool:
    module = function.__module__ or getattr(function.__self__, "__module__", None)
    return function.__name__ in CLOCKS and module in ("time", "datetime")


def watched(trace: Callable[[], Function]) -> tuple[Function, list[tuple[Line, str]]]:
    """Traces, and also finds the calls that read a clock or the system's random numbers.

    As each of the user's functions returns, the nodes in its variables take those variables' names.
    """
    calls = []

    def watch(frame: FrameType, event: str, argument: Any) -> None:
        if event == "return":
            if not frame.f_code.co_filename.startswith(NOT_USERS):
                for name, value in frame.f_locals.items():
                    if type(value) is Value and not value.node.name:
                        value.node.name = name
        elif event == "c_call" and not frame.f_code.co_filename.startswith(NOT_USERS):
            # Libraries read the clock for their own ends, as logging does.
            is_users = not frame.f_code.co_filename.startswith(LIBRARIES)
            if argument.__name__ == "urandom":
                calls.append((users_line(LIBRARIES), "draws new random numbers"))
            elif is_users and is_clock(argument):
                calls.append((users_line(), f"reads the clock with {argument.__name__}()"))

    if sys.getprofile() is not None:
        return trace(), []
    sys.setprofile(watch)
    try:
        return trace(), calls
    finally:
        sys.setprofile(None)


def refuse_identity(code: CodeType, traced_names: set[str]) -> None:
    """No object can answer for `is`, so `n(0).alive is True` would always be False."""
    if dis.opmap["IS_OP"] not in code.co_code[::2]:
        return
    steps = list(dis.get_instructions(code))
    for left, right, step in zip(steps, steps[1:], steps[2:]):
        is_face = "face" in code.co_names and right.argval in list(Face.__members__)
        is_traced = left.opname == "LOAD_ATTR" and left.argval in traced_names
        if step.opname == "IS_OP" and (is_face or (is_traced and isinstance(right.argval, bool))):
            line = step.positions.lineno if step.positions else code.co_firstlineno
            raise ModelError(f"{code.co_filename}:{line}: `is` cannot look at this value: use ==")


def trace_pure(
    trace: Callable[[], Function], function: Any, packages: Iterable[str]
) -> tuple[Function, State]:
    """`trace` calls `function` once. The state is what that function can reach."""
    first = trace()
    state, generators = State({first.name: function}, packages), global_generators()
    second, calls = watched(trace)
    if calls:
        line, deed = calls[0]
        raise ModelError(f"{line}: {first.name} {deed}, {ADVICE}")
    if name := generators.changed():
        raise mistake(f"{first.name} draws from {name}, {ADVICE}", function)
    if name := state.changed():
        raise mistake(f"{first.name} changes {name} in each call, {ADVICE}", function)
    if first.structure != second.structure:
        pairs = zip(second.nodes, first.structure, second.structure)
        message = f"{first.name} does not give the same in each call, {ADVICE}"
        node = next((node for node, old, new in pairs if old != new), None)
        raise ModelError(f"{node.line}: {message}") if node else mistake(message, function)
    return second, state
