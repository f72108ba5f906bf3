"""Full-waveform inversion. Sound is sent through a plate from a ring of stations, and SciPy's
L-BFGS finds a hidden disc from what they hear. The gradient is the exact adjoint's.

It writes the speeds that it finds to inversion.npy.
"""

from typing import Any

import numpy as np
from scipy.optimize import minimize

import halogen as hg

SIDE, SPONGE, STEPS, SHOTS = 72, 10, 200, 4
COURANT2 = 0.25  # The square of the speed in cells a step, away from the disc.
Y, X = np.indices((SIDE, SIDE)) + 0.5 - SIDE / 2
UNKNOWN = np.hypot(X, Y) < 16
ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
STATIONS = SIDE / 2 + 21 * np.column_stack([hg.math.cos(ANGLES), hg.math.sin(ANGLES)])


class Wave(hg.Model):
    class Cell(hg.Fields):
        u: np.float64

    class Medium(hg.Fields):
        courant2: np.float64
        kept: np.float64

    class Output(hg.Fields):
        curvature: np.float64

    stencil = hg.star(2, 1)
    remembers_previous = True

    def output(self, n: Any) -> Any:
        return self.Output(
            curvature=n(-1, 0).u + n(1, 0).u + n(0, -1).u + n(0, 1).u - 4 * n(0, 0).u
        )

    def update(self, n: Any) -> Any:
        kept, pushed = n.medium().kept, n.medium().courant2 * self.output(n).curvature
        return self.Cell(u=kept * (2 * n(0, 0).u - kept * n.previous().u + pushed))


class Echo(Wave):
    """The same wave, run backwards from the misfit. It sums its product with the forward one."""

    class Cell(Wave.Cell):
        gradient: np.float64

    class Medium(Wave.Medium):
        forward: np.float64

    def update(self, n: Any) -> Any:
        cell = super().update(n)
        cell.gradient = n(0, 0).gradient + n(0, 0).u * n.medium().forward / n.medium().courant2
        return cell


class Survey:
    def __init__(self, truth: Any, backend: str = "auto") -> None:
        self.wave = hg.Simulator(Wave, (SIDE, SIDE), backend=backend)
        self.echo = hg.Simulator(Echo, (SIDE, SIDE), backend=backend)
        deep = np.maximum(np.maximum(abs(X), abs(Y)) - (SIDE / 2 - SPONGE), 0) / SPONGE
        for sim in (self.wave, self.echo):
            sim.write("kept", 1 - 0.2 * deep**2)
        self.heard = [self.shoot(truth, shot)[0] for shot in range(SHOTS)]

    def shoot(self, courant2: Any, shot: int) -> tuple[Any, list[Any]]:
        """What the stations hear, and the state after each step."""
        phase = (np.pi * 0.035 * (np.arange(70) - 35)) ** 2
        self.wave.reset()
        self.wave.write("courant2", courant2)
        self.wave.inject(
            "u", [STATIONS[shot * len(STATIONS) // SHOTS]], (1 - 2 * phase) * hg.math.exp(-phase)
        )
        traces, states = self.wave.record("u", STATIONS), []
        for step in range(STEPS):
            self.wave.run_to(step + 1)
            states.append(self.wave.save())
        return traces.values(), states

    def misfit(self, changes: Any) -> tuple[float, Any]:
        """And its gradient, for relative changes of the unknown cells."""
        courant2 = medium_of(changes)
        self.echo.write("courant2", courant2)
        total, gradient = 0.0, np.zeros_like(changes)
        for shot, heard in enumerate(self.heard):
            found, states = self.shoot(courant2, shot)
            total += 0.5 * np.sum((found - heard) ** 2)
            self.echo.reset()
            self.echo.inject("u", STATIONS, COURANT2 * (found - heard)[::-1])
            for step, state in enumerate(reversed(states)):
                self.wave.restore(state)
                self.echo.copy("forward", self.wave, "curvature")
                self.echo.run_to(step + 1)
            gradient += COURANT2 * self.echo.read("gradient")[UNKNOWN]
        return total, gradient


def medium_of(changes: Any) -> Any:
    courant2 = np.full((SIDE, SIDE), COURANT2)
    courant2[UNKNOWN] *= 1 + changes
    return courant2


def hidden_disc() -> Any:
    return 0.2 * (np.hypot(X - 4, Y + 3) < 7)[UNKNOWN]


def invert(survey: Survey, iterations: int = 12) -> Any:
    start = np.zeros(UNKNOWN.sum())
    bounds = [(-0.5, 0.5)] * len(start)
    options = {"maxiter": iterations}
    return minimize(
        survey.misfit, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    ).x


if __name__ == "__main__":
    survey = Survey(medium_of(hidden_disc()))
    found = invert(survey)
    if survey.wave.rank() == 0:
        error = np.linalg.norm(found - hidden_disc()) / np.linalg.norm(hidden_disc())
        print(f"the disc is found to within {error:.0%}: see inversion.npy")
        np.save("inversion.npy", np.sqrt(medium_of(found)))
