"""Finds a model's `active` where every result is `where(mask, new, old)`."""

from dataclasses import replace

import numpy as np

from .._ir.graph import Field, Graph, Node, Read
from .._ir.model import Function, TracedModel, rewritten
from .._ir.operations import BOOL, Op
from .dependence import On, dependences

Mask = tuple[Node, bool]  # A condition, and the value that it has where a cell changes.


def is_old(node: Node, field: Field, component: int | None) -> bool:
    """Scratch starts each step as zero, so zero is all that an idle cell ever has of it."""
    if (
        node.op is Op.CAST
        and node.dtype.kind == "f"
        and np.can_cast(node.operands[0].dtype, node.dtype)
    ):
        node = node.operands[0]
        if node.dtype.kind != "f":
            return False
    if node.op is Op.CONSTANT:
        return field.is_scratch and not any(node.detail.tobytes())
    return node.op is Op.READ and node.detail == Read(
        field, component, (0,) * len(node.detail.offset)
    )


def choice_in(result: Node) -> Node:
    """A choice may have been made in a wider type than the field's."""
    return result.operands[0] if result.op is Op.CAST else result


def mask_of(traced: TracedModel, stage: Function) -> Mask | None:
    masks: set[Mask | None] = set()
    for name, parts in stage.results.items():
        field = traced.fields[name]
        for component, result in zip(field.components, parts):
            choice = choice_in(result)
            if choice.op is not Op.WHERE:
                masks.update(() if is_old(result, field, component) else [None])
                continue
            condition, if_so, otherwise = choice.operands
            kept = [is_old(each, field, component) for each in (otherwise, if_so)]
            masks.add((condition, kept[0]) if any(kept) else None)
    return masks.pop() if len(masks) == 1 else None


def as_function(mask: Mask) -> Function:
    condition, value = mask
    graph = Graph()
    (node,) = rewritten([condition], graph)
    return Function(
        "active", {"": (node if value else graph.add(Op.NOT, BOOL, (node,), None, node.line),)}
    )


def without(stage: Function, mask: Mask) -> Function:
    """What the stage computes in the cells that change."""
    condition, value = mask

    def taken(node: Node, operands: tuple[Node, ...]) -> Node | None:
        is_choice = node.op is Op.WHERE and node.operands[0] is condition
        return operands[1 if value else 2] if is_choice else None

    return stage.rewritten(Graph(), taken)


def find_mask(traced: TracedModel) -> TracedModel:
    if "active" in traced.others:
        return traced
    masks = [mask for stage in traced.stages if (mask := mask_of(traced, stage))]
    if len(masks) < len(traced.stages):
        return traced
    active, *others = map(as_function, masks)
    on = dependences(traced, active.nodes)[active.results[""][0]]
    if on & On.CELLS != On.PLACE or any(each.structure != active.structure for each in others):
        return traced
    stages = list(map(without, traced.stages, masks))
    return replace(traced, stages=stages, others=traced.others | {"active": active})
