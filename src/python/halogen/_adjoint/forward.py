"""What a stage of the model saw in one cell, as its adjoint works that out again.

The adjoint's own ghosts are zero. So the model's ghosts become formulas, with a case for each
distance of the cell from a face.
"""

from collections.abc import Hashable
from typing import TypeVar

import numpy as np

from .._declarations import Half
from .._ir.expressions import Builder, Expression
from .._ir.graph import Field, Node, Offset, Read
from .._ir.model import Function, centre_of, width_of
from .._ir.operations import BOOL, FLOAT, INT, Op
from .._passes.shapes import plus
from .layout import CLOCK, Layout
from .problem import Problem, Rule, target_of
from .sweep import Values, values_of

T = TypeVar("T")
# For each axis: the side of a face and the cell's distance from it, if the case at hand says so.
Near = tuple[tuple[int, int] | None, ...]
DRAWS = {Op.RANDOM: Op.RANDOM_AT, Op.NORMAL: Op.NORMAL_AT}


def changed(values: tuple[T, ...], axis: int, value: T) -> tuple[T, ...]:
    return (*values[:axis], value, *values[axis + 1 :])


def outward(side: int, cells: int) -> int:
    """The offset of so many cells towards that side's face."""
    return cells if side else -cells


def depth_of(offset: int, near: tuple[int, int] | None) -> int:
    """Of the ghost at that offset; negative if it is not known to be one."""
    return -1 if near is None else outward(near[0], offset) - near[1] - 1


