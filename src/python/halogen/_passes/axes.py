"""Moves what depends only on the place along a stretched axis into tables, which `prepare` fills."""

from dataclasses import replace

from .._ir.graph import Along, Beside, Graph, Node, cost_of
from .._ir.model import Function, TracedModel, rewritten
from .._ir.operations import Op
from .dependence import along_axes

MOST_TABLES = 48  # Each takes some 50 of the 4,096 bytes that a GPU's kernel may be given.


def hoist_along_axes(traced: TracedModel) -> TracedModel:
    graph = Graph()
    tables: dict[Node, Along] = {}

    def on_its_axis(node: Node, operands: tuple[Node, ...]) -> Node | None:
        if node.op is not Op.WIDTH:
            return None
        axis, offset = node.detail
        own = tuple(by * (letter == axis) for letter, by in zip("xyz", offset))
        return graph.add(node.op, node.dtype, (), Beside(axis, own), node.line)

    def hoisted(function: Function) -> Function:
        axes = along_axes(traced, function.nodes)
        used = {operand for node in function.nodes if node not in axes for operand in node.operands}
        used.update(part for parts in function.results.values() for part in parts)
        worthwhile = [node for node in axes if node in used and node.op is not Op.POSITION]
        found = {}
        for node in sorted(worthwhile, key=lambda each: -cost_of([each])):
            (value,) = rewritten([node], graph, on_its_axis)
            if value not in tables and len(tables) < MOST_TABLES:
                tables[value] = Along(traced.free_name(f"along{len(tables)}"), axes[node])
            if value in tables:
                found[node] = tables[value]
        own = Graph()

        def read(node: Node, operands: tuple[Node, ...]) -> Node | None:
            return (
                own.add(Op.ALONG, node.dtype, (), found[node], node.line) if node in found else None
            )

        return function.rewritten(own, read) if found else function

    return replace(
        traced,
        stages=list(map(hoisted, traced.stages)),
        terms=list(map(hoisted, traced.terms)),
        along={table: Function(table.name, {"": (value,)}) for value, table in tables.items()},
    )
