"""Compares a gradient with differences."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._errors import Error, InputError


def check_gradient(
    function: Callable[[Any], tuple[float, Any]], at: Any, tolerance: float = 1e-3, seed: int = 0
) -> float:
    """Gives the relative error of a gradient, and raises Error if that is over `tolerance`.

    `function` takes a number or an array, and returns a number and its gradient. The gradient is
    compared with central differences along a random direction, for the step that suits best.
    """
    point = np.asarray(at, complex if np.iscomplexobj(at) else float)
    gradient = np.asarray(function(point[()])[1])
    if gradient.shape != point.shape:
        raise InputError(f"the gradient has the shape {gradient.shape}, not {point.shape}")
    # Each number moves in proportion to its size, so that one which must be positive stays so.
    sizes = np.where(point != 0, abs(point), np.max(abs(point)) or 1)
    random = np.random.default_rng(seed)
    direction = sizes * random.uniform(0.5, 1, point.shape) * random.choice([-1, 1], point.shape)
    if np.iscomplexobj(point):
        direction = direction * np.exp(1j * random.uniform(0, np.pi, point.shape))
    derived, error, differenced = float(np.vdot(gradient, direction).real), np.inf, np.nan
    for step in (1e-4, 1e-6, 1e-2, 1e-3, 1e-5):
        high, low = (float(function((point + by * direction)[()])[0]) for by in (step, -step))
        slope = (high - low) / (2 * step)
        own = abs(slope - derived) / (max(abs(slope), abs(derived)) or 1)
        if own < error:
            error, differenced = own, slope
        if error <= tolerance:
            return float(error)
    raise Error(
        f"along a random direction, the gradient gives a slope of {derived:.6g}, but central "
        f"differences give {differenced:.6g}"
    )
