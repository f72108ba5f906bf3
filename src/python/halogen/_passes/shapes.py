"""Finds the nodes that are one another, moved by some cells."""

import operator
from collections import defaultdict
from collections.abc import Container, Hashable, Iterable
from dataclasses import dataclass

from .._ir.graph import Node, Offset, exact
from .._ir.model import Function, TracedModel
from .._ir.operations import Op
from .dependence import On, along_axes, dependences


def plus(a: Offset, b: Offset) -> Offset:
    return tuple(map(operator.add, a, b))


def minus(a: Offset, b: Offset) -> Offset:
    return tuple(map(operator.sub, a, b))


@dataclass(eq=False)
class Shape:
    """What such nodes have in common. Each of them has a *place*, which is that of its first read."""

    cost: int  # Of its own operation. A read counts as one.
    size: int  # Of its value, in bytes.
    on: On
    parts: tuple[tuple["Shape", Offset], ...]  # Its operands that vary in space, from its place.

    def cost_down_to(self, stored: Container["Shape"]) -> int:
        """Of computing it once, if those others can be read."""
        waiting, seen, cost = list(self.parts), set(self.parts), self.cost
        while waiting:
            shape, place = waiting.pop()
            cost += 1 if shape in stored else shape.cost
            parts = () if shape in stored else shape.parts
            new = {(part, plus(place, by)) for part, by in parts} - seen
            seen |= new
            waiting += new
        return cost


class Shapes:
    """Those of some of a model's stages."""

    def __init__(self, traced: TracedModel, stages: Iterable[Function]) -> None:
        self.centre: Offset = (0,) * traced.model.stencil.dims
        self.of: dict[Node, tuple[Shape, Offset]] = {}
        # For each shape that varies in space, operands first: a node for each of its places.
        self.nodes: dict[Shape, dict[Offset, Node]] = defaultdict(dict)
        self.users: dict[Shape, set[Shape]] = defaultdict(set)
        self._known: dict[Hashable, Shape] = {}
        for stage in stages:
            in_tables = along_axes(traced, stage.nodes)
            for node, on in dependences(traced, stage.nodes).items():
                self._add(node, on, node in in_tables)

    def _add(self, node: Node, on: On, is_in_table: bool) -> None:
        """What will be in a table costs as much as a read."""
        operands = [self.of[operand] for operand in node.operands]
        places = [place for shape, place in operands if On.PLACE in shape.on]
        place, detail = (places[0] if places else self.centre), exact(node.detail)
        if node.op in (Op.READ, Op.WIDTH):
            place, detail = node.detail.offset, node.detail._replace(offset=())
        parts = tuple((s, minus(at, place) if On.PLACE in s.on else ()) for s, at in operands)
        key = (node.op, node.dtype, detail, parts)
        if key not in self._known:
            cost = 1 if node.op is Op.READ or is_in_table else node.op.row.cost
            varying = tuple(part for part in parts if part[1] and not is_in_table)
            self._known[key] = Shape(cost, node.dtype.itemsize, on, varying)
        shape = self._known[key]
        self.of[node] = shape, place
        if On.PLACE in on:
            self.nodes[shape].setdefault(place, node)
        for part, _ in shape.parts:
            self.users[part].add(shape)

    def footprint(self, shape: Shape) -> frozenset[Offset]:
        """Its places, all moved so that they lie around the centre."""
        places = self.nodes[shape]
        middle = tuple((min(along) + max(along)) // 2 for along in zip(*places))
        return frozenset(minus(place, middle) for place in places)
