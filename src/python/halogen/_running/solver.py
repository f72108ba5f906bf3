"""The Poisson solver."""

from typing import NamedTuple

from .._checks import whole
from .._errors import InputError
from .._gradients.changes import Settings
from .._process import engine
from .._vectors import is_list
from .cells import Cells, Field
from .results import Previous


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
        self, sim: Cells, u: Field, f: Field | float, a: Field | float = 0, b: Field | float = 1
    ) -> PoissonResult:
        if any(map(is_list, (f, a, b))):
            raise InputError(
                "f, a and b are numbers or the names of fields: write an array to a field"
            )
        terms = [
            engine().Field(sim._find(term)[0]) if isinstance(term, (str, Previous)) else float(term)
            for term in (u, f, a, b)
        ]
        with sim._use() as session:
            log = sim._log()
            *result, is_logged = self._solver.solve(session, log and log.tape, *terms)
            if log is not None and is_logged:
                log.add_solve(sim._compiled.traced, sim.step(), self._settings, u, f, a, b)
        return PoissonResult(*result)
