"""Checks the constants that a model's class and module computed before Halogen saw them.

Only the source text still tells what such a constant was computed from. Where there is none, as at
an interactive prompt, nothing is checked.
"""

import ast
import functools
import linecache
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .._errors import ModelError
from .._ir.graph import Line
from .._model import HOOKS
from .._promotion import IS_NUMPY_1, numpy2_promotion
from .._tracing.state import State


class Assignment(NamedTuple):
    """A statement `name = expression`, directly in the body of a class or a module."""

    name: str
    expression: ast.expr
    line: Line
    namespace: dict[str, Any]
    owner: type | None  # The class.

    def inputs(self) -> set[str]:
        return {node.id for node in ast.walk(self.expression) if isinstance(node, ast.Name)}


@functools.lru_cache(maxsize=16)
def parsed(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError:  # A notebook's cell may not be plain Python.
        return ast.parse("")


def pairs(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(target, ast.Name):
        yield target.id, value
    elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        for each in zip(target.elts, value.elts):
            yield from pairs(*each)


def assignments_in(
    body: list[ast.stmt], file: str, namespace: dict[str, Any], owner: type | None
) -> Iterator[Assignment]:
    for statement in body:
        if isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value is not None:
            target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
            for name, value in pairs(target, statement.value):
                yield Assignment(name, value, Line(file, value.lineno), namespace, owner)


def assignments_of(model: Any) -> Iterator[Assignment]:
    """Those in each of its classes, after those in that class's module."""
    for owner in reversed(type(model).__mro__):
        if "_defined_at" not in vars(owner):
            continue
        file, line = vars(owner)["_defined_at"]
        namespace = getattr(sys.modules.get(owner.__module__), "__dict__", {})
        module = parsed("".join(linecache.getlines(file)))
        yield from assignments_in(module.body, file, namespace, None)
        for node in ast.walk(module):
            if isinstance(node, ast.ClassDef) and node.lineno == line:
                yield from assignments_in(node.body, file, namespace | vars(owner), owner)


def used_by(model: Any, assignments: list[Assignment]) -> Iterator[Assignment]:
    """Those whose names the model's functions mention, and those that these are computed from."""
    functions = {name: getattr(model, name) for name in HOOKS if hasattr(model, name)}
    names = State(functions, model._packages()).names
    for assignment in reversed(assignments):
        if assignment.name in names:
            names |= assignment.inputs()
            yield assignment


def is_arithmetic(assignment: Assignment) -> bool:
    """Whether it calls only NumPy's types and ufuncs, so that it is safe to compute again."""
    for node in ast.walk(assignment.expression):
        if isinstance(node, ast.Call):
            if not all(
                isinstance(n, (ast.Name, ast.Attribute, ast.Load)) for n in ast.walk(node.func)
            ):
                return False
            called = eval(ast.unparse(node.func), dict(assignment.namespace))
            is_type = isinstance(called, type) and issubclass(called, np.generic)
            has_no_out = (
                isinstance(called, np.ufunc) and len(node.args + node.keywords) == called.nin
            )
            if not (is_type or has_no_out or called is np.array):
                return False
    return True


def check_promotion(model: Any) -> None:
    """Refuses a constant to which NumPy 2 would have given another type."""
    for assignment in used_by(model, list(assignments_of(model))) if IS_NUMPY_1 else ():
        value = assignment.namespace.get(assignment.name)
        if assignment.name in model._declared() or not isinstance(
            value, (np.generic, np.ndarray, list)
        ):
            continue
        text = ast.unparse(assignment.expression)
        try:
            if not is_arithmetic(assignment):
                continue
            with numpy2_promotion(), np.errstate(all="ignore"):
                wanted = np.asarray(eval(text, dict(assignment.namespace))).dtype
            # The name may have been given another value since.
            again = np.asarray(eval(text, dict(assignment.namespace)))
        except Exception:
            continue
        if wanted != again.dtype == np.asarray(value).dtype:
            raise ModelError(
                f"{assignment.line}: NumPy 1 makes {assignment.name} {again.dtype}, but NumPy 2 "
                f"makes it {wanted}: state its type, as in np.{wanted}(...) around the whole of it"
            )


class Dependence(NamedTuple):
    """A constant in a class's body, and a parameter whose default it was computed from."""

    constant: Assignment
    parameter: str

    def check(self, model: Any) -> None:
        name, default = self.constant.name, self.constant.namespace[self.parameter]
        if not np.array_equal(getattr(model, self.parameter), default, equal_nan=True):
            raise ModelError(
                f"{self.constant.line}: {name} was computed from the default of {self.parameter}, "
                f"which has changed since: compute {name} where it is used, or declare it as "
                "hg.Derived and set it in prepare"
            )


def dependences(model: Any) -> Iterator[Dependence]:
    assignments = [
        each
        for each in assignments_of(model)
        if each.owner is not None and each.name not in (*model._declared(), *vars(model))
    ]
    for each in used_by(model, assignments):
        if getattr(type(model), each.name, None) is each.namespace.get(each.name):
            for name in sorted(each.inputs() & model._declared() & vars(each.owner).keys()):
                yield Dependence(each, name)
