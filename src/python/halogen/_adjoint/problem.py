"""What a gradient asks for, and so which derivatives the adjoint must carry."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from .._ir.graph import Field, Node
from .._ir.model import Function, TracedModel
from .._ir.operations import Op
from .sweep import LEAVES

Target = Field | str  # A field, or the name of a parameter.


class Rule(NamedTuple):
    """Of one face."""

    kind: str  # As in --boundary.
    value: float = 0.0
    # A field's name, a component or -1 for all, a kind and a value. The last that applies holds.
    entries: tuple[tuple[str, int, str, float], ...] = ()

    def of(self, field: Field, component: int | None) -> "Rule":
        own = [
            each for each in self.entries if each[:2] in ((field.name, -1), (field.name, component))
        ]
        return Rule(*own[-1][2:]) if own else Rule(self.kind, self.value)

    def kinds(self) -> set[str]:
        return {self.kind, *(kind for _, _, kind, _ in self.entries)}


Faces = tuple[Rule, ...]  # By Face.


def target_of(leaf: Node) -> Target:
    target: Target = leaf.detail if leaf.op is Op.MEMBER else leaf.detail.field
    return target


def in_order(traced: TracedModel, targets: Container[Target]) -> list[Target]:
    """As the model declares them, and so in one order on all ranks."""
    return [each for each in (*traced.fields.values(), *traced.model._members) if each in targets]


def inputs_of(traced: TracedModel, function: Function) -> dict[Target, set[Target]]:
    """For each field that the function gives, all that it has a derivative for."""
    found: dict[Node, frozenset[Target]] = {}
    for node in function.nodes:
        found[node] = frozenset()
        if node.dtype.kind == "f" and node.op in LEAVES:
            found[node] = frozenset([target_of(node)])
        elif node.dtype.kind == "f" and node.op.row.derivative is not None:
            found[node] = found[node].union(*(found[operand] for operand in node.operands))
    return {
        traced.fields[name]: set().union(*(found[node] for node in parts))
        for name, parts in function.results.items()
    }


def reached(start: Iterable[Target], edges: list[tuple[Target, Target]]) -> set[Target]:
    found = set(start)
    while more := {to for source, to in edges if source in found} - found:
        found |= more
    return found


@dataclass(frozen=True)
class Problem:
    faces: Faces
    carried: frozenset[Target]  # What lies on a path from the inputs to the results.
    remembered: frozenset[Target]  # Those of them whose previous levels do too.
    sources: frozenset[Target]  # The fields whose sources are among the inputs.

    @staticmethod
    def of(
        traced: TracedModel,
        faces: Faces,
        functions: list[Function],
        inputs: Iterable[Target],
        results: Iterable[Target],
        previous_results: Iterable[Target] = (),
        sources: Iterable[Target] = (),
    ) -> "Problem":
        """`functions` are those that have run besides the steps."""
        functions = [*traced.stages, *functions]
        if any("model" in rule.kinds() for rule in faces):
            functions.append(traced.others["boundary"])
        edges = [
            (source, field)
            for function in functions
            for field, found in inputs_of(traced, function).items()
            for source in found
        ]
        useful = reached([*results, *previous_results], [(b, a) for a, b in edges])
        carried = frozenset(reached([*inputs, *sources], edges) & useful)
        earlier = [read.field for each in functions for read in each.reads() if read.is_previous]
        remembered = carried.intersection([*earlier, *previous_results])
        return Problem(faces, carried, remembered, frozenset(f for f in sources if f in carried))

    def is_periodic(self, axis: int) -> bool:
        return self.faces[2 * axis].kind == "periodic"
