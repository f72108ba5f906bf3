"""How Python's operators and NumPy's functions reach a traced number, real or complex."""

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any, NoReturn, Self

import numpy as np

from .._errors import mistake
from .._ir.operations import Op
from .._vectors import Traced, each, is_traced, numpys, widened

MATH = {op.name.lower() for op in Op if op.row.cpp.startswith("halogen::math::")}
NUMPYS_REDUCTIONS = ("fromnumeric.py", "_methods.py")


@functools.cache
def operation_named(name: str) -> Callable[..., Any]:
    """By NumPy's name. The operations make Operands, and so are imported only now."""
    found: Callable[..., Any] = importlib.import_module(".functions", __package__).named(name)
    return found


def method(name: str, is_reflected: bool = False) -> Callable[..., Any]:
    def operation(*operands: Any) -> Any:
        # A whole cell has asked, as it does of NumPy, to be left its own products.
        if name == "multiply" and getattr(type(operands[-1]), "__array_ufunc__", True) is None:
            return NotImplemented
        # np.sum of a plain list adds its items with their own +, but would widen small integers.
        if sys._getframe(1).f_code.co_filename.endswith(NUMPYS_REDUCTIONS):
            operands = tuple(map(widened, operands))
        return each(operation_named(name), *(operands[::-1] if is_reflected else operands))

    return operation


def strong(number: Any) -> Any:
    """What NumPy's functions give is never a Python number."""
    return number.strong() if isinstance(number, Operand) else np.asarray(number)[()]


class Operand(Traced):
    __slots__ = ()

    def strong(self) -> Self:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<a traced {self.dtype}>"

    def __bool__(self) -> NoReturn:
        raise mistake(
            "`if`, `and`, `or`, `min` and `max` cannot look at a cell's value or a parameter, as "
            "the model is traced only once: use hg.where, &, |, np.minimum or np.maximum"
        )

    def __float__(self) -> NoReturn:
        raise mistake(
            "a cell's value or a parameter is no Python number: use .astype(np.float32) to "
            "convert it, hg.math for functions, and a list in place of a NumPy array"
        )

    __int__ = __float__

    def __complex__(self) -> NoReturn:
        raise mistake("complex() takes only plain numbers: write a + 1j * b")

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __array_ufunc__(self, ufunc: np.ufunc, how: str, *operands: Any, **options: Any) -> Any:
        name = ufunc.__name__
        if (ours := name.replace("arc", "a")) in MATH:
            raise mistake(f"np.{name} has other bits on each machine: use hg.math.{ours}")
        if how != "__call__" or options:
            raise mistake(f"np.{name} has no equivalent in a model: see hg.math for what there is")
        return each(lambda *numbers: strong(operation_named(name)(*numbers)), *operands)

    def __array_function__(self, function: Any, types: Any, operands: Any, options: Any) -> Any:
        if function in (np.real, np.imag, np.angle) and len(operands) == 1 and not options:
            return operation_named(function.__name__)(self)
        if function is np.where and len(operands) == 3:
            choose = operation_named("where")
            return each(
                lambda *n: strong(choose(*n)) if is_traced(n) else strong(np.where(*n)), *operands
            )
        if function is np.where:
            raise mistake("np.where needs a condition and two values")
        if function is not np.clip:
            return numpys(function, operands, options)
        given = dict(zip(("a", "a_min", "a_max"), operands)) | options
        low, high = (given.get(f"a_{end}", given.get(end)) for end in ("min", "max"))
        raised = given["a"] if low is None else np.maximum(given["a"], low)
        return raised if high is None else np.minimum(raised, high)

    __add__, __radd__ = method("add"), method("add", True)
    __sub__, __rsub__ = method("subtract"), method("subtract", True)
    __mul__, __rmul__ = method("multiply"), method("multiply", True)
    __truediv__, __rtruediv__ = method("divide"), method("divide", True)
    __floordiv__, __rfloordiv__ = method("floor_divide"), method("floor_divide", True)
    __mod__, __rmod__ = method("remainder"), method("remainder", True)
    __pow__, __rpow__ = method("power"), method("power", True)
    __lshift__, __rlshift__ = method("left_shift"), method("left_shift", True)
    __rshift__, __rrshift__ = method("right_shift"), method("right_shift", True)
    __and__, __rand__ = method("bitwise_and"), method("bitwise_and", True)
    __or__, __ror__ = method("bitwise_or"), method("bitwise_or", True)
    __xor__, __rxor__ = method("bitwise_xor"), method("bitwise_xor", True)
    __lt__, __le__ = method("less"), method("less_equal")
    __gt__, __ge__ = method("greater"), method("greater_equal")
    __eq__, __ne__ = method("equal"), method("not_equal")
    __neg__, __pos__ = method("negative"), method("positive")
    __abs__, __invert__ = method("absolute"), method("invert")
    conj = conjugate = method("conjugate")
