"""Nodes, and the graphs that hold them."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._declarations import Layer
from .._numbers import Number
from .operations import DType, Op

Offset = tuple[int, ...]


class Line(NamedTuple):
    """Of the user's Python."""

    file: str
    number: int

    def __str__(self) -> str:
        return f"{self.file}:{self.number}"


@dataclass(frozen=True, eq=False)
class Field:
    struct: str  # "Cell", "Medium", "Output", or the name of a term.
    name: str
    number: Number
    is_scratch: bool = False
    layer: Layer | None = None
    is_fixed: bool = False  # Steps do not change it.

    @property
    def components(self) -> Sequence[int | None]:
        """As a Read names them."""
        return range(self.number.length) if self.number.length else [None]


class Read(NamedTuple):
    """One number of a field, in the cell at an offset."""

    field: Field
    component: int | None
    offset: Offset
    is_previous: bool = False


class Beside(NamedTuple):
    """One axis of the cell at an offset."""

    axis: str
    offset: Offset


class Along(NamedTuple):
    """A table with a number for each place along an axis."""

    name: str
    axis: str


@dataclass(eq=False, repr=False, slots=True)
class Node:
    """One operation. Its operands already have the types in which it is carried out."""

    op: Op
    dtype: DType
    operands: tuple["Node", ...]
    detail: Any  # What else the operation needs: see Op.
    index: int  # Its place in the graph, which is after those of its operands.
    line: Line  # Where the user first wrote it.
    name: str = ""  # Of a Python variable that held it.

    def __repr__(self) -> str:
        operands = [f"%{operand.index}" for operand in self.operands]
        detail = [] if self.detail is None else [repr(self.detail)]
        return f"%{self.index}: {self.dtype} = {self.op.name}({', '.join(detail + operands)})"


def exact(detail: Any) -> Hashable:
    """A key that tells 0.0 from -0.0, and finds a NaN equal to itself."""
    return detail.tobytes() if isinstance(detail, np.generic) else detail  # type: ignore[no-any-return]


class Graph:
    """Makes the nodes of one function. An operation that is repeated gives the same node."""

    def __init__(self) -> None:
        self._nodes: dict[Hashable, Node] = {}

    def add(
        self, op: Op, dtype: DType, operands: tuple[Node, ...], detail: Any, line: Line
    ) -> Node:
        key = (op, dtype, operands, exact(detail))
        node = self._nodes.get(key)
        if node is None:
            node = self._nodes[key] = Node(op, dtype, operands, detail, len(self._nodes), line)
        return node


def needed_by(results: Iterable[Node]) -> list[Node]:
    """Those nodes and all that they are computed from, in the order in which they were made."""
    waiting = list(results)
    found = set(waiting)
    while waiting:
        for operand in waiting.pop().operands:
            if operand not in found:
                found.add(operand)
                waiting.append(operand)
    return sorted(found, key=lambda node: node.index)


def cost_of(results: Iterable[Node]) -> int:
    """Of computing those nodes, in additions."""
    return sum(node.op.row.cost for node in needed_by(results))
