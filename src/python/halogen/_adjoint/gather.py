"""Brings each derivative from the cell that made a read to the cell that was read.

A cell gathers from its readers, so nothing is scattered, and the sums have one order on any ranks.
It also gathers for each ghost that was made from it.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable

from .._ir.expressions import Expression, total
from .._ir.graph import Field, Node, Offset, needed_by
from .._ir.model import rewritten
from .._ir.operations import BOOL, DType, Op
from .._passes.dependence import On, dependences
from .._passes.shapes import minus, plus
from .forward import Forward, Near, changed, depth_of, outward
from .layout import Stage
from .problem import Target, target_of
from .sweep import Part, swept

Slot = tuple[Target, int | None]  # And a component.
# For each number, and each offset at which it is read: the derivative for that read.
Reads = dict[Slot, dict[Offset, Expression]]
# Gives such a derivative as the cell at an offset has it; zero if that is a ghost.
Fetch = Callable[[Expression, Offset], Expression]


class CannotMove(Exception):
    """A derivative cannot be computed from another cell than its own."""


def computed_again(forward: Forward) -> Fetch:
    """Computes the reader's derivative in the gathering cell."""
    builder = forward.builder

    def fetch(derivative: Expression, by: Offset) -> Expression:
        def moved(node: Node, operands: tuple[Node, ...]) -> Node | None:
            if node.op is Op.READ:
                read = node.detail._replace(offset=plus(node.detail.offset, by))
                if forward.layout.stencil.contains(read.offset):
                    return builder.make(Op.READ, node.dtype, detail=read).node
                raise CannotMove
            if node.op is Op.WIDTH:
                return forward.width(
                    "xyz".index(node.detail.axis), plus(node.detail.offset, by)
                ).node
            if node.op in (
                Op.POSITION,
                Op.COORDINATE,
                Op.CENTRE,
                Op.INSIDE,
                Op.HAS,
                Op.RANDOM_AT,
                Op.NORMAL_AT,
            ):
                raise CannotMove
            return None

        found = Expression(builder, rewritten([derivative.node], builder.graph, moved)[0])
        # In a ghost, the factor bar_ is zero, and a medium is that of a cell. Others may give NaN.
        reads = [node.detail for node in needed_by([derivative.node]) if node.op is Op.READ]
        is_safe = all(
            not any(read.offset) if read.field.is_fixed else read.field.name.startswith("bar_")
            for read in reads
        )
        if is_safe or all(forward.problem.is_periodic(axis) for axis, n in enumerate(by) if n):
            return found
        return builder.make(Op.INSIDE, BOOL, detail=by).choose(found, 0)

    return fetch


def stored(reads: Reads, first: Forward, second: Forward) -> tuple[Stage, Fetch]:
    """What a first stage must write, and how a second one fetches it.

    Derivatives that differ by a factor which all cells share are stored as one.
    """
    factored = {
        each: factors_of(first, each) for found in reads.values() for each in found.values()
    }
    by_type: dict[DType, list[Node]] = defaultdict(list)
    for rest in dict.fromkeys(rest.node for rest, _ in factored.values()):
        by_type[rest.dtype].append(rest)
    fields = {dtype: first.layout.spread(dtype, len(nodes)) for dtype, nodes in by_type.items()}

    def fetch(derivative: Expression, by: Offset) -> Expression:
        rest, factors = factored[derivative]
        found = second.read(fields[rest.dtype], by_type[rest.dtype].index(rest.node), by)
        for factor in rewritten([each.node for each in reversed(factors)], second.builder.graph):
            found = found * Expression(second.builder, factor)
        return found

    return {fields[dtype]: nodes for dtype, nodes in by_type.items()}, fetch


def factors_of(forward: Forward, value: Expression) -> tuple[Expression, list[Expression]]:
    """What varies from cell to cell, and the factors that do not."""
    node = value.node
    operands = [Expression(value.builder, each) for each in node.operands]
    if node.op is Op.NEGATIVE:
        rest, factors = factors_of(forward, operands[0])
        return rest, [value.alike(-1), *factors]
    if node.op is Op.MULTIPLY:
        on = dependences(forward.traced, needed_by([node]))
        for factor, other in (operands, operands[::-1]):
            if On.PLACE not in on[factor.node]:
                rest, factors = factors_of(forward, other)
                return rest, [factor, *factors]
    if node.op is Op.WHERE and operands[2].known == 0:
        rest, factors = factors_of(forward, operands[1])
        # The condition may be there to keep out a factor that is not finite.
        if all(each.known is not None and abs(each.known) < float("inf") for each in factors):
            return operands[0].choose(rest, 0), factors
    return value, []


