"""Functions whose bits are the same on every back end. Of anything but a cell's values they are NumPy's."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ._tracing.values import graph_of, real_function
from ._vectors import each, is_list, is_traced

__all__ = ["atan2", "cbrt", "cos", "exp", "fma", "log", "pi", "pow", "sin", "sqrt", "tanh"]

pi = np.pi


def _function(name: str, plain: Callable[..., Any]) -> Callable[..., Any]:
    def function(*numbers: Any) -> Any:
        if graph_of(*numbers) is not None and not any(map(is_list, numbers)):
            return real_function(name)(*numbers)
        if is_traced(numbers):
            return each(function, *numbers)
        result = plain(*numbers)
        return float(result) if all(type(n) in (int, float) for n in numbers) else result

    return function


exp = _function("halogen::math::exp", np.exp)
log = _function("halogen::math::log", np.log)
sin = _function("halogen::math::sin", np.sin)
cos = _function("halogen::math::cos", np.cos)
tanh = _function("halogen::math::tanh", np.tanh)
atan2 = _function("halogen::math::atan2", np.arctan2)
pow = _function("halogen::math::pow", np.float_power)
cbrt = _function("halogen::math::cbrt", np.cbrt)
sqrt = _function("std::sqrt", np.sqrt)
fma = _function("std::fma", lambda a, b, c: a * b + c)
