"""What is noted during one call of a traced function."""

import os
import sys
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from .._errors import mistake
from .._ir.graph import Graph, Line, Node
from .._ir.operations import FLOAT, DType, Op

NOT_USERS = (
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    os.path.dirname(np.__file__) + os.sep,
    "<__array_function__",
    "<frozen ",
)
LARGEST_FLOAT32 = float(np.finfo(np.float32).max)
LARGEST_EXACT_INTEGER = 2**53  # In a double.


def users_line(skipped: tuple[str, ...] = NOT_USERS) -> Line:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_code.co_filename.startswith(skipped):
        frame = frame.f_back
    return Line(frame.f_code.co_filename, frame.f_lineno) if frame else Line("halogen", 0)


def scalar(number: Any, dtype: DType) -> Any:
    """A plain number in that type. As in NumPy 2, a Python int must fit an integer type."""
    if isinstance(number, int) and dtype.kind in "iu":
        if not np.iinfo(dtype).min <= number <= np.iinfo(dtype).max:
            raise mistake(f"the number {number} does not fit {dtype}")
        return dtype.type(number)
    if type(number) in (int, float) and dtype.kind == "f" and abs(number) <= LARGEST_FLOAT32:
        return dtype.type(number)
    with np.errstate(all="ignore"):
        return np.asarray(number).astype(dtype)[()]


@dataclass
class Changes:
    """The assignments to one copy of a cell. Unless one of them is used, they are lost."""

    names: set[str] = field(default_factory=set)
    unused: Line | None = None

    def note_write(self, name: str) -> None:
        self.names.add(name)
        self.unused = users_line()

    def note_read(self, name: str) -> None:
        if name in self.names:
            self.unused = None


class Recording:
    def __init__(self, captures_constants: bool = False) -> None:
        """With `captures_constants`, numbers go into `captured` and not into the graph.

        A function that is called with other numbers then need not be compiled again.
        """
        self.graph = Graph()
        self.captured: list[float] | None = [] if captures_constants else None
        self.changes: list[Changes] = []
        self.is_open = True
        # NumPy drops this error when an array is indexed, and raises an IndexError of its own.
        self.refused_index: Exception | None = None

    def add(self, op: Op, dtype: DType, *operands: Node, detail: Any = None) -> Node:
        return self.graph.add(op, dtype, operands, detail, users_line())

    def constant(self, number: Any, dtype: DType) -> Node:
        value = scalar(number, dtype)
        if self.captured is None or (dtype.kind != "f" and abs(int(value)) > LARGEST_EXACT_INTEGER):
            return self.add(Op.CONSTANT, dtype, detail=value)
        self.captured.append(float(value))
        node = self.add(Op.CAPTURED, FLOAT, detail=len(self.captured) - 1)
        return node if dtype == FLOAT else self.add(Op.CAST, dtype, node)

    def new_changes(self) -> Changes:
        self.changes.append(Changes())
        return self.changes[-1]