class Gathering:
    def __init__(self, forward: Forward, reads: Reads, fetch: Fetch) -> None:
        self._forward, self._reads, self._fetch = forward, reads, fetch
        self._sums: dict[Hashable, Expression | None] = {}
        self._from_ghosts: dict[Hashable, dict[tuple[Slot, int], list[Expression]]] = {}

    def at_centre(self, slot: Slot) -> Expression | None:
        return self._sum(slot, self._forward.centre, self._forward.anywhere, 0)

    def _sum(self, slot: Slot, place: Offset, near: Near, axis: int) -> Expression | None:
        """For a cell or ghost, with the ghosts that `axis` and the later ones have made from it."""
        key = (slot, place, near, axis)
        if key in self._sums:
            return self._sums[key]
        forward = self._forward
        if axis == forward.dims:
            readers = {minus(place, by): each for by, each in self._reads.get(slot, {}).items()}
            parts: list[Expression | None] = [
                self._fetch(derivative, reader)
                for reader, derivative in readers.items()
                if all(depth_of(by, at) < 0 for by, at in zip(reader, near))
            ]
        else:
            parts = [self._sum(slot, place, near, axis + 1)]
            for side in () if forward.problem.is_periodic(axis) else (0, 1):
                for distance in range(forward.layout.stencil.radius + 1):
                    found = self._returned(slot, place, changed(near, axis, (side, distance)), axis)
                    if found is not None:
                        parts.append(forward.is_at(axis, side, distance).choose(found, 0))
        self._sums[key] = total(parts)
        return self._sums[key]

    def _returned(self, slot: Slot, place: Offset, near: Near, axis: int) -> Expression | None:
        """What a cell at that distance from a face gets from the face's ghosts."""
        (side, distance), target = near[axis] or (0, 0), slot[0]
        radius = self._forward.layout.stencil.radius
        face, rules = 2 * axis + side, self._forward.problem.faces[2 * axis + side]
        ghosts = [changed(place, axis, outward(side, distance + 1 + d)) for d in range(radius)]
        if isinstance(target, Field) and target.layer is not None:
            return None
        parts: list[Expression | None] = []
        for depth, ghost in enumerate(ghosts):
            # Media are mirrored in any face. So are the shares of parameters that corners collect.
            sign, inward = 1, depth
            if isinstance(target, Field) and target.struct == "Cell":
                sign, inward = self._forward.image(target, rules.of(target, slot[1]), face, depth)
            if sign != 0 and inward == distance:
                image = self._sum(slot, ghost, near, axis + 1)
                parts.append(-image if image is not None and sign < 0 else image)
        for ghost in ghosts if "model" in rules.kinds() else ():
            parts += self._through_boundary(ghost, near, axis).get((slot, distance), [])
        return total(parts)

    def _through_boundary(
        self, ghost: Offset, near: Near, axis: int
    ) -> dict[tuple[Slot, int], list[Expression]]:
        """What one of the model's own ghosts gives to each number, by its distance from the face."""
        if (ghost, near, axis) in self._from_ghosts:
            return self._from_ghosts[ghost, near, axis]
        forward = self._forward
        function = forward.traced.others["boundary"]
        rules = forward.problem.faces[2 * axis + (ghost[axis] > 0)]
        seeds = [
            (node, Part(derivative))
            for name, nodes in function.results.items()
            if (field := forward.traced.fields[name]).layer is None
            for component, node in zip(field.components, nodes)
            if rules.of(field, component).kind == "model"
            if (derivative := self._sum((field, component), ghost, near, axis + 1)) is not None
        ]
        found: dict[tuple[Slot, int], list[Expression]] = defaultdict(list)
        values = forward.ghost_values(ghost, near, axis) if seeds else {}
        for leaf, derivative in swept(function, values, seeds, forward.is_wanted).items():
            slot = slot_of(leaf)
            derivative = derivative.cast(forward.layout.bar(slot[0]).number.dtype)
            if leaf.op is not Op.READ_INWARD:
                distance = depth_of(ghost[axis], near[axis]) if leaf.op is Op.READ else 0
                found[slot, distance].append(derivative)
                continue
            for distance in range(forward.layout.stencil.radius + 1):
                is_read = values[leaf.operands[0]].equals(distance)
                if is_read.known is None or is_read.known:
                    found[slot, distance].append(is_read.choose(derivative, 0))
        self._from_ghosts[ghost, near, axis] = found
        return found


def slot_of(leaf: Node) -> Slot:
    return target_of(leaf), None if leaf.op is Op.MEMBER else leaf.detail.component
