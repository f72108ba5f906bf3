"""What each node's value depends on."""

import enum
from collections.abc import Iterable

from .._ir.graph import Node
from .._ir.model import TracedModel, stretched_axes
from .._ir.operations import Op


class On(enum.Flag):
    """A node that depends on none of these is the same for all cells, until the model changes."""

    NOTHING = 0
    TABLE = enum.auto()
    PLACE = enum.auto()  # Its cell's position, or media.
    STEP = enum.auto()  # What may change with each step.
    CELLS = PLACE | STEP


LEAVES = {
    On.TABLE: (Op.TABLE, Op.TABLE_SIZE, Op.CAPTURED),
    On.PLACE: (Op.POSITION, Op.COORDINATE, Op.CENTRE, Op.WIDTH, Op.ALONG, Op.INSIDE),
    On.STEP: (Op.STEP, Op.TIME),
    On.CELLS: (
        Op.HAS,
        Op.RANDOM,
        Op.NORMAL,
        Op.RANDOM_AT,
        Op.NORMAL_AT,
        Op.READ_INWARD,
        Op.FACE,
        Op.AXIS,
        Op.STAGE,
        Op.DEPTH,
    ),
}
OWN = {op: on for on, ops in LEAVES.items() for op in ops}


def dependences(traced: TracedModel, nodes: Iterable[Node]) -> dict[Node, On]:
    """`nodes` come after their operands."""
    found: dict[Node, On] = {}
    for node in nodes:
        on = OWN.get(node.op, On.NOTHING)
        if node.op is Op.READ:
            on = On.PLACE if node.detail.field.is_fixed else On.CELLS
        elif node.op is Op.DT and "stable_dt" in traced.others:
            on = On.STEP
        for operand in node.operands:
            on |= found[operand]
        found[node] = on
    return found


def along_axes(traced: TracedModel, nodes: list[Node]) -> dict[Node, str]:
    """Those nodes that depend only on the place along one stretched axis, with that axis."""
    on, stretched = dependences(traced, nodes), stretched_axes(traced.model)
    found: dict[Node, str] = {}
    for node in nodes if stretched else ():
        axes = {found.get(operand, "") for operand in node.operands if on[operand]}
        if node.op in (Op.POSITION, Op.COORDINATE):
            axes = {node.detail}
        elif node.op in (Op.CENTRE, Op.WIDTH):
            axes = {node.detail.axis}
        if on[node] == On.PLACE and len(axes) == 1 and axes <= set(stretched):
            (found[node],) = axes
    return found
