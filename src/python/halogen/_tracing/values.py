"""Values that record what is done to them, with the types that NumPy 2 would give."""

from __future__ import annotations

import functools
import operator
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from .._errors import mistake
from .._ir.graph import Node, needed_by
from .._ir.operations import BOOL, FLOAT, FLOAT32, INT, INT8, INT32, UINT, DType, Op
from .._vectors import Traced, each, is_traced, numpys, widened
from .recording import Recording

# A type, and whether it is weak: that of a Python number, which takes the type of its partner.
Kind = tuple[DType, bool]
PYTHON_KINDS = ((bool, (BOOL, True)), (int, (INT, True)), (float, (FLOAT, True)))


def kind_of(number: Any) -> Kind:
    if isinstance(number, Value):
        return number.dtype, number.is_weak
    if isinstance(number, (np.generic, np.ndarray)) and number.ndim == 0:
        if number.dtype.kind in "biuf" and number.dtype.itemsize <= 8:
            return FLOAT32 if number.dtype == np.float16 else number.dtype, False
    for python_type, kind in PYTHON_KINDS:
        if isinstance(number, python_type):
            return kind
    hint = ": call it, as in n.dt()" if callable(number) else ""
    raise mistake(f"a {type(number).__name__} is no real number{hint}")


@functools.cache
def promoted(*kinds: Kind) -> Kind:
    strong = [dtype for dtype, is_weak in kinds if not is_weak]
    weak = np.result_type(BOOL, *(dtype for dtype, is_weak in kinds if is_weak))
    if not strong:
        return weak, True
    dtype = np.result_type(*strong)
    ranks = {"b": 0, "i": 1, "u": 1, "f": 2}
    return (weak if ranks[weak.kind] > ranks[dtype.kind] else dtype), False


def is_known_before_run(value: Value) -> bool:
    """Whether the members and the grid decide it, so that it can be checked when they are set."""
    changing = (Op.STEP, Op.TIME, Op.DT)
    is_models = value.recording.captured is None
    return is_models and not any(node.op in changing for node in needed_by([value.node]))


def is_python_int(number: Any) -> bool:
    return isinstance(number, Value) and number.is_weak and number.dtype == INT


def is_sure_to_fit(value: Value, dtype: DType) -> bool:
    if value.node.op in (Op.REMAINDER, Op.AND) and value.node.operands[1].op is Op.CONSTANT:
        return bool(0 <= value.node.operands[1].detail <= np.iinfo(dtype).max)
    # Hashes mix the step into 32 bits, and rely on staying there.
    is_count = value.node.op in (Op.STEP, Op.SIZE) and dtype.itemsize == INT32.itemsize
    return is_count or is_known_before_run(value)


def common_type(*numbers: Any) -> Kind:
    """NumPy refuses a Python int that does not fit its partner's type.

    One that cannot be checked before the run, such as 1000 times the step, makes the partner int64
    instead.
    """
    dtype, is_weak = promoted(*map(kind_of, numbers))
    if dtype.kind in "iu" and dtype.itemsize < INT.itemsize:
        if any(is_python_int(n) and not is_sure_to_fit(n, dtype) for n in numbers):
            return INT, False
    return dtype, is_weak


def recording_of(*numbers: Any) -> Recording:
    for number in numbers:
        if isinstance(number, Value):
            return number.recording
    raise TypeError("none of the numbers is traced")


def node_of(number: Any, dtype: DType, recording: Recording) -> Node:
    """Any number or Value, converted to that type."""
    if not isinstance(number, Value):
        kind_of(number)
        return recording.constant(number, dtype)
    if number.recording is not recording or not recording.is_open:
        raise mistake("a cell's value cannot be kept from one call of a function to another")
    if number.dtype == dtype:
        return number.node
    must_fit = dtype.kind in "iu" and is_python_int(number) and is_known_before_run(number)
    return recording.add(Op.NARROW if must_fit else Op.CAST, dtype, number.node)


def operand_type(op: Op, *numbers: Any) -> Kind:
    assert op.row.types is not None
    common, is_weak = common_type(*numbers)
    return op.row.types.takes(common, is_weak), is_weak


def apply(op: Op, *numbers: Any) -> Value:
    """By the operation's type rule. At least one of the numbers is traced."""
    assert op.row.types is not None
    recording, (dtype, is_weak) = recording_of(*numbers), operand_type(op, *numbers)
    operands = [node_of(number, dtype, recording) for number in numbers]
    gives = op.row.types.gives
    return Value(
        recording, recording.add(op, dtype if gives is None else gives, *operands), is_weak
    )


