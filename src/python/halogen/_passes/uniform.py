"""Moves what is the same for all cells and steps into members, which `prepare` sets."""

from dataclasses import replace

from .._ir.graph import Graph, Node, cost_of, needed_by
from .._ir.model import Function, TracedModel, rewritten, stretched_axes
from .._ir.operations import Op
from .dependence import dependences

MOST_VALUES = 128  # A GPU's kernel takes the model among its arguments, which hold 4 KiB in all.
WHILE_STEPPING = ("active", "boundary", "stable_dt", "output")


def hoist_uniform(traced: TracedModel) -> TracedModel:
    graph = Graph()
    names: dict[Node, str] = {}

    def is_mean(node: Node) -> bool:
        """A stretched axis's mean spacing, which only `prepare` knows."""
        return node.op is Op.SPACING and node.detail in stretched_axes(traced.model)

    def hoisted(function: Function) -> Function:
        on = dependences(traced, function.nodes)
        used = {operand for node in function.nodes if on[node] for operand in node.operands}
        used.update(part for parts in function.results.values() for part in parts)
        worthwhile = [
            node
            for node in function.nodes
            if node in used and not on[node] and (node.operands or is_mean(node))
        ]
        members = {}
        for node in sorted(worthwhile, key=lambda each: -cost_of([each])):
            (value,) = rewritten([node], graph)
            if value not in names and (
                len(names) < MOST_VALUES or any(map(is_mean, needed_by([node])))
            ):
                names[value] = traced.free_name(f"uniform{len(names)}")
            if value in names:
                members[node] = names[value]
        own = Graph()

        def member(node: Node, operands: tuple[Node, ...]) -> Node | None:
            name = members.get(node)
            return own.add(Op.MEMBER, node.dtype, (), name, node.line) if name else None

        return function.rewritten(own, member)

    def with_means(function: Function) -> Function:
        return hoisted(function) if any(map(is_mean, function.nodes)) else function

    return replace(
        traced,
        along={table: with_means(function) for table, function in traced.along.items()},
        medium_terms=list(map(with_means, traced.medium_terms)),
        stages=list(map(hoisted, traced.stages)),
        terms=list(map(hoisted, traced.terms)),
        others={k: hoisted(v) if k in WHILE_STEPPING else v for k, v in traced.others.items()},
        uniform=Function("prepare", {name: (value,) for value, name in names.items()}),
    )
