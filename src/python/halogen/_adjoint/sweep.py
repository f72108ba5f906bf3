"""Goes backwards through one function, in one cell.

A derivative carries the conditions under which its value was used, and they are applied only where
it meets another. So a branch that was not taken may be NaN, and still adds exactly nothing.
"""

import functools
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .._ir.expressions import Builder, Expression
from .._ir.graph import Node
from .._ir.model import Function
from .._ir.operations import Op

LEAVES = (Op.READ, Op.READ_INWARD, Op.MEMBER)

Values = dict[Node, Expression]
# Is given a node and its operands' values. It returns the node's value, or None to compute it.
Resolver = Callable[[Node, list[Expression]], Expression | None]


def values_of(function: Function, builder: Builder, resolve: Resolver | None = None) -> Values:
    values: Values = {}
    for node in function.nodes:
        builder.line, operands = node.line, [values[each] for each in node.operands]
        value = resolve(node, operands) if resolve else None
        if value is None:
            value = builder.make(node.op, node.dtype, *operands, detail=node.detail)
        values[node] = value
    return values


class Part(NamedTuple):
    """A derivative where all the conditions hold. Elsewhere that is zero, whatever `value` is."""

    value: Expression
    conditions: frozenset[Expression] = frozenset()

    def applied(self) -> Expression:
        return all_of(self.conditions).choose(self.value, 0) if self.conditions else self.value


def all_of(conditions: Iterable[Expression]) -> Expression:
    return functools.reduce(operator.and_, sorted(conditions, key=lambda each: each.node.index))


def merged(parts: list[Part]) -> Part:
    common = frozenset.intersection(*(part.conditions for part in parts))
    groups: dict[frozenset[Expression], Expression] = {}
    for value, conditions in parts:
        own = conditions - common
        groups[own] = groups[own] + value if own in groups else value
    if all(groups):
        common |= {functools.reduce(operator.or_, map(all_of, groups))}
    applied = (Part(value, own).applied() for own, value in groups.items())
    return Part(functools.reduce(operator.add, applied), common)


def varying(function: Function, is_wanted: Callable[[Node], bool]) -> set[Node]:
    """The nodes that have a derivative for the leaves that are wanted."""
    found: set[Node] = set()
    for node in function.nodes:
        if node.dtype.kind == "f" and (
            is_wanted(node)
            if node.op in LEAVES
            else node.op.row.derivative is not None and not found.isdisjoint(node.operands)
        ):
            found.add(node)
    return found


def swept(
    function: Function,
    values: Values,
    seeds: Iterable[tuple[Node, Part]],
    is_wanted: Callable[[Node], bool],
) -> Values:
    """The derivatives for the leaves, from those for some results."""
    wanted = varying(function, is_wanted)
    parts: dict[Node, list[Part]] = defaultdict(list)
    for node, seed in seeds:
        parts[node].append(seed)
    found: Values = {}
    for node in reversed(function.nodes):
        if node not in parts or node not in wanted:
            continue
        values[node].builder.line = node.line
        own = merged(parts[node])
        if node.op in LEAVES:
            found[node] = own.applied()
            continue
        assert node.op.row.derivative is not None
        given = [values[operand] for operand in node.operands]
        for operand, part in zip(
            node.operands, node.op.row.derivative(own.value, values[node], *given)
        ):
            condition, value = part if isinstance(part, tuple) else (None, part)
            if condition is not None and condition.known is None:
                parts[operand].append(Part(value, own.conditions | {condition}))
            elif value is not None and (condition is None or condition.known):
                parts[operand].append(Part(value, own.conditions))
    return dict(reversed(found.items()))
