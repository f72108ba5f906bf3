"""Gives a model's Python the types of NumPy 2, whichever NumPy is installed."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

IS_NUMPY_1 = np.__version__.startswith("1.")


@contextlib.contextmanager
def numpy2_promotion() -> Iterator[None]:
    """Without it, NumPy 1 makes np.float32(0.1) / 3 a float64, and the model would follow."""
    if not IS_NUMPY_1:
        yield
        return
    # NEP 50 gives these functions for the purpose.
    numpy: Any = np
    before = numpy._get_promotion_state()
    numpy._set_promotion_state("weak")
    try:
        yield
    finally:
        numpy._set_promotion_state(before)