def converted(number: Any, dtype: DType, recording: Recording, is_weak: bool) -> Value:
    return Value(recording, node_of(number, dtype, recording), is_weak)


def is_bool(a: Any, b: Any) -> bool:
    """NumPy's bools, and not Python's, which count as integers."""
    return promoted(kind_of(a), kind_of(b)) == (BOOL, False)


def additive(op: Op) -> Callable[..., Value]:
    def operation(a: Any, b: Any) -> Value:
        if is_bool(a, b):
            raise mistake(
                "bools cannot be added or subtracted: use | or ^, or count with sum([...])"
            )
        return apply(op, a, b)

    return operation


def with_bools_as(logical_op: Op, op: Op) -> Callable[..., Value]:
    return lambda a, b: apply(logical_op if is_bool(a, b) else op, a, b)


def of_integers(op: Op, symbol: str) -> Callable[..., Value]:
    def operation(a: Any, b: Any) -> Value:
        if common_type(a, b)[0].kind == "f":
            raise mistake(f"{symbol} takes bools or integers: put each comparison in parentheses")
        return apply(op, a, b)

    return operation


def fits(number: Any, dtype: DType) -> bool:
    if isinstance(number, int):
        return dtype.kind != "f" and bool(np.iinfo(dtype).min <= number <= np.iinfo(dtype).max)
    return dtype.kind != "f" and bool(np.can_cast(kind_of(number)[0], dtype))


def comparison(op: Op) -> Callable[..., Value]:
    """Integers compare by their values, whatever their types."""

    def operation(a: Any, b: Any) -> Value:
        (dtype, is_weak), recording = common_type(a, b), recording_of(a, b)
        if any(kind_of(n)[0].kind not in "iu" for n in (a, b)) or fits(a, dtype) and fits(b, dtype):
            return apply(op, a, b)
        x, y = (converted(n, INT if fits(n, INT) else UINT, recording, is_weak) for n in (a, b))
        if x.dtype == y.dtype:
            return apply(op, x, y)
        # No type holds both. A negative number is less than any that is unsigned.
        assert op.row.compute is not None
        signed, if_negative = (x, (-1, 0)) if x.dtype == INT else (y, (0, -1))
        as_unsigned = apply(op, x.astype(UINT), y.astype(UINT))
        return choose(signed < 0, bool(op.row.compute(*if_negative)), as_unsigned)

    return operation


def rounding(op: Op) -> Callable[..., Value]:
    def operation(a: Value) -> Value:
        return apply(op, a) if a.dtype.kind == "f" else a

    return operation


def positive(a: Value) -> Value:
    return a


def negative(a: Value) -> Value:
    if a.dtype.kind == "f":
        return apply(Op.NEGATIVE, a)
    return UFUNCS["subtract"](False if a.dtype == BOOL else 0, a)


def invert(a: Value) -> Value:
    if a.dtype == BOOL:
        return apply(Op.NOT, a)
    return UFUNCS["bitwise_xor"](a, -1 if a.dtype.kind != "u" else np.iinfo(a.dtype).max)


def absolute(a: Value) -> Value:
    if a.dtype.kind == "f":
        return apply(Op.FABS, a)
    return choose(a < 0, -a, a) if a.dtype.kind == "i" else a


def square(a: Value) -> Any:
    return square(a.astype(INT8)) if a.dtype == BOOL and not a.is_weak else a * a


# The exponents for which NumPy does not call pow.
SHORT_CUTS: dict[float, Callable[[Any], Any]] = {
    2: square,
    1: positive,
    0.5: lambda a: apply(Op.SQRT, a),
    -1: lambda a: 1 / a,
}
LARGEST_INTEGER_EXPONENT = 64  # Any more overflows, unless the base is -1, 0 or 1.


def power(a: Any, b: Any) -> Any:
    dtype, is_weak = common_type(a, b)
    if dtype.kind == "f":
        if isinstance(b, Value) or float(b) not in SHORT_CUTS:
            return apply(Op.POW, a, b)
        return SHORT_CUTS[float(b)](converted(a, dtype, a.recording, is_weak))
    if isinstance(b, Value):
        raise mistake("the exponent of an integer must be a constant")
    if not 0 <= b <= LARGEST_INTEGER_EXPONENT:
        raise mistake(f"the exponent of an integer must be from 0 to {LARGEST_INTEGER_EXPONENT}")
    if type(b) is int and b == 2:
        return square(a)
    base = converted(a, INT if dtype == BOOL else dtype, a.recording, is_weak)
    return functools.reduce(operator.mul, [base] * int(b)) if b else base * 0 + 1


