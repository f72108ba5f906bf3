"""Follows the derivatives for the first cells and the media into the functions that made them.

Those run once and on the host, so NumPy goes back through them, with nothing to compile.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._declarations import Half
from .._errors import InputError
from .._ir.evaluate import evaluate
from .._ir.expressions import Builder
from .._ir.graph import Field, Node, Read
from .._ir.model import Function, TracedModel
from .._ir.operations import INT32, Op
from .._process import engine
from .derive import line_of
from .problem import Target, inputs_of, target_of
from .sweep import Part, swept, values_of

CELLS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class Start:
    """A run as its tape began."""

    traced: TracedModel
    model: Any
    grid: Any
    seed: int
    step: int
    read: Callable[[Field, bool], Any]  # Gives a whole field, or its previous level.

    def makers(self) -> list[Function]:
        """The functions that have made its cells and media, the later ones first."""
        names = ("initial_previous", "initial") * (self.step == 0) + ("medium",)
        return [self.traced.others[name] for name in names if name in self.traced.others]

    def slabs(self) -> Iterator[slice]:
        """Of the cells, when they are counted with x fastest."""
        count = math.prod(self.grid.size)
        return (slice(i, min(i + CELLS_AT_ONCE, count)) for i in range(0, count, CELLS_AT_ONCE))

    def evaluated(
        self, function: Function, nodes: list[Node], arrays: dict[Field, Any], cells: slice
    ) -> list[Any]:
        """`arrays` have a row for each cell."""
        count, size = cells.stop - cells.start, tuple(self.grid.size)
        positions = np.unravel_index(np.arange(cells.start, cells.stop), size[::-1])[::-1]

        def given(node: Node, *operands: Any) -> Any:
            op, detail = node.op, node.detail
            if op is Op.READ:
                return arrays[detail.field][cells, detail.component or 0]
            if op in (Op.RANDOM, Op.NORMAL):
                draws = np.full(count, operands[0], INT32)
                kinds = function.name == "medium", op is Op.NORMAL
                return np.frombuffer(engine().site_draws(self.seed, *kinds, cells.start, draws))
            if op is Op.TABLE:
                table, index = np.append(getattr(self.model, detail), 0), operands[0]
                return table[np.where((index >= 0) & (index < len(table)), index, -1)]
            if op in (Op.MEMBER, Op.TABLE_SIZE, Op.DT):
                value = self.grid.dt if op is Op.DT else getattr(self.model, detail)
                return len(value) if op is Op.TABLE_SIZE else value
            name = detail.axis if op is Op.WIDTH else detail
            axis = "xyz".index(name)
            if op in (Op.COORDINATE, Op.WIDTH):
                along = self.grid.widths if op is Op.WIDTH else self.grid.centres
                return along(name)[positions[axis]]
            spacing = self.grid.spacing[axis]
            return {Op.POSITION: positions[axis], Op.SIZE: size[axis], Op.SPACING: spacing}[op]

        return [np.broadcast_to(each, count) for each in evaluate(nodes, given)]


def rows_of(array: Any, field: Field) -> Any:
    return array.reshape(-1, len(field.components))


def is_as_made(start: Start, function: Function, field: Field, media: dict[Field, Any]) -> bool:
    """Whether the field still has the function's values. Refuses a mixture of those and others."""
    held = rows_of(start.read(field, function.name == "initial_previous"), field)
    is_written = is_kept = False
    for cells in start.slabs():
        made = np.stack(start.evaluated(function, [*function.results[field.name]], media, cells), 1)
        made = made.astype(Half) if field.number.stored == Half else made
        is_written |= bool(np.any(made != held[cells]))
        is_kept |= bool(np.any((made == held[cells]) & (made != 0)))
    if is_written and is_kept:
        raise InputError(
            f"{function.name} makes {field.name} from what the gradient is asked for, but a part of "
            f"{field.name} has been written since: write all of it, or none"
        )
    return not is_written


def follow(
    start: Start,
    function: Function,
    of_results: Callable[[Field], Any],
    wanted: set[Target],
    found: dict[Target, Any],
) -> None:
    """Adds to the derivatives in `found` what the function passes on to those that are wanted.

    `of_results` gives the derivative for a field that it makes, or None for zero.
    """
    traced, builder = start.traced, Builder(line_of(start.traced))
    fields = [
        field
        for field, inputs in inputs_of(traced, function).items()
        if isinstance(field, Field) and not field.is_scratch and inputs & wanted
    ]
    derivatives = {field: each for field in fields if (each := of_results(field)) is not None}
    if not derivatives:
        return
    arrays = {r.field: rows_of(start.read(r.field, False), r.field) for r in function.reads()}
    seeds = []
    for field in derivatives:
        if is_as_made(start, function, field, arrays):
            bar = Field("Cell", f"bar_{field.name}", field.number)
            arrays[bar] = rows_of(derivatives[field], field)
            for component, node in zip(field.components, function.results[field.name]):
                seed = builder.make(Op.READ, node.dtype, detail=Read(bar, component, ()))
                seeds.append((node, Part(seed)))
    values = values_of(function, builder)
    leaves = swept(function, values, seeds, lambda leaf: target_of(leaf) in wanted)
    for cells in start.slabs() if leaves else ():
        parts = start.evaluated(function, [each.node for each in leaves.values()], arrays, cells)
        for leaf, part in zip(leaves, parts):
            if leaf.op is Op.MEMBER:
                found[leaf.detail] += math.fsum(part.tolist())
            else:
                field = leaf.detail.field
                rows_of(found[field], field)[cells, leaf.detail.component or 0] += part
