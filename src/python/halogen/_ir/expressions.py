"""Writes nodes as formulas, for the passes that make new ones."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .evaluate import evaluate
from .graph import Graph, Line, Node
from .operations import BOOL, DType, Op


class Builder:
    """Adds to one graph, and works out whatever is constant."""

    def __init__(self, line: Line) -> None:
        self.graph, self.line = Graph(), line

    def constant(self, number: Any, dtype: DType) -> Expression:
        with np.errstate(all="ignore"):
            return self.make(Op.CONSTANT, dtype, detail=np.asarray(number).astype(dtype)[()])

    def make(self, op: Op, dtype: DType, *operands: Expression, detail: Any = None) -> Expression:
        known = [each.known for each in operands]
        if op is Op.WHERE and (known[0] is not None or operands[1].node is operands[2].node):
            return operands[1 if known[0] else 2]
        if op in (Op.AND, Op.OR) and dtype == BOOL and any(each is not None for each in known):
            fixed, other = operands if known[0] is not None else operands[::-1]
            return fixed if bool(fixed.known) == (op is Op.OR) else other
        node = self.graph.add(op, dtype, tuple(each.node for each in operands), detail, self.line)
        is_pure = op.row.compute is not None or op in (Op.CAST, Op.NARROW)
        if is_pure and all(each is not None for each in known):
            return self.constant(evaluate([node], lambda *unused: None)[0], dtype)
        return Expression(self, node)


def binary(op: Op, gives: DType | None = None) -> Callable[[Expression, Any], Expression]:
    def operation(a: Expression, b: Any) -> Expression:
        return a.builder.make(op, a.dtype if gives is None else gives, a, a.alike(b))

    return operation


@dataclass(frozen=True)
class Expression:
    """A node. The operands of an operation have one type, which a plain number takes too."""

    builder: Builder
    node: Node

    @property
    def dtype(self) -> DType:
        return self.node.dtype

    @property
    def known(self) -> Any:
        """Its value if it is a constant, or else None."""
        return self.node.detail if self.node.op is Op.CONSTANT else None

    def alike(self, other: Any) -> Expression:
        return other if isinstance(other, Expression) else self.builder.constant(other, self.dtype)

    def cast(self, dtype: DType) -> Expression:
        return self if dtype == self.dtype else self.builder.make(Op.CAST, dtype, self)

    def call(self, op: str, *others: Any) -> Expression:
        return self.builder.make(Op[op], self.dtype, self, *map(self.alike, others))

    def choose(self, if_so: Expression, otherwise: Any) -> Expression:
        return self.builder.make(Op.WHERE, if_so.dtype, self, if_so, if_so.alike(otherwise))

    def __neg__(self) -> Expression:
        if self.node.op is Op.NEGATIVE:
            return Expression(self.builder, self.node.operands[0])
        return self.call("NEGATIVE")

    def __invert__(self) -> Expression:
        return self.call("NOT")

    __add__, __sub__ = binary(Op.ADD), binary(Op.SUBTRACT)
    __mul__, __truediv__ = binary(Op.MULTIPLY), binary(Op.DIVIDE)
    __and__, __or__ = binary(Op.AND), binary(Op.OR)
    __lt__, __le__ = binary(Op.LESS, BOOL), binary(Op.LESS_EQUAL, BOOL)
    __gt__, __ge__ = binary(Op.GREATER, BOOL), binary(Op.GREATER_EQUAL, BOOL)
    equals = binary(Op.EQUAL, BOOL)


def total(parts: Iterable[Expression | None]) -> Expression | None:
    """None stands for zero."""
    given = [part for part in parts if part is not None]
    return functools.reduce(operator.add, given) if given else None
