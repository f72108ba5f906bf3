"""A whole traced model: its fields, and a graph for each of its functions."""

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._declarations import Layer
from .graph import Along, Beside, Field, Graph, Node, Offset, Read, exact, needed_by
from .operations import Op

# Is given a node and its new operands. It returns the node to take its place, or None to keep it.
Change = Callable[[Node, tuple[Node, ...]], Node | None]


def stretched_axes(model: Any) -> str:
    named = getattr(model, "stretched", "")
    return "".join(axis for axis in "xyz" if isinstance(named, str) and axis in named)


def width_of(model: Any, axis: str, offset: Offset) -> tuple[Op, Any]:
    """The operation and the detail of a node for the width of the cell at an offset."""
    return (Op.WIDTH, Beside(axis, offset)) if axis in stretched_axes(model) else (Op.SPACING, axis)


def centre_of(axis: str, offset: Offset) -> tuple[Op, Any]:
    """The same for its coordinate."""
    own = tuple(by * (letter == axis) for letter, by in zip("xyz", offset))
    return (Op.CENTRE, Beside(axis, own)) if any(own) else (Op.COORDINATE, axis)


def rewritten(results: Sequence[Node], graph: Graph, change: Change | None = None) -> list[Node]:
    """Those nodes in another graph, with all that they need, in the same order."""
    new: dict[Node, Node] = {}
    for node in needed_by(results):
        operands = tuple(new[operand] for operand in node.operands)
        made = change(node, operands) if change else None
        if made is None:
            made = graph.add(node.op, node.dtype, operands, node.detail, node.line)
            made.name = made.name or node.name
        new[node] = made
    return [new[node] for node in results]


@dataclass(frozen=True, eq=False)
class Function:
    """One of a model's functions, one stage of its update, a term, or a function to reduce or assign.

    `results` has a node for each component of each field that it gives. A function that returns
    plain numbers has them under the name "".
    """

    name: str
    results: dict[str, tuple[Node, ...]]

    @functools.cached_property
    def nodes(self) -> list[Node]:
        """Those that the results need, each after its operands."""
        return needed_by(node for parts in self.results.values() for node in parts)

    def with_op(self, *ops: Op) -> list[Node]:
        return [node for node in self.nodes if node.op in ops]

    def reads(self) -> list[Read]:
        return [node.detail for node in self.with_op(Op.READ)]

    def cost(self) -> int:
        """Of one call, in additions. A read counts as one."""
        return sum(node.op.row.cost + (node.op is Op.READ) for node in self.nodes)

    def rewritten(self, graph: Graph, change: Change) -> "Function":
        old = [node for parts in self.results.values() for node in parts]
        new = iter(rewritten(old, graph, change))
        return Function(
            self.name, {k: tuple(next(new) for _ in v) for k, v in self.results.items()}
        )

    def members(self) -> set[str]:
        """The parameters, derived values and tables that it uses."""
        return {node.detail for node in self.with_op(Op.MEMBER, Op.TABLE, Op.TABLE_SIZE)}

    @functools.cached_property
    def structure(self) -> tuple[Hashable, ...]:
        """Equal for two functions that do the same operations. It has an item for each node."""
        place = {node: i for i, node in enumerate(self.nodes)}.__getitem__
        return (
            *((n.op, n.dtype, exact(n.detail), *map(place, n.operands)) for n in self.nodes),
            tuple((name, *map(place, parts)) for name, parts in self.results.items()),
        )


@dataclass(frozen=True)
class TracedModel:
    model: Any  # The hg.Model, for its stencil, members and settings.
    fields: dict[str, Field]
    layers: list[Layer]
    stages: list[Function]  # Of update. Each has only the fields that it changes.
    others: dict[str, Function]  # By name.
    max_fused_steps: int | None = None
    # What passes have taken out. Each term reads only earlier ones, and its fields are in `fields`.
    uniform: Function = Function("prepare", {})
    medium_terms: list[Function] = field(default_factory=list)
    terms: list[Function] = field(default_factory=list)
    along: dict[Along, Function] = field(default_factory=dict)

    def functions(self) -> Iterator[Function]:
        yield from self.stages
        yield from self.others.values()

    def field_of(self, struct: str, name: str) -> Field:
        """The terms' fields are listed under both names, as theirs are not unique."""
        return self.fields.get(f"{struct}.{name}") or self.fields[name]

    def parts_of(self, stage: Function) -> list[Function]:
        """All that runs for a cell in that stage: the terms that it needs, itself and `active`."""
        parts = [stage]
        for term in reversed(self.terms):
            if any(read.field.struct == term.name for part in parts for read in part.reads()):
                parts.insert(0, term)
        return parts + [self.others[name] for name in self.others if name == "active"]

    def free_name(self, name: str) -> str:
        """For something that a pass adds to the model."""
        while name in self.model._members or name == type(self.model).__name__:
            name += "x"
        return name
