"""All the passes, in their order."""

from dataclasses import replace

from .._ir.model import TracedModel
from .axes import hoist_along_axes
from .mask import find_mask
from .terms import hoist_medium_terms, share_terms
from .uniform import hoist_uniform
from .work import OPERATIONS_A_BYTE, bytes_moved, operations


def forgo_fusion(traced: TracedModel) -> TracedModel:
    """Fusion saves only bytes, and computes shared terms again, so it cannot help where arithmetic
    binds. A GPU moves a narrow number hardly faster than one of four bytes.
    """
    work = operations(hoist_along_axes(traced))
    binds = work > OPERATIONS_A_BYTE["cuda"] * bytes_moved(traced, least_size=4)
    return (
        replace(traced, max_fused_steps=0) if binds and traced.max_fused_steps is None else traced
    )


def optimised(traced: TracedModel) -> TracedModel:
    for each in (
        find_mask,
        hoist_medium_terms,
        forgo_fusion,
        share_terms,
        hoist_along_axes,
        hoist_uniform,
    ):
        traced = each(traced)
    return traced
