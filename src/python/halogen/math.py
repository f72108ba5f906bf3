"""Functions whose bits are the same on every machine: of a cell's values, of numbers and of arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ._process import engine
from ._tracing.values import common_type, graph_of, real_function, real_type
from ._vectors import Elementwise, each, is_list, is_traced

__all__ = ["atan2", "cbrt", "cos", "exp", "fma", "log", "pi", "pow", "sin", "sqrt", "tanh"]

pi = np.pi


def _computed(name: str, numbers: tuple[Any, ...]) -> Any:
    """Now, in the type that a model would use."""
    samples = [np.zeros((), np.asarray(n).dtype) if np.ndim(n) else n for n in numbers]
    dtype = real_type(*samples)
    given = np.broadcast_arrays(*(np.asarray(number, dtype) for number in numbers))
    result = np.empty(given[0].shape, dtype)
    getattr(engine(), name)(result, *map(np.ascontiguousarray, given))
    return float(result) if common_type(*samples)[1] else result[()]


def _function(space: str, name: str, count: int = 1) -> Callable[..., Any]:
    def function(*numbers: Any) -> Any:
        if len(numbers) != count:
            raise TypeError(f"hg.math.{name} takes {count} argument{'s' * (count > 1)}")
        if graph_of(*numbers) is not None and not any(map(is_list, numbers)):
            return real_function(f"{space}::{name}")(*numbers)
        if is_traced(numbers) or any(isinstance(number, Elementwise) for number in numbers):
            return each(function, *numbers)
        return _computed(name, numbers)

    return function


exp = _function("halogen::math", "exp")
log = _function("halogen::math", "log")
sin = _function("halogen::math", "sin")
cos = _function("halogen::math", "cos")
tanh = _function("halogen::math", "tanh")
atan2 = _function("halogen::math", "atan2", 2)
pow = _function("halogen::math", "pow", 2)
cbrt = _function("halogen::math", "cbrt")
sqrt = _function("std", "sqrt")
fma = _function("std", "fma", 3)
