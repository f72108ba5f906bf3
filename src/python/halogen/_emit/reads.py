"""Prints a model's list of `reads`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from .._ir.graph import Field, Offset, Read
from .._ir.model import TracedModel
from .body import offset_text

Offsets = dict[int | None, set[Offset]]  # By component.


def by_field(reads: Iterable[Read]) -> dict[Field, Offsets]:
    found: dict[Field, Offsets] = defaultdict(lambda: defaultdict(set))
    for read in reads:
        if not read.is_previous:
            found[read.field][read.component].add(read.offset)
    return found


def entries(field: Field, offsets: Offsets, suffix: str) -> Iterator[str]:
    """One for all components, if they are read alike."""
    first = offsets.get(field.components[0])
    if first and all(offsets.get(component) == first for component in field.components):
        offsets = {None: first}
    for component, found in offsets.items():
        places = ", ".join(f"{{{offset_text(offset)}}}" for offset in sorted(found))
        only = "" if component is None else f".component({component})"
        yield f"halogen::read(&{field.struct}::{field.name}, {{{places}}}){only}{suffix}"


def read_list(traced: TracedModel) -> list[str]:
    active = traced.others["active"].reads() if "active" in traced.others else []
    reads = [[*stage.reads(), *active] for stage in traced.stages]
    if "stable_dt" in traced.others:
        # It runs in the last stage's kernel, on the cell that this has just computed.
        reads[-1] += [read for read in traced.others["stable_dt"].reads() if read.field.is_fixed]
    stages = [by_field(each) for each in reads]
    lines: list[str] = []
    for field in traced.fields.values():
        found = [stage.get(field, {}) for stage in stages]
        if all(offsets == found[0] for offsets in found):
            lines += entries(field, found[0], "")
        else:
            lines += [
                line
                for k, offsets in enumerate(found)
                for line in entries(field, offsets, f".stage({k})")
            ]
    for term in (*traced.medium_terms, *traced.terms):
        for field, offsets in by_field(term.reads()).items():
            lines += entries(field, offsets, f".in({term.name}{{}})")
    return lines
