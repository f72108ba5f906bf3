"""Hydraulic tomography. Each well of an aquifer is pumped in turn, and the steady heads at the
others tell where the ground conducts. The gradient goes through an `assign` and a Poisson solve.

It writes the logarithm of the conductivity that it finds to aquifer.npy.
"""

from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.optimize import minimize

import halogen as hg

SIDE = 40
WELLS = [(x, y) for y in range(8, SIDE, 8) for x in range(8, SIDE, 8)]


class Aquifer(hg.Model):
    class Cell(hg.Fields):
        head: np.float64

    class Medium(hg.Fields):
        log_k: np.float64
        conductivity: np.float64
        recharge: np.float64

    stencil = hg.star(2, 1)

    def update(self, n: Any) -> Any:
        return n(0, 0)


class Tomography:
    def __init__(self, truth: Any, backend: str = "auto") -> None:
        self.sim = hg.Simulator(Aquifer, (SIDE, SIDE), boundary="fixed:0", backend=backend)
        self.poisson = hg.Poisson(tolerance=1e-10)
        self.is_well = np.zeros((SIDE, SIDE), bool)
        self.is_well[tuple(np.transpose(WELLS)[::-1])] = True
        self.measured = [self.pump(truth, well)[0] for well in WELLS]

    def pump(self, log_k: Any, well: tuple[int, int]) -> tuple[Any, Any]:
        """The heads, and the tape that led to them."""
        recharge = np.zeros((SIDE, SIDE))
        recharge[well[::-1]] = -1
        self.sim.write("log_k", log_k)
        self.sim.write("recharge", recharge)
        tape = self.sim.tape()
        self.sim.assign("conductivity", lambda n: hg.math.exp(n.medium().log_k))
        self.poisson.solve(self.sim, "head", "recharge", 0, "conductivity")
        return self.sim.read("head") * self.is_well * (recharge == 0), tape

    def misfit(self, log_k: Any) -> tuple[float, Any]:
        """And its gradient."""
        total, gradient = 0.0, np.zeros((SIDE, SIDE))
        for well, measured in zip(WELLS, self.measured):
            heads, tape = self.pump(log_k, well)
            total += np.sum((heads - measured) ** 2) / 2
            gradient += tape.gradient({"head": heads - measured}, "log_k")["log_k"]
        return total, gradient


def hidden_ground() -> Any:
    """A bed of gravel, and a lens of clay."""
    y, x = np.indices((SIDE, SIDE))
    gravel, clay = (y - 8 - x / 3) / 4, np.hypot(x - 16, y - 28) / 6
    return 1.5 * (hg.math.exp(-(gravel**2)) - hg.math.exp(-(clay**2)))


def invert(tomography: Tomography, iterations: int = 25) -> Any:
    def smooth(values: Any) -> Any:
        """A few wells cannot tell finer details. The filter is its own transpose."""
        return 10 * gaussian_filter(values.reshape(SIDE, SIDE), 2.5, mode="constant")

    def misfit(values: Any) -> tuple[float, Any]:
        total, gradient = tomography.misfit(smooth(values))
        return total, smooth(gradient).ravel()

    options = {"maxiter": iterations}
    start = np.zeros(SIDE * SIDE)
    return smooth(minimize(misfit, start, jac=True, method="L-BFGS-B", options=options).x)


if __name__ == "__main__":
    tomography = Tomography(hidden_ground())
    found = invert(tomography)
    if tomography.sim.rank() == 0:
        error = np.linalg.norm(found - hidden_ground()) / np.linalg.norm(hidden_ground())
        print(f"the ground is found to within {error:.0%}: see aquifer.npy")
        np.save("aquifer.npy", found)