class Forward:
    def __init__(self, layout: Layout, problem: Problem, stage: int, builder: Builder) -> None:
        self.layout, self.problem, self.stage, self.builder = layout, problem, stage, builder
        self.traced, self.dims = layout.traced, layout.stencil.dims
        self.centre: Offset = (0,) * self.dims
        self.anywhere: Near = (None,) * self.dims
        self._ghosts: dict[Hashable, Values] = {}

    def read(self, field: Field, component: int | None, offset: Offset | None = None) -> Expression:
        """Of one of the adjoint's own fields."""
        read = Read(field, component, offset or self.centre)
        return self.builder.make(Op.READ, field.number.dtype, detail=read)

    def position(self, axis: int) -> Expression:
        return self.builder.make(Op.POSITION, INT, detail="xyz"[axis])

    def size(self, axis: int) -> Expression:
        return self.builder.make(Op.SIZE, INT, detail="xyz"[axis])

    def is_at(self, axis: int, side: int, distance: int) -> Expression:
        return self.position(axis).equals(self.size(axis) - (distance + 1) if side else distance)

    def has(self, field: Field) -> Expression:
        if field.layer is None:
            return self.builder.constant(True, BOOL)
        alike = (f for f in self.traced.fields.values() if f.layer is field.layer)
        carried = next((f for f in alike if f in self.problem.carried), None)
        own = self.layout.bar(carried) if carried else self.layout.copy("before", field)
        return self.builder.make(Op.HAS, BOOL, detail=own.name)

    def holder(self, field: Field) -> Field | None:
        """The adjoint's field with the values that this stage found; None if they were zeros."""
        writers = [k for k, each in enumerate(self.traced.stages) if field.name in each.results]
        earlier = [k for k in writers if k < self.stage]
        if field.struct == "Medium" or self.traced.fields.get(field.name) is not field:
            return field
        if not earlier:
            return None if field.is_scratch else self.layout.copy("before", field)
        if earlier == writers and not field.is_scratch:
            return self.layout.copy("after", field)
        return self.layout.field(f"stage{earlier[-1]}_{field.name}", field.number, is_scratch=True)

    def value(self, read: Read, near: Near, axes: int) -> Expression:
        """With the rules of the first so many axes. Each applies to the ghosts of those before."""
        field, component, offset, is_previous = read
        holder = self.layout.copy("previous", field) if is_previous else self.holder(field)
        if holder is None:
            return self.builder.constant(0, field.number.dtype)
        if field.struct == "Medium":
            return self.read(holder, component, self.mirrored(offset, near))
        if axes == 0 or field.layer is not None or holder is field:
            return self.read(holder, component, offset)
        axis = axes - 1
        side, cells = int(offset[axis] > 0), abs(offset[axis])
        if cells == 0 or self.problem.is_periodic(axis):
            return self.value(read, near, axis)
        if depth_of(offset[axis], near[axis]) >= 0:
            return self.ghost(read, near, axis)
        found, rule = self.value(read, near, axis), self.problem.faces[2 * axis + side]
        is_zero = rule.of(field, component) == Rule("fixed") and found.node.op is Op.READ
        if is_zero or (near[axis] or (None,))[0] == side:
            return found
        for distance in range(cells):
            ghost = self.ghost(read, changed(near, axis, (side, distance)), axis)
            found = self.is_at(axis, side, distance).choose(ghost, found)
        return found

    def mirrored(self, offset: Offset, near: Near) -> Offset:
        return tuple(
            self.inward(at, depth_of(by, at)) if depth_of(by, at) >= 0 else by
            for by, at in zip(offset, near)
        )

    @staticmethod
    def inward(near: tuple[int, int] | None, cells: int) -> int:
        """The offset of the cell so many in from that face."""
        assert near is not None
        return outward(near[0], near[1] - cells)

    def stagger(self, field: Field, axis: int) -> float:
        offset = getattr(self.traced.model, "offsets", {}).get(field.name, ())
        return float((*np.ravel(offset), 0, 0, 0)[axis])

    def image(self, field: Field, rule: Rule, face: int, depth: int) -> tuple[int, int]:
        """The sign with which a ghost has a cell, or else 0; and how far in from the face that is."""
        inward = depth + outward(face % 2, int(2 * self.stagger(field, face // 2)))
        return {
            "mirror": (1, depth),
            "antimirror": (-1, depth),
            "value": (-1 if inward >= 0 else 0, inward),
            "gradient": (1, max(inward, 0)),
        }.get(rule.kind, (0, 0))

    def held(
        self, field: Field, component: int | None, value: Expression, free: bool = False
    ) -> Expression:
        """What is left of a value where faces set the field: theirs or, with `free`, zero."""
        for face, rules in enumerate(self.problem.faces[: 2 * self.dims]):
            rule, (axis, side) = rules.of(field, component), divmod(face, 2)
            is_on_face = self.stagger(field, axis) == side - 0.5
            if rule.kind == "value" and is_on_face and field.struct == "Cell" and not field.layer:
                value = self.is_at(axis, side, 0).choose(
                    value.alike(0 if free else rule.value), value
                )
        return value

    def ghost(self, read: Read, near: Near, axis: int) -> Expression:
        field, component, offset, _ = read
        face = 2 * axis + (offset[axis] > 0)
        rule = self.problem.faces[face].of(field, component)
        sign, inward = self.image(field, rule, face, depth_of(offset[axis], near[axis]))
        found = self.builder.constant(rule.value, field.number.dtype)
        if sign != 0:
            image = self.inward(near[axis], inward)
            cell = self.value(read._replace(offset=changed(offset, axis, image)), near, axis)
            if rule.value == 0:
                return cell if sign > 0 else -cell
            apart = self._distance(field, axis, *sorted((image, offset[axis])))
            found = (
                (apart * rule.value).cast(cell.node.dtype) + cell if sign > 0 else found * 2 - cell
            )
        if rule.kind == "model" and field.name in self.traced.others["boundary"].results:
            parts = self.traced.others["boundary"].results[field.name]
            found = self.ghost_values(offset, near, axis)[parts[component or 0]]
        return found.call("ROUND_TO_HALF") if field.number.stored == Half else found

    def _distance(self, field: Field, axis: int, low: int, high: int) -> Expression:
        """Between the field's values at those offsets."""
        found, stagger = self.builder.constant(0, FLOAT), self.stagger(field, axis)
        for at in range(low, high):
            own, following = (self.width(axis, changed(self.centre, axis, at + i)) for i in (0, 1))
            found = found + (own * (0.5 - stagger) + following * (0.5 + stagger))
        return found

    def ghost_values(self, offset: Offset, near: Near, axis: int) -> Values:
        """Those of the model's `boundary`, for the ghost at that offset."""
        known = {
            Op.FACE: 2 * axis + (offset[axis] > 0),
            Op.AXIS: axis,
            Op.STAGE: self.stage,
            Op.DEPTH: depth_of(offset[axis], near[axis]),
        }

        def resolve(node: Node, operands: list[Expression]) -> Expression | None:
            if node.op in known:
                return self.builder.constant(known[node.op], node.dtype)
            if node.op is Op.READ:
                return self.value(node.detail._replace(offset=offset), near, axis)
            if node.op is Op.READ_INWARD:
                found = self.builder.constant(0, node.dtype)
                for k in (
                    range(self.layout.stencil.radius + 1) if not node.detail.field.layer else ()
                ):
                    there = changed(offset, axis, self.inward(near[axis], k))
                    cell = self.value(node.detail._replace(offset=there), near, axis)
                    found = operands[0].equals(k).choose(cell, found)
                return found
            if node.op in (Op.POSITION, Op.COORDINATE, Op.CENTRE, Op.WIDTH):
                return self._place(node, offset)
            return self._shared(node, operands)

        if (offset, near, axis) not in self._ghosts:
            boundary = self.traced.others["boundary"]
            self._ghosts[offset, near, axis] = values_of(boundary, self.builder, resolve)
        return self._ghosts[offset, near, axis]

    def width(self, axis: int, offset: Offset) -> Expression:
        op, detail = width_of(self.traced.model, "xyz"[axis], offset)
        return self.builder.make(op, FLOAT, detail=detail)

    def coordinate(self, axis: int, offset: Offset) -> Expression:
        op, detail = centre_of("xyz"[axis], offset)
        return self.builder.make(op, FLOAT, detail=detail)

    def _place(self, node: Node, offset: Offset) -> Expression:
        """What the ghost at that offset has for a node."""
        name, by = node.detail if node.op in (Op.CENTRE, Op.WIDTH) else (node.detail, self.centre)
        axis = "xyz".index(name)
        if node.op is Op.WIDTH:
            return self.width(axis, plus(offset, by))
        there = plain = self.position(axis) + offset[axis]
        if self.problem.is_periodic(axis) and offset[axis] != 0:
            there = plain.call("REMAINDER", self.size(axis))
        if node.op is Op.POSITION:
            return there
        found = self.coordinate(axis, plus(offset, by))
        mean = self.builder.make(Op.SPACING, FLOAT, detail=name)
        return found if there is plain else found + (there - plain).cast(FLOAT) * mean

    def _shared(self, node: Node, operands: list[Expression]) -> Expression | None:
        """What the model took from its clock, or from the numbers that a function had captured."""
        make = self.builder.make
        if node.op is Op.CAPTURED:
            return make(Op.MEMBER, FLOAT, detail=f"taped_number{node.detail}")
        if node.op not in (Op.STEP, Op.TIME, *DRAWS):
            return None
        end, base_step, base_time = (make(Op.MEMBER, v, detail=k) for k, v in CLOCK.items())
        step = end - 1 - make(Op.STEP, INT)
        if node.op in DRAWS:
            return make(DRAWS[node.op], FLOAT, step, *operands, detail=self.stage)
        time = base_time + (step - base_step).cast(FLOAT) * make(Op.DT, FLOAT)
        return step if node.op is Op.STEP else time

    def values(self, function: Function) -> Values:
        def resolve(node: Node, operands: list[Expression]) -> Expression | None:
            if node.op is Op.READ:
                return self.value(node.detail, self.anywhere, self.dims)
            if node.op is Op.HAS:
                return self.has(self.traced.fields[node.detail])
            return self._shared(node, operands)

        return values_of(function, self.builder, resolve)

    def is_wanted(self, leaf: Node) -> bool:
        """Whether the adjoint carries a derivative for a read or a member."""
        target = target_of(leaf)
        if target not in self.problem.carried or isinstance(target, str):
            return target in self.problem.carried
        is_zero = target.layer is not None and leaf.op is Op.READ_INWARD
        return not is_zero and self.holder(target) is not None