def choose(condition: Any, a: Any, b: Any) -> Value:
    recording, (dtype, is_weak) = recording_of(condition, a, b), operand_type(Op.WHERE, a, b)
    operands = node_of(condition, BOOL, recording), *(node_of(n, dtype, recording) for n in (a, b))
    node = recording.add(Op.WHERE, dtype, *operands)
    return Value(recording, node, is_weak and kind_of(condition)[1])


def logical(op: Op) -> Callable[..., Value]:
    return lambda a, b: apply(op, a != 0, b != 0)


def sign(a: Value) -> Value:
    return choose(a > 0, 1, a if a.dtype.kind == "u" else choose(a < 0, -1, abs(a)))


COMPARISONS = "less less_equal greater greater_equal equal not_equal".split()
# By NumPy's names. The first entry serves all that need nothing beyond their row of the table.
UFUNCS: dict[str, Callable[..., Value]] = {
    **{
        op.row.compute.__name__: functools.partial(apply, op)
        for op in Op
        if isinstance(op.row.compute, np.ufunc)
    },
    **{name: comparison(Op[name.upper()]) for name in COMPARISONS},
    **{name: rounding(Op[name.upper()]) for name in ("floor", "ceil", "trunc")},
    "add": additive(Op.ADD),
    "subtract": additive(Op.SUBTRACT),
    "multiply": with_bools_as(Op.AND, Op.MULTIPLY),
    "minimum": with_bools_as(Op.AND, Op.MINIMUM),
    "maximum": with_bools_as(Op.OR, Op.MAXIMUM),
    "left_shift": of_integers(Op.LEFT_SHIFT, "<<"),
    "right_shift": of_integers(Op.RIGHT_SHIFT, ">>"),
    "bitwise_and": of_integers(Op.AND, "&"),
    "bitwise_or": of_integers(Op.OR, "|"),
    "bitwise_xor": of_integers(Op.XOR, "^"),
    "logical_and": logical(Op.AND),
    "logical_or": logical(Op.OR),
    "logical_xor": logical(Op.XOR),
    "logical_not": lambda a: UFUNCS["equal"](a, 0),
    "power": power,
    "negative": negative,
    "positive": positive,
    "invert": invert,
    "absolute": absolute,
    "sign": sign,
    "square": square,
}
MATH = {op.name.lower() for op in Op if op.row.cpp.startswith("halogen::math::")}
NUMPYS_REDUCTIONS = ("fromnumeric.py", "_methods.py")


def method(name: str, is_reflected: bool = False) -> Callable[..., Any]:
    def operation(*operands: Any) -> Any:
        # np.sum of a plain list adds its items with their own +, but would widen small integers.
        if sys._getframe(1).f_code.co_filename.endswith(NUMPYS_REDUCTIONS):
            operands = tuple(map(widened, operands))
        return each(UFUNCS[name], *(operands[::-1] if is_reflected else operands))

    return operation


def strong(value: Value) -> Value:
    """What NumPy's functions give is never a Python number."""
    return Value(value.recording, value.node)


class Value(Traced):
    """A number that each cell has, or that is not known until the model runs."""

    __slots__ = ("dtype", "is_weak", "node", "recording")

    def __init__(self, recording: Recording, node: Node, is_weak: bool = False) -> None:
        self.recording, self.node, self.dtype, self.is_weak = recording, node, node.dtype, is_weak

    def __repr__(self) -> str:
        return f"<a traced {self.dtype}>"

    def astype(self, dtype: Any) -> Value:
        wanted = np.dtype(dtype)
        if wanted == np.float16:
            return apply(Op.ROUND_TO_HALF, self.astype(FLOAT32))
        kind_of(wanted.type(0))
        return converted(strong(self), wanted, self.recording, is_weak=False)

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
        return apply(Op.RINT, self).astype(INT) if self.dtype.kind == "f" else self

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __deepcopy__(self, memo: Any) -> Value:
        return self

    def __array_ufunc__(self, ufunc: np.ufunc, how: str, *operands: Any, **options: Any) -> Any:
        name = ufunc.__name__
        if (ours := name.replace("arc", "a")) in MATH:
            raise mistake(f"np.{name} has other bits on each machine: use hg.math.{ours}")
        if name not in UFUNCS or how != "__call__" or options:
            raise mistake(f"np.{name} has no equivalent in a model: see hg.math for what there is")
        return each(lambda *numbers: strong(UFUNCS[name](*numbers)), *operands)

    def __array_function__(self, function: Any, types: Any, operands: Any, options: Any) -> Any:
        if function is np.where and len(operands) == 3:
            return each(
                lambda c, a, b: (
                    strong(choose(c, a, b)) if is_traced([c, a, b]) else np.where(c, a, b)[()]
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
