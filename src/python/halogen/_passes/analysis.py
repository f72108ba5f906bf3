"""Says what the passes have done to a model, for hg.explain and the report."""

from collections.abc import Iterable
from typing import Any

from .._ir.model import Function, TracedModel
from .work import OPERATIONS_A_BYTE, bytes_moved, operations, operations_of


def lines_of(function: Function) -> list[str]:
    """Where the user wrote its results."""
    return list(
        dict.fromkeys(str(node.line) for parts in function.results.values() for node in parts)
    )


def terms_of(fast: TracedModel, terms: Iterable[Function]) -> list[dict[str, Any]]:
    return [
        {
            "numbers": len(term.results),
            "operations": operations_of(fast, term),
            "lines": lines_of(term),
        }
        for term in terms
    ]


def analysis_of(written: TracedModel, fast: TracedModel) -> dict[str, Any]:
    """It can be written as JSON."""
    work, moved = operations(fast), bytes_moved(fast)
    active = fast.others.get("active")
    return {
        "hoisted": {
            "uniform": len(fast.uniform.results),
            "along_axes": len(fast.along),
            "from_media": terms_of(fast, fast.medium_terms),
        },
        "shared": terms_of(fast, fast.terms),
        "skipped": lines_of(active)[0] if active else None,
        "operations_as_written": operations(written),
        "operations": work,
        "bytes": moved,
        "bound": {
            k: "arithmetic" if work > v * moved else "memory" for k, v in OPERATIONS_A_BYTE.items()
        },
    }


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def text_of(analysis: dict[str, Any]) -> str:
    def described(term: dict[str, Any]) -> str:
        numbers, work = counted(term["numbers"], "number"), counted(term["operations"], "operation")
        return f"{numbers} of {work} in all, at {', '.join(term['lines'])}"

    hoisted, bound, mask = analysis["hoisted"], analysis["bound"], analysis["skipped"]
    kinds = {"uniform": "that all cells share", "along_axes": "for each place along an axis"}
    values = [f"{counted(hoisted[k], 'value')} {v}" for k, v in kinds.items() if hoisted[k]]
    rows = {
        "Hoisted": values
        + [f"from the media, {described(term)}" for term in hoisted["from_media"]],
        "Shared": [described(term) for term in analysis["shared"]],
        "Skipped": [f"the cells outside the mask at {mask}"] if mask else [],
        "Operations": [
            f"{analysis['operations']:,} a cell and step, of {analysis['operations_as_written']:,} as written"
        ],
        "Bytes": [f"{analysis['bytes']:,} a cell and step, unless steps are fused"],
        "Bound by": [f"{bound['cuda']} on a GPU, and {bound['cpu']} on a CPU"],
    }
    return "\n".join(
        f"{'' if i else name + ':':<12}{line}"
        for name, lines in rows.items()
        for i, line in enumerate(lines or ["nothing"])
    )
