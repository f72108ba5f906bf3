"""Refuses reads that would give a zero in place of the field's value."""

from .._errors import ModelError, mistake
from .._ir.graph import needed_by
from .._ir.model import Function, TracedModel
from .._ir.operations import Op


def check_reads(traced: TracedModel, function: Function) -> None:
    """Of one of the model's functions, or of a function to reduce or assign."""
    boundary = traced.others.get("boundary")
    for node in function.with_op(Op.READ, Op.READ_INWARD):
        read, field = node.detail, node.detail.field
        if field.is_scratch and (read.is_previous or function.name not in ("update", "boundary")):
            raise ModelError(
                f"{node.line}: {function.name} reads {field.name}, which is Scratch and so has no "
                "value between steps: take it out of Scratch"
            )
        if field.layer is not None and function.name in ("stable_dt", "boundary"):
            # A ghost has no layers, so it does no harm to pass them on from ghost.inside().
            others = (v for k, v in function.results.items() if not k or not traced.fields[k].layer)
            if node in needed_by(part for parts in others for part in parts):
                raise ModelError(
                    f"{node.line}: {function.name} cannot read {field.name}, which is in a Layer: "
                    "make it an ordinary field"
                )

        # In a corner, one face's ghost is made from another's.
        is_corner = node.op is Op.READ_INWARD and traced.model.stencil.diagonals
        in_ghost = (
            field.struct == "Cell" and field.layer is None and (any(read.offset) or is_corner)
        )
        if boundary is not None and in_ghost and field.name not in boundary.results:
            raise mistake(
                f"boundary gives no {field.name}, which {function.name} reads in a neighbour: give "
                f"it, as in self.Cell({field.name}=0, ...), or start from 'cell = ghost.inside()'",
                traced.model.boundary,
            )
