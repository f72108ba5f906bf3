"""Values that record what is done to them, with the types that NumPy 2 would give."""

from __future__ import annotations

import functools
import operator
from typing import Any, NoReturn

import numpy as np

from .._errors import NotReal, mistake, place_of
from .._ir.graph import Node, needed_by
from .._ir.operations import BOOL, FLOAT, FLOAT32, INT, INT32, DType, Op, in_engine
from .._vectors import is_complex, is_traced
from .operand import Operand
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
    if is_complex(number):
        raise NotReal(
            f"{place_of()}: a complex number is no real one: take its .real, .imag or abs"
        )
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


def evaluated(op: Op, *numbers: Any) -> Any:
    """The same, or of plain numbers and arrays with the type and the bits that a model would have."""
    if is_traced(numbers):
        return apply(op, *numbers)
    samples = [np.zeros((), np.asarray(n).dtype) if np.ndim(n) else n for n in numbers]
    dtype, is_weak = operand_type(op, *samples)
    result = in_engine(op.name.lower(), *(np.asarray(number, dtype) for number in numbers))
    return float(result) if is_weak else result


def choose(condition: Any, a: Any, b: Any) -> Value:
    recording, (dtype, is_weak) = recording_of(condition, a, b), operand_type(Op.WHERE, a, b)
    operands = node_of(condition, BOOL, recording), *(node_of(n, dtype, recording) for n in (a, b))
    node = recording.add(Op.WHERE, dtype, *operands)
    return Value(recording, node, is_weak and kind_of(condition)[1])


class Value(Operand):
    """A real number that each cell has, or that is not known until the model runs."""

    __slots__ = ("dtype", "is_weak", "node", "recording")

    def __init__(self, recording: Recording, node: Node, is_weak: bool = False) -> None:
        self.recording, self.node, self.dtype, self.is_weak = recording, node, node.dtype, is_weak

    def strong(self) -> Value:
        return Value(self.recording, self.node)

    @property
    def real(self) -> Value:
        return self

    @property
    def imag(self) -> Value:
        return converted(0, self.dtype, self.recording, self.is_weak)

    def astype(self, dtype: Any) -> Any:
        wanted = np.dtype(dtype)
        if wanted == np.float16:
            return apply(Op.ROUND_TO_HALF, self.astype(FLOAT32))
        if wanted.kind == "c":
            return (self + 0j).astype(wanted)
        kind_of(wanted.type(0))
        return converted(self.strong(), wanted, self.recording, is_weak=False)

    def __index__(self) -> NoReturn:
        self.recording.refused_index = mistake(
            "a cell's value or a parameter cannot be an index, an offset or a count: use "
            "hg.where or an hg.Table, or leave the attribute without a type, so that it is a constant"
        )
        raise self.recording.refused_index

    __hash__ = __index__

    def __round__(self) -> Any:
        return apply(Op.RINT, self).astype(INT) if self.dtype.kind == "f" else self


def whole_number(number: Any) -> int:
    try:
        return operator.index(number)
    except TypeError:
        raise mistake(f"{number!r} is no whole number") from None
