"""The Poisson solver."""

from typing import Any, NamedTuple

from .._checks import whole
from .._errors import InputError
from .._gradients.changes import Settings
from .._process import engine
from .._vectors import is_list
from .cells import Cells, Field
from .results import Previous

Term = Field | float


class PoissonResult(NamedTuple):
    iterations: int
    residual: float


class Poisson:
    """Solves a u - div(b grad u) = f on a simulator's fields. It keeps its set-up.

    `tolerance` bounds the error of u, relative to the change that a solve makes. With `remove_mean`,
    a closed or periodic region loses the mean of its f, which is otherwise refused."""

    def __init__(
        self,
        *,
        boundary: str = "",
        tolerance: float = 1e-8,
        max_iterations: int = 1000,
        remove_mean: bool = False,
    ) -> None:
        self._settings = Settings(boundary, tolerance, max_iterations)
        self._solver = engine().Poisson(
            boundary, tolerance, whole("max_iterations", max_iterations, 32), remove_mean
        )

    def solve(
        self, sim: Cells, u: Field, f: Term, a: Term = 0, b: Term | tuple[Term, ...] = 1
    ) -> PoissonResult:
        """`b` may be a tuple with one for each axis, x first."""
        return self._solve(sim, u, f, a, b if isinstance(b, tuple) and is_list(b) else (b,))

    def _solve(
        self, sim: Cells, u: Field, f: Term, a: Term, b: tuple[Any, ...], has_volumes: bool = False
    ) -> PoissonResult:
        if any(map(is_list, (f, a, *b))):
            raise InputError(
                "f, a and b are numbers or the names of fields, and b may be a tuple of those for "
                "the axes: write an array to a field"
            )

        def term(given: Term) -> tuple[int, float]:
            is_field = isinstance(given, (str, Previous))
            return (sim._find(given)[0], 0) if is_field else (-1, float(given))  # type: ignore[arg-type]

        terms = sim._find(u)[0], term(f), term(a), list(map(term, b)), has_volumes
        with sim._use() as session:
            log = sim._log()
            *result, is_logged = self._solver.solve(session, log and log.tape, *terms)
            if log is not None and is_logged:
                log.add_solve(sim._compiled.traced, sim.step(), self._settings, u, f, a, *b)
        return PoissonResult(*result)
