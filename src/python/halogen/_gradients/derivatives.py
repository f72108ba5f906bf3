"""Takes the derivatives out of an adjoint that has gone back to its tape's start."""

from collections.abc import Callable, Container
from typing import Any

import numpy as np

from .._adjoint.layout import bar_name
from .._adjoint.problem import Problem, Target, in_order, inputs_of
from .._adjoint.start import Start, follow
from .._ir.graph import Field
from .._running.results import Previous
from .followers import Follower


def name_in_adjoint(name: str | Previous, target: Target) -> str:
    return f"old_{name.name}" if isinstance(name, Previous) else bar_name(target)


class MemberOf:
    """One member of an adjoint. All members share `taken`, so that each field is read once."""

    def __init__(self, adjoint: Follower, member: int, taken: dict[Any, Any]) -> None:
        self.has, self._adjoint, self._member, self._taken = adjoint.has, adjoint, member, taken

    def _own(self, call: Callable[[str], Any], name: str) -> Any:
        if (call, name) not in self._taken:
            self._taken[call, name] = call(name)
        return self._taken[call, name][self._member].copy()

    def sum(self, name: str) -> Any:
        return self._own(self._adjoint.sum, name)

    def read(self, name: str) -> Any:
        return self._own(self._adjoint.read, name)


def derivatives_of(
    starts: list[Start],
    adjoint: Follower,
    problem: Problem,
    asked: dict[Any, Target],
    on_gpu: Container[str],
) -> dict[Any, Any]:
    """`starts` has one for each member, and so then has each result."""
    if adjoint.members() == 0:
        return Derivatives(starts[0], adjoint, problem, asked).all(on_gpu)
    taken: dict[Any, Any] = {}
    each = [
        Derivatives(start, MemberOf(adjoint, member, taken), problem, asked).all(())
        for member, start in enumerate(starts)
    ]
    return {key: np.array([own[key] for own in each]) for key in asked}


class Derivatives:
    def __init__(
        self, start: Start, adjoint: Any, problem: Problem, asked: dict[Any, Target]
    ) -> None:
        self._start, self._adjoint, self._problem, self._asked = start, adjoint, problem, asked
        self._found: dict[Target, Any] = {}

    def all(self, on_gpu: Container[str]) -> dict[Any, Any]:
        """A field in `on_gpu` to which the host adds nothing is a View of a copy there."""
        traced = self._start.traced
        media = {
            each for each in self._problem.carried if isinstance(each, Field) and each.is_fixed
        }
        wanted = media | {v for k, v in self._asked.items() if isinstance(k, str)}
        followed = {
            target
            for function in self._start.makers()
            for inputs in inputs_of(traced, function).values()
            for target in inputs & wanted
        }
        self._found = {target: self._present(target) for target in in_order(traced, followed)}
        for function in self._start.makers():
            is_earlier = function.name == "initial_previous"
            follow(
                self._start,
                function,
                self._earlier if is_earlier else self._made,
                followed,
                self._found,
            )

        def derivative(key: str | Previous, target: Target) -> Any:
            if isinstance(key, Previous):
                return self._read(name_in_adjoint(key, target), target)
            if target in followed:
                return self._found[target]
            is_plain = isinstance(target, Field) and target in self._problem.carried
            if Previous(key) in self._asked:
                return self._read(bar_name(target), target)
            if key in on_gpu and is_plain and not self._is_joined(target):
                return self._adjoint._dense(bar_name(target))
            return self._present(target)

        return {key: derivative(key, target) for key, target in self._asked.items()}

    def _read(self, name: str, target: Target) -> Any:
        adjoint = self._adjoint
        if isinstance(target, str):
            return adjoint.sum(name) if adjoint.has(name) else 0.0
        shape = (*self._start.grid.size[::-1], *target.number.shape)
        return adjoint.read(name) if adjoint.has(name) else np.zeros(shape, target.number.dtype)

    def _present(self, target: Target) -> Any:
        own = self._read(bar_name(target), target)
        return own + self._earlier(target) if self._is_joined(target) else own

    def _earlier(self, field: Any) -> Any:
        return self._read(f"old_{field.name}", field) if field in self._problem.remembered else None

    def _made(self, field: Field) -> Any:
        if field in self._found:
            return self._found[field]
        return self._present(field) if field in self._problem.carried else None

    def _is_joined(self, target: Target) -> bool:
        """Whether its previous level is the field itself, as at step 0 unless it was given its own."""
        start = self._start
        return (
            isinstance(target, Field)
            and target in self._problem.remembered
            and start.step == 0
            and "initial_previous" not in start.traced.others
            and np.array_equal(start.read(target, False), start.read(target, True))
        )
