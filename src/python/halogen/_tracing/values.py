"""Values that record what is done to them, with the types that NumPy 2 would give.

A Graph holds the operations of one function in their order, each with its text in C++.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from .._errors import mistake
from .._vectors import each, numpys
from .cpp import ATOM, LOOSE, PRODUCT, SUM, UNARY, cpp_type, literal

DType = np.dtype[Any]
BOOL, INT, FLOAT = np.dtype(bool), np.dtype(np.int64), np.dtype(np.float64)


class Graph:
    def __init__(self, lifts_constants: bool = False) -> None:
        """With `lifts_constants`, numbers are members, so that other values have the same text."""
        self.values: dict[tuple[object, ...], Value] = {}
        self.constants: list[float] | None = [] if lifts_constants else None
        self.is_open = True

    def make(
        self, text: str, dtype: DType, *operands: Value, weak: bool = False, binding: int = ATOM
    ) -> Value:
        """`text` has {0}, {1}... for the operands."""
        if not self.is_open or any(operand.graph is not self for operand in operands):
            raise mistake("a cell's value cannot be kept from one function to another")
        key = (text, dtype, weak, *map(id, operands))
        if key not in self.values:
            self.values[key] = Value(self, text, dtype, operands, weak, binding)
        return self.values[key]

    def typed(self, number: Any, dtype: DType) -> Value:
        """Any number or Value, converted as by `astype`."""
        if isinstance(number, Value):
            if number.dtype == dtype:
                return number
            return self.make(f"static_cast<{cpp_type(dtype)}>({{0}})", dtype, number)
        if isinstance(number, np.generic) or (dtype.kind != "f" and kind_of(number)[0].kind == "f"):
            with np.errstate(all="ignore"):
                number = np.asarray(number).astype(dtype)[()]
        kind_of(number)
        text = literal(number, dtype).replace("{", "{{").replace("}", "}}")
        if self.constants is not None and (dtype.kind == "f" or abs(int(number)) < 2**53):
            self.constants.append(float(number))
            return self.typed(self.make(f"constants[{len(self.constants) - 1}]", FLOAT), dtype)
        made = self.make(text, dtype, binding=UNARY if text.startswith("-") else ATOM)
        made.is_constant = True
        return made


def kind_of(number: Any) -> tuple[DType, bool]:
    """Its type, and whether that is weak."""
    if isinstance(number, Value):
        return number.dtype, number.is_weak
    if isinstance(number, (np.generic, np.ndarray)) and number.ndim == 0:
        if number.dtype.kind in "biuf" and number.dtype.itemsize <= 8:
            return np.dtype(np.float32) if number.dtype == np.float16 else number.dtype, False
    for kind, dtype in ((bool, BOOL), (int, INT), (float, FLOAT)):
        if isinstance(number, kind):
            return dtype, True
    hint = ": call it, as in n.dt()" if callable(number) else ""
    raise mistake(f"a {type(number).__name__} is no real number{hint}")


def common_type(*numbers: Any) -> tuple[DType, bool]:
    kinds = [kind_of(number) for number in numbers]
    strong = [dtype for dtype, is_weak in kinds if not is_weak]
    weak = np.result_type(BOOL, *(dtype for dtype, is_weak in kinds if is_weak))
    if not strong:
        return weak, True
    dtype = np.result_type(*strong)
    ranks = {"b": 0, "i": 1, "u": 1, "f": 2}
    return (weak if ranks[weak.kind] > ranks[dtype.kind] else dtype), False


def graph_of(*numbers: Any) -> Graph | None:
    return next((number.graph for number in numbers if isinstance(number, Value)), None)


def apply(
    text: str, dtype: DType, *numbers: Any, gives: DType | None = None, binding: int = ATOM
) -> Value:
    """On operands that are first converted to `dtype`."""
    graph = graph_of(*numbers)
    assert graph is not None
    operands = [graph.typed(number, dtype) for number in numbers]
    is_weak = common_type(*numbers)[1]
    return graph.make(
        text, dtype if gives is None else gives, *operands, weak=is_weak, binding=binding
    )


def arithmetic(
    name: str, symbol: str = "", binding: int = ATOM, truth: str = ""
) -> Callable[..., Value]:
    """With `symbol` for real numbers, `truth` for bools, and otherwise a function of that name."""

    def operation(a: Any, b: Any) -> Value:
        dtype, is_weak = common_type(a, b)
        if dtype == BOOL and not is_weak and truth:
            return bitwise(truth)(a, b)
        if dtype == BOOL and not is_weak and symbol:
            raise mistake(
                "bools cannot be added or subtracted: use | or ^, or count with sum([...])"
            )
        if dtype == BOOL:
            dtype = INT if is_weak else np.dtype(np.int8)
        if dtype.kind == "f" and name.endswith("shift"):
            raise mistake("only integers can be shifted")
        if dtype.kind == "f" and symbol:
            return apply(f"{{0}} {symbol} {{1}}", dtype, a, b, binding=binding)
        return apply(f"numpy::{name}({{0}}, {{1}})", dtype, a, b)

    return operation


def bitwise(symbol: str) -> Callable[..., Value]:
    def operation(a: Any, b: Any) -> Value:
        dtype = common_type(a, b)[0]
        if dtype.kind == "f":
            raise mistake(f"{symbol} takes bools or integers: put each comparison in parentheses")
        made = apply(f"{{0}} {symbol} {{1}}", dtype, a, b, binding=LOOSE)
        # C++ makes an int of anything narrower.
        return (
            made
            if dtype.itemsize >= 4
            else apply(f"static_cast<{cpp_type(dtype)}>({{0}})", dtype, made)
        )

    return operation


def comparison(symbol: str, name: str) -> Callable[..., Value]:
    def operation(a: Any, b: Any) -> Value:
        dtype, graph = common_type(a, b)[0], graph_of(a, b)
        assert graph is not None
        kinds = [kind_of(a), kind_of(b)]
        if all(kind.kind in "iu" for kind, _ in kinds):
            # Integers compare by their values, whatever their types.
            own = [
                np.min_scalar_type(n) if isinstance(n, int) else k
                for n, (k, _) in zip((a, b), kinds)
            ]
            if dtype.kind == "f" or not all(
                np.can_cast(kind, dtype)
                or (isinstance(n, int) and np.iinfo(dtype).min <= n <= np.iinfo(dtype).max)
                for kind, n in zip(own, (a, b))
            ):
                wide = [
                    graph.typed(n, np.dtype(np.uint64) if k == np.uint64 else INT)
                    for n, k in zip((a, b), own)
                ]
                return graph.make(
                    f"std::cmp_{name}({{0}}, {{1}})", BOOL, *wide, weak=common_type(a, b)[1]
                )
        return apply(f"{{0}} {symbol} {{1}}", dtype, a, b, gives=BOOL, binding=LOOSE)

    return operation


def real_type(*numbers: Any) -> DType:
    """In which a function of real numbers takes them."""
    dtype, is_weak = common_type(*numbers)
    return FLOAT if is_weak else np.promote_types(dtype, np.float32)


def real_function(name: str, gives: DType | None = None) -> Callable[..., Value]:
    def operation(*numbers: Any) -> Value:
        places = ", ".join(f"{{{i}}}" for i in range(len(numbers)))
        return apply(f"{name}({places})", real_type(*numbers), *numbers, gives=gives)

    return operation


def same(a: Value) -> Value:
    return a


def rounding(name: str) -> Callable[..., Value]:
    return lambda a: real_function(name)(a) if a.dtype.kind == "f" else same(a)


def divide(a: Any, b: Any) -> Value:
    dtype = common_type(a, b)[0]
    return apply("{0} / {1}", dtype if dtype.kind == "f" else FLOAT, a, b, binding=PRODUCT)


def negative(a: Value) -> Value:
    if a.dtype.kind == "f":
        return apply("-{0}", a.dtype, a, binding=UNARY)
    return subtract(False if a.dtype == BOOL else 0, a)


def invert(a: Value) -> Value:
    if a.dtype == BOOL:
        return apply("!{0}", BOOL, a, binding=UNARY)
    return bitwise("^")(a, -1 if a.dtype.kind != "u" else np.iinfo(a.dtype).max)


def absolute(a: Value) -> Value:
    if a.dtype.kind == "f":
        return apply("std::abs({0})", a.dtype, a)
    return choose(a < 0, -a, a) if a.dtype.kind == "i" else a


def power(a: Any, b: Any) -> Any:
    dtype, is_weak = common_type(a, b)
    if isinstance(b, Value):
        if dtype.kind != "f":
            raise mistake("the exponent of an integer must be a constant")
    elif dtype.kind != "f":
        if not 0 <= b <= 64:
            raise mistake("the exponent of an integer must be from 0 to 64")
        if type(b) is int and b == 2 and not is_weak:
            return square(a)
        base = result = apply("{0}", INT if dtype == BOOL else dtype, a, binding=LOOSE)
        for _ in range(int(b) - 1):
            result = result * base
        return result if b else base * 0 + 1
    elif b in (2, 1, 0.5, -1):  # NumPy's own short cuts.
        base = a.graph.typed(a, dtype)
        base = base if is_weak or not base.is_weak else base.astype(dtype)
        return {2: base * base, 1: base, 0.5: UFUNCS["sqrt"](base), -1: 1 / base}[b]
    return apply("halogen::math::pow({0}, {1})", dtype, a, b)


def choose(condition: Any, a: Any, b: Any) -> Value:
    graph, (dtype, is_weak) = graph_of(condition, a, b), common_type(a, b)
    is_weak = is_weak and kind_of(condition)[1]
    assert graph is not None
    operands = graph.typed(condition, BOOL), graph.typed(a, dtype), graph.typed(b, dtype)
    # A load in one branch would keep the loop over cells from being vectorised.
    for operand in operands[1:]:
        operand.stands_alone = True
    return graph.make("{0} ? {1} : {2}", dtype, *operands, weak=is_weak, binding=LOOSE)


def square(a: Value) -> Any:
    return square(a.astype(np.int8)) if a.dtype == BOOL else a * a


def logical(symbol: str) -> Callable[..., Value]:
    return lambda a, b: bitwise(symbol)(a != 0, b != 0)


def sign(a: Value) -> Value:
    return choose(a > 0, 1, a if a.dtype.kind == "u" else choose(a < 0, -1, abs(a)))


subtract = arithmetic("subtract", "-", SUM)
UFUNCS: dict[str, Callable[..., Value]] = {
    "add": arithmetic("add", "+", SUM),
    "subtract": subtract,
    "multiply": arithmetic("multiply", "*", PRODUCT, "&"),
    "divide": divide,
    "minimum": arithmetic("minimum", truth="&"),
    "maximum": arithmetic("maximum", truth="|"),
    **{
        name: arithmetic(name)
        for name in ("floor_divide", "remainder", "left_shift", "right_shift")
    },
    **{f"bitwise_{name}": bitwise(s) for name, s in (("and", "&"), ("or", "|"), ("xor", "^"))},
    **{f"logical_{name}": logical(s) for name, s in (("and", "&"), ("or", "|"), ("xor", "^"))},
    **{
        name: comparison(symbol, name)
        for name, symbol in zip(
            ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal"),
            ("<", "<=", ">", ">=", "==", "!="),
        )
    },
    **{name: real_function(f"std::{name}") for name in ("sqrt", "copysign", "fabs", "rint")},
    **{name: real_function(f"std::{name}", BOOL) for name in ("isnan", "isinf", "isfinite")},
    **{name: rounding(f"std::{name}") for name in ("floor", "ceil", "trunc")},
    "power": power,
    "negative": negative,
    "positive": same,
    "invert": invert,
    "absolute": absolute,
    "sign": sign,
    "square": square,
    "logical_not": lambda a: UFUNCS["equal"](a, 0),
}
MATH = {"arctan2": "atan2"} | {name: name for name in ("exp", "log", "sin", "cos", "tanh", "cbrt")}


def method(name: str, is_reflected: bool = False) -> Callable[..., Any]:
    if is_reflected:
        return lambda self, other: each(UFUNCS[name], other, self)
    return lambda *operands: each(UFUNCS[name], *operands)


def strong(value: Value) -> Value:
    """What NumPy's functions give is never a Python number."""
    return value.astype(value.dtype)


