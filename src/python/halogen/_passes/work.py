"""Counts what a step does for each cell."""

from .._ir.graph import Field
from .._ir.model import Function, TracedModel
from .dependence import On, dependences

# What a machine can compute while its memory moves one byte: an H100, and a typical server's cores.
OPERATIONS_A_BYTE = {"cuda": 10, "cpu": 4}


def operations_of(traced: TracedModel, function: Function) -> int:
    """In additions. What is the same in all cells does not count."""
    on = dependences(traced, function.nodes)
    return sum(node.op.row.cost for node in function.nodes if On.PLACE in on[node])


def operations(traced: TracedModel) -> int:
    """For an active cell."""
    functions = [each for stage in traced.stages for each in traced.parts_of(stage)]
    return sum(operations_of(traced, function) for function in functions)


def bytes_moved(traced: TracedModel, least_size: int = 1) -> int:
    """For an active cell, if no stages are fused. Each number counts as at least so many bytes."""
    total = 0
    written: set[Field] = set()
    for stage in traced.stages:
        terms = {term.name for term in traced.terms}
        numbers = {
            (read.field, read.component, read.is_previous)
            for function in traced.parts_of(stage)
            for read in function.reads()
            if read.field.struct not in terms
            and (read.field in written or not read.field.is_scratch)
        }
        stored = [traced.fields[name] for name in stage.results]
        written.update(stored)
        if stage is traced.stages[-1]:
            stored = [field for field in stored if not field.is_scratch]
        fields = [field for field, _, _ in numbers] + [f for f in stored for _ in f.components]
        total += sum(max(f.number.stored.itemsize, least_size) for f in fields if f.layer is None)
    return total
