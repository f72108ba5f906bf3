"""What a tape notes of the assigns and solves between its steps, so as to derive their adjoints."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._adjoint.problem import Rule
from .._adjoint.solves import Equation, solve_function
from .._errors import InputError
from .._ir.graph import Read
from .._ir.model import Function, TracedModel
from .._running.results import Previous


class Settings(NamedTuple):
    """Of a Poisson."""

    boundary: str
    tolerance: float
    max_iterations: int


@dataclass(frozen=True)
class Change:
    function: Function  # It gives the one field that is changed.
    numbers: tuple[float, ...]  # Those that it has captured.
    step: int
    solve: tuple[Equation, Settings] | None = None


@dataclass
class Log:
    tape: Any  # The engine's.
    changes: list[Change] = field(default_factory=list)
    solves: dict[Equation, Function] = field(default_factory=dict)
    # Plain Python may compute a number from the cells or a parameter, and no tape sees how.
    has_ended: bool = False
    has_seen_cells: bool = False  # In this event, or else since the last run.
    has_seen_parameters: bool = False
    from_cells: str = ""  # The first call that may have been given such a number.
    from_parameters: str = ""

    def note_numbers(self, call: str, numbers: Any, function: Any = None) -> None:
        """Those that stand in the function's own code are no cause for doubt, nor are 0 and 1."""
        if self.has_ended or not (self.has_seen_cells or self.has_seen_parameters):
            return
        constants = getattr(getattr(function, "__code__", None), "co_consts", ())
        plain = [0, 1, *(each for each in constants if type(each) in (int, float))]
        with np.errstate(over="ignore"):
            if np.isin(np.asarray(numbers, "f4"), np.asarray(plain, "f4")).all():
                return
        self.from_cells = self.from_cells or call * self.has_seen_cells
        self.from_parameters = self.from_parameters or call * self.has_seen_parameters

    def refuse_doubts(self, has_parameters: bool) -> None:
        if self.from_cells:
            raise InputError(
                f"{self.from_cells} came after a read or a reduction, so its numbers may depend on the "
                "cells in a way that the tape cannot follow: read after it, or in another event"
            )
        if self.from_parameters and has_parameters:
            raise InputError(
                f"{self.from_parameters} came after a call of model(), so its numbers may depend on a "
                "parameter in a way that the tape cannot follow: make that parameter into a medium"
            )

    def add_solve(self, traced: TracedModel, step: int, settings: Settings, *terms: Any) -> None:
        """`terms` are u, f, a, and one b or that of each axis."""
        centre = (0,) * traced.model.stencil.dims

        def read(term: Any) -> Read | None:
            if not isinstance(term, (str, Previous)):
                return None
            found = traced.fields[term if isinstance(term, str) else term.name]
            return Read(found, found.components[0], centre, isinstance(term, Previous))

        u, *given = map(read, terms)
        assert u is not None
        rules = self.tape.poisson_faces(settings.boundary, u.field.name)
        equation = Equation(u.field, tuple(given), tuple(Rule(*rule) for rule in rules))
        if equation not in self.solves:
            self.solves[equation] = solve_function(traced, equation)
        numbers = tuple(0.0 if each else float(term) for each, term in zip(given, terms[1:]))
        self.note_numbers(f"the solve at step {step}", numbers)
        self.changes.append(Change(self.solves[equation], numbers, step, (equation, settings)))