@dataclass(eq=False, repr=False)
class Value:
    """A number that each cell has, or that is not known until the model runs."""

    graph: Graph
    text: str
    dtype: DType
    operands: tuple[Value, ...]
    is_weak: bool
    binding: int
    is_constant: bool = False
    stands_alone: bool = False
    name: str = ""
    read: tuple[str, int | None, tuple[int, ...]] | None = None  # A member, component and offset.

    def __repr__(self) -> str:
        return f"<a traced {self.dtype}>"

    def astype(self, dtype: Any) -> Value:
        wanted = np.dtype(dtype)
        if wanted == np.float16:
            return apply(
                "float{{halogen::Half({0})}}", np.dtype(np.float32), self.astype(np.float32)
            )
        if wanted == self.dtype and not self.is_weak:
            return self
        kind_of(wanted.type(0))
        return self.graph.make(f"static_cast<{cpp_type(wanted)}>({{0}})", wanted, self)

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

    def __index__(self) -> NoReturn:
        raise mistake(
            "a cell's value or a parameter cannot be an index, an offset or a count: use "
            "hg.where or an hg.Table, or leave the attribute without a type, so that it is a constant"
        )

    __int__ = __float__
    __hash__ = __index__

    def __round__(self) -> Value:
        return UFUNCS["rint"](self).astype(INT) if self.dtype.kind == "f" else self

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __deepcopy__(self, memo: Any) -> Value:
        return self

    def __array_ufunc__(self, ufunc: np.ufunc, how: str, *operands: Any, **options: Any) -> Any:
        name = ufunc.__name__
        if name in MATH:
            raise mistake(f"np.{name} has other bits on each machine: use hg.math.{MATH[name]}")
        if name not in UFUNCS or how != "__call__" or options:
            raise mistake(f"np.{name} has no equivalent in a model: see hg.math for what there is")
        return each(lambda *numbers: strong(UFUNCS[name](*numbers)), *operands)

    def __array_function__(self, function: Any, types: Any, operands: Any, options: Any) -> Any:
        if function is np.where and len(operands) == 3:
            return each(
                lambda c, a, b: (
                    strong(choose(c, a, b)) if graph_of(c, a, b) else np.where(c, a, b)[()]
                ),
                *operands,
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


def whole_number(number: Any) -> int:
    try:
        return operator.index(number)
    except TypeError:
        raise mistake(f"{number!r} is no whole number") from None
