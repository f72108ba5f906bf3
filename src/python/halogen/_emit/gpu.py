"""Prints a function for a GPU, whose divisions are quicker in groups: see quotients.hpp."""

from collections import deque
from collections.abc import Iterator

from .._ir.graph import Node
from .._ir.operations import FLOAT32, Op
from .body import ATOM, NumberBody, Piece

LARGEST_GROUP = 10
MOST_WAITING = 64  # Operations that wait for a group, and whose operands hold registers meanwhile.
MODEST = 2.0**20


def is_division(node: Node) -> bool:
    return node.op is Op.DIVIDE and node.dtype == FLOAT32


def is_modest(node: Node) -> bool:
    return node.op is Op.CONSTANT and bool(1 / MODEST <= abs(node.detail) <= MODEST)


class GpuBody(NumberBody):
    def steps(self) -> Iterator[list[Node]]:
        """Holds divisions back, with all that needs them, until there are enough."""
        coming = deque(node for step in super().steps() for node in step)
        while coming:
            group: list[Node] = []
            waiting: dict[Node, None] = {}
            while coming and len(group) < LARGEST_GROUP and len(waiting) < MOST_WAITING:
                node = coming.popleft()
                if any(operand in waiting or operand in group for operand in node.operands):
                    waiting[node] = None
                elif is_division(node):
                    group.append(node)
                else:
                    yield [node]
            if group:
                yield group
            coming.extendleft(reversed(waiting))

    def expressions(self, step: list[Node], operands: list[list[Piece]]) -> list[Piece]:
        if len(step) == 1:
            return super().expressions(step, operands)
        modest = sum(is_modest(node.operands[0]) << i for i, node in enumerate(step))
        lists = (f"{{{{{', '.join(text for text, _ in side)}}}}}" for side in zip(*operands))
        call = f"halogen::detail::quotients<{modest}, {len(step)}>({', '.join(lists)})"
        name = self.declare("auto", "", call)
        return [(f"{name}.of[{i}]", ATOM) for i in range(len(step))]
