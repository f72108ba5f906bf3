"""Checks a model's class, before any of its functions is called."""

import difflib
import inspect
import linecache
import re
import traceback
from collections.abc import Iterator
from typing import Any

from .._declarations import Stencil
from .._emit.cpp import RESERVED, STRUCTS_OWN
from .._errors import lacking, mistake
from .._model import HOOKS, SETTINGS, STRUCTS, Model
from .._tracing.recording import NOT_USERS
from .._tracing.state import State

FILES_OWN = ("x", "y", "z", "parameters", "VTKHDF")
MOST_STAGES = 64
# A name as near as this, by difflib's ratio, is taken for a misspelling. One letter in five is 0.8.
NEAR = 0.8
# How the names begin that other programs give to these functions.
OTHER_NAMES = {
    "initial": "init|start_?(state|value|cond)",
    "boundary": "bound|bc|ghost",
    "stable_dt": "stable|(max_?|cfl_?)?(dt|time_?step)$",
    "prepare": "prep|set_?up$",
    "medium": "medi[au]|materials?$",
    "converged": "(is_|has_)?converge",
}


def broken_rules(model: Any) -> Iterator[str]:
    def has(name: str) -> bool:
        return hasattr(model, name)

    for name in model._members:
        if name in STRUCTS_OWN and name != "active":
            yield f"a parameter or table cannot be named {name}"
    if not has("Cell"):
        yield "a model needs a class Cell"
    if not isinstance(getattr(model, "stencil", None), Stencil):
        yield "a model needs 'stencil = hg.star(2, 1)', or the like"
    if not has("update"):
        yield "a model needs 'def update(self, n)'"
    stages = getattr(model, "stages", 1)
    if type(stages) is not int or not 1 <= stages <= MOST_STAGES:
        yield f"a model has from 1 to {MOST_STAGES} stages"
    axes = "xyz"[: getattr(getattr(model, "stencil", None), "dims", 3)]
    named = "" if "stretched" in model._members else getattr(model, "stretched", "")
    if not isinstance(named, str) or not set(named) <= {*axes, ",", " "}:
        yield f"stretched names some of the axes {axes}, as in 'stretched = \"{axes[-1]}\"'"
    if has("Output") != has("output"):
        yield "a class Output and 'def output(self, n)' need each other"
    if has("Monitors") != has("monitors"):
        yield "a class Monitors and 'def monitors(self, sim)' need each other"
    if has("converged") and not has("monitors"):
        yield "converged needs a class Monitors and 'def monitors(self, sim)', whose result it judges"
    if has("medium") and not has("Medium"):
        yield "medium needs a class Medium"
    if has("initial_previous") and not getattr(model, "remembers_previous", False):
        yield "initial_previous needs 'remembers_previous = True'"

    fields = [name for struct in model._structs().values() for name in struct._types]
    if len(set(fields)) != len(fields):
        yield "two fields of Cell, Medium and Output have the same name"
    for name in fields:
        if name in (*RESERVED, *FILES_OWN, *model._structs()):
            yield f"a field cannot be named {name}"
    for name in filter(has, ("reads", "Writes", "Local")):
        yield f"leave out {name}: it is worked out for you"
    for name in filter(has, HOOKS):
        if not model._has(name) and name != "active":
            yield f"{name} must be a method, as in 'def {name}(self, ...)'"

    in_layers = [name for layer in model._layers() for name in layer.fields]
    lists = [
        (model._scratch() + in_layers, model.Cell._types),
        (getattr(model, "offsets", {}), fields),
    ]
    for names, among in lists:
        for name in names:
            if name not in among:
                yield lacking(type(model).__name__, "such field as", name, among)


def meant_by(name: str, owner: type, model: Any) -> str | None:
    """The function or setting that an attribute of that class seems to stand for."""
    value = vars(owner)[name]
    if inspect.isclass(value):
        candidates: tuple[str, ...] = STRUCTS
    else:
        candidates = HOOKS if inspect.isfunction(value) else SETTINGS[len(STRUCTS) :]
    # A misspelt function may also have been meant to override an inherited one.
    missing = {each.lower(): each for each in candidates if each not in (*vars(owner), "name")}
    for near in difflib.get_close_matches(name.lower(), missing, 1, NEAR):
        return missing[near]
    if inspect.isfunction(value) and value.__code__.co_argcount == 2:
        for hook, pattern in OTHER_NAMES.items():
            if not hasattr(model, hook) and re.match(pattern, name.lower()):
                return hook
    return None


def is_used(name: str, owner: type, model: Any) -> bool:
    """By the model's own methods, or in a file that defines or runs the model."""
    own = {k: v for base in type(model).__mro__[::-1] for k, v in vars(base).items()}
    methods = {k: v for k, v in own.items() if k != name and inspect.isfunction(v)}
    state = State(methods, model._packages())
    files = {code.co_filename for code in state.codes}
    files |= {frame.f_code.co_filename for frame, _ in traceback.walk_stack(None)}
    lines = [line for f in files if not f.startswith(NOT_USERS) for line in linecache.getlines(f)]
    use = re.compile(rf"(?:self|{owner.__name__})\.{name}\b|\.{name}\(")
    return name in state.names or any(map(use.search, lines))


def misspellings(model: Any) -> Iterator[str]:
    for owner in type(model).__mro__:
        for name in vars(owner) if owner not in (Model, object) else ():
            if name.startswith("_") or name in (*STRUCTS_OWN, *HOOKS, *model._declared()):
                continue
            if (meant := meant_by(name, owner, model)) and not is_used(name, owner, model):
                yield (
                    f"nothing uses {owner.__name__}.{name}: name it {meant} if that is meant, "
                    "and otherwise begin its name with an underscore"
                )


def check_declarations(model: Any) -> None:
    for faults in (misspellings(model), broken_rules(model)):
        for message in faults:
            raise mistake(message, type(model))
