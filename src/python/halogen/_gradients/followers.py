"""The simulators that go back through a tape: one for its steps, and one for each kind of change."""

import copy
from collections.abc import Callable, Hashable
from typing import Any

from .._adjoint.derive import assign_adjoint, step_adjoint
from .._adjoint.layout import bar_name
from .._adjoint.problem import Problem
from .._adjoint.solves import Equation, coefficient_name, is_held, solve_adjoint
from .._compiled import Compiled, Loaded
from .._errors import InputError
from .._ir.model import TracedModel
from .._running.cells import Cells
from .._running.solver import Poisson
from .changes import Change, Settings

DERIVATIVES = ("bar_", "old_", "share_")


class Follower(Cells):
    def __init__(self, loaded: Loaded, tape: Any, taped_models: list[Any]) -> None:
        models = loaded.models(tape.models().members(), {})
        for member, taped in enumerate(taped_models):
            model = copy.copy(loaded.traced.model)
            vars(model).update({name: getattr(taped, name) for name in taped._members})
            loaded.attributes.write(models.memory(member), model)
        self._adopt(loaded, tape.follower(loaded.loaded, models))  # type: ignore[arg-type]

    def has(self, name: str) -> bool:
        return name in self._compiled.traced.fields

    def set(self, values: dict[str, Any]) -> None:
        attributes = self._compiled.attributes

        def change(models: Any) -> None:
            for member in self._chosen():
                for name, value in values.items():
                    attributes.number(models.memory(member), name)[0] = value

        self._session.change_model(change)

    def take_step(self) -> None:
        self._session.run(self.step() + 1, None, None, 1, lambda: False, False)


class Followers:
    def __init__(self, sim: Cells, tape: Any, taped_models: list[Any], problem: Problem) -> None:
        self._compiled: Compiled = sim._compiled
        self._session, self._tape, self._models, self._problem = (
            sim._session,
            tape,
            taped_models,
            problem,
        )
        self._made: dict[Hashable, Follower] = {}
        self._solvers: dict[Hashable, Poisson] = {}
        self.adjoint = self._follower(None, lambda: step_adjoint(self._compiled.traced, problem))

    def _follower(self, kind: Hashable, derive: Callable[[], TracedModel]) -> Follower:
        if kind not in self._made:
            compiled, key = self._compiled, (self._problem, kind)
            if key not in compiled.adjoints:
                gpu = compiled.gpu if self._session.is_on_gpu() else 0
                communicator = self._session.communicator()
                compiled.adjoints[key] = Loaded(derive(), gpu, communicator, compiled.is_quiet)
            self._made[kind] = Follower(compiled.adjoints[key], self._tape, self._models)
        return self._made[kind]

    def undoing(self, change: Change) -> tuple[Any, Callable[[], None]]:
        """The session that the tape gives the fields around a change, and what to do then."""
        traced, problem = self._compiled.traced, self._problem
        (name,) = change.function.results
        if traced.fields[name] not in problem.carried:
            return None, lambda: None
        if change.solve is None:
            count = len(change.numbers)
            kind: Hashable = (change.function.structure, count)
            own = self._follower(
                kind, lambda: assign_adjoint(traced, problem, change.function, count)
            )
        else:
            equation = change.solve[0]
            self._check(equation)
            own = self._follower(equation, lambda: solve_adjoint(traced, problem, equation))
        shared = [
            name
            for name in own._compiled.traced.model.Cell._types
            if name.startswith(DERIVATIVES)
            and self.adjoint.has(name)
            and not own._compiled.traced.fields[name].is_scratch
        ]

        def undo() -> None:
            numbers = {f"taped_number{i}": value for i, value in enumerate(change.numbers)}
            own.set(numbers | {"taped_end": change.step + 1 + own.step()})
            for name in shared:
                own.copy(name, self.adjoint, name)
            if change.solve is not None:
                self._solve(own, *change.solve, change.numbers)
            own.take_step()
            for name in shared:
                self.adjoint.copy(name, own, name)

        return own._session, undo

    def _check(self, equation: Equation) -> None:
        if any(term and term.field.struct == "Output" for term in equation.terms[1:]):
            raise InputError(
                "a gradient cannot go through a solve whose a or b is an output: assign it to a field"
            )
        for axis, rule in enumerate(equation.faces[::2]):
            if (rule.kind == "periodic") != self._problem.is_periodic(axis):
                raise InputError(
                    f"a gradient cannot go through a solve unless its {'xyz'[axis]} is periodic "
                    "just where the simulator's is"
                )

    def _solve(
        self, own: Follower, equation: Equation, settings: Settings, numbers: tuple[float, ...]
    ) -> None:
        if (equation, settings) not in self._solvers:
            faces = [
                f"{'xyz'[face // 2]}{'-+'[face % 2]}={'fixed:0' if is_held(rule) else 'mirror'}"
                for face, rule in enumerate(equation.faces[: 2 * own._dims])
                if rule.kind != "periodic"
            ]
            self._solvers[equation, settings] = Poisson(
                boundary=",".join(faces),
                tolerance=settings.tolerance,
                max_iterations=settings.max_iterations,
                remove_mean=True,
            )
        a, *b = (coefficient_name(term) or n for term, n in zip(equation.terms[1:], numbers[1:]))
        self._solvers[equation, settings]._solve(
            own, "multiplier", bar_name(equation.u), a, tuple(b), has_volumes=True
        )

    def close(self) -> None:
        for follower in self._made.values():
            follower.close()
