"""Full-waveform inversion. Shots along the surface are recorded over a section of wave speeds, and
SciPy's L-BFGS finds that section again from a smoothed copy of it.

    inversion.py
    inversion.py --velocity marmousi.npy --spacing 25 --frequency 3 --shots 12 --iterations 50

The file has speeds in m/s, and its first row is the surface. The result goes to inversion.npy.
"""

import argparse
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.optimize import minimize

import halogen as hg

SPONGE = 20  # In cells, around the section.
KNOWN_ROWS = 4  # The speeds next to the shots are not changed.
WEIGHTS = [float(weight) for weight in hg.stencil_weights(8, "second")]


class Wave(hg.Model):
    class Cell(hg.Fields):
        u: np.float32

    class Medium(hg.Fields):
        velocity: np.float32
        kept: np.float32  # Under 1 in the sponge.

    stencil = hg.star(2, 4)
    remembers_previous = True

    def update(self, n: Any) -> Cell:
        u, medium = n(0, 0).u, n.medium()
        curvature = 2 * WEIGHTS[0] * u
        for k in range(1, 5):
            curvature += WEIGHTS[k] * (n(-k, 0).u + n(k, 0).u + n(0, -k).u + n(0, k).u)
        courant = medium.velocity * (n.dt() / n.spacing().x)
        return self.Cell(u + medium.kept * (u - n.previous().u) + courant**2 * curvature)


class Survey:
    def __init__(
        self, truth: Any, spacing: float, frequency: float, shots: int, backend: str = "auto"
    ) -> None:
        (ny, nx), self.fastest = truth.shape, 1.1 * truth.max()
        dt = 0.5 * spacing / self.fastest
        size = (nx + 2 * SPONGE, ny + 2 * SPONGE)
        self.sim = hg.Simulator(
            Wave, size, spacing=spacing, origin=-SPONGE * spacing, dt=dt, backend=backend
        )
        outside = np.pad(np.zeros(truth.shape), SPONGE, "linear_ramp", end_values=1)
        self.sim.write("kept", 1 - 0.25 * outside**2)

        phase = (np.pi * (frequency * dt * np.arange(3 / (frequency * dt)) - 1.5)) ** 2
        self.wavelet = (1 - 2 * phase) * hg.math.exp(-phase)
        self.shots = [((i + 0.5) * nx * spacing / shots, spacing / 2) for i in range(shots)]
        self.receivers = [((x + 0.5) * spacing, spacing / 2) for x in range(nx)]
        self.steps = len(self.wavelet) + int(3 * ny * spacing * np.mean(1 / truth) / dt)
        self.start_with(truth)
        self.heard = [self.shoot(shot).values() for shot in self.shots]

    def start_with(self, velocity: Any) -> None:
        self.sim.write("velocity", np.pad(velocity, SPONGE, "edge"))

    def shoot(self, shot: tuple[float, float], taped: bool = False) -> Any:
        self.sim.reset()
        self.sim.inject("u", [shot], self.wavelet)
        traces = self.sim.record("u", self.receivers)
        self.tape = self.sim.tape() if taped else None
        self.sim.run_to(self.steps)
        return traces

    def misfit(self, velocity: Any) -> tuple[float, Any]:
        """And its gradient."""
        self.start_with(velocity)
        total, padded = 0.0, np.zeros(self.sim.grid().size[::-1])
        for shot, heard in zip(self.shots, self.heard):
            traces = self.shoot(shot, taped=True)
            residual = traces.values() - heard
            total += np.sum(residual.astype(float) ** 2) / 2
            assert self.tape is not None
            padded += self.tape.gradient({traces: residual}, "velocity")["velocity"]
        # The sponge has the speeds of the section's edges.
        gradient = np.zeros(velocity.shape)
        y, x = (np.pad(np.arange(length), SPONGE, "edge") for length in velocity.shape)
        np.add.at(gradient, (y[:, None], x), padded)
        return total, gradient


def made_up_section() -> Any:
    """Three layers, of which the second has a slow lens."""
    y, x = np.indices((36, 90))
    velocity = 1800 + 10 * y + 300 * (y > 10 + x / 20) + 300 * (y > 27)
    return velocity - 350.0 * (np.hypot((x - 50) / 2.5, y - 19) < 4)


def smoothed(velocity: Any, cells: float) -> Any:
    start = 1 / gaussian_filter(1 / velocity, cells, mode="nearest")
    start[:KNOWN_ROWS] = velocity[:KNOWN_ROWS]
    return start


def invert(survey: Survey, start: Any, iterations: int) -> Any:
    # Deep cells are heard less, so the optimiser moves them further.
    depth = np.arange(len(start))[:, None]
    scale = np.broadcast_to(100.0 * np.sqrt(depth) * (depth >= KNOWN_ROWS), start.shape)

    def velocity_of(changes: Any) -> Any:
        return start + scale * changes.reshape(start.shape)

    def misfit(changes: Any) -> tuple[float, Any]:
        total, gradient = survey.misfit(velocity_of(changes))
        return total, (scale * gradient).ravel()

    # A wave that is faster than the time step allows would blow up.
    room = np.stack([start.min() / 2 - start, survey.fastest - start], -1)
    bounds = (room / np.maximum(scale, 1)[..., None]).reshape(-1, 2)
    options = {"maxiter": iterations}
    return velocity_of(
        minimize(misfit, np.zeros(start.size), jac=True, bounds=bounds, options=options).x
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--velocity", help="a .npy file of speeds; by default a made-up section")
    parser.add_argument("--spacing", type=float, default=25, help="of the cells, in m")
    parser.add_argument("--frequency", type=float, default=7, help="the source's peak, in Hz")
    parser.add_argument("--shots", type=int, default=4)
    parser.add_argument("--smoothing", type=float, default=5, help="of the start, in cells")
    parser.add_argument("--iterations", type=int, default=20)
    given = parser.parse_args()
    truth = np.load(given.velocity).astype(float) if given.velocity else made_up_section()
    if truth.ndim != 2 or not np.all(truth > 0):
        parser.error("--velocity needs a 2-D array of positive speeds")

    survey = Survey(truth, given.spacing, given.frequency, given.shots)
    start = smoothed(truth, given.smoothing)
    found = invert(survey, start, given.iterations)
    if survey.sim.rank() == 0:
        before, after = (np.sqrt(np.mean((each - truth) ** 2)) for each in (start, found))
        print(f"the error has gone from {before:.0f} to {after:.0f} m/s: see inversion.npy")
        np.save("inversion.npy", found)


if __name__ == "__main__":
    main()
