"""A whole traced model: its fields, and a graph for each of its functions."""

import functools
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from .._declarations import Layer
from .graph import Field, Node, Read, exact, needed_by
from .operations import Op


@dataclass(frozen=True, eq=False)
class Function:
    """One of a model's functions, one stage of its update, or a function to reduce or assign.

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

    def functions(self) -> Iterator[Function]:
        yield from self.stages
        yield from self.others.values()
