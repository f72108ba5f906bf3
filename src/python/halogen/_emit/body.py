"""Prints a function's graph as C++ statements."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from .._ir.graph import Node, Offset, Read
from .._ir.model import Function
from .._ir.operations import INT, Op
from .cpp import RESERVED, cpp_type, literal

LONGEST_INLINE = 56  # In characters. A longer expression gets a line of its own.
LOCAL_NAMES = ("n", "ghost", "site", "stage", "cell")

# How loosely a piece of C++ binds.
ATOM, UNARY, PRODUCT, SUM, LOOSE = range(5)
INFIX = {"*": PRODUCT, "/": PRODUCT, "+": SUM, "-": SUM}


@functools.cache
def binding_of(form: str) -> int:
    if form.startswith("{0} "):
        return INFIX.get(form.split()[1], LOOSE)
    return UNARY if form.startswith(("-", "!")) else ATOM


def offset_text(offset: Offset) -> str:
    return ", ".join(map(str, offset))


def read_text(read: Read, argument: str, inward: list[str]) -> str:
    if inward:
        cell = f"ghost.inside({inward[0]})"
    elif read.is_previous:
        cell = "n.previous()"
    elif read.field.struct == "Cell":
        cell = f"n({offset_text(read.offset)})"
    elif argument == "site":
        cell = "site.medium"
    else:
        cell = f"{argument}.medium({offset_text(read.offset) if any(read.offset) else ''})"
    text = f"{cell}.{read.field.name}{'' if read.component is None else f'[{read.component}]'}"
    return text if read.field.number.stored == read.field.number.dtype else f"float{{{text}}}"


def detail_text(node: Node, argument: str, operands: list[str]) -> str:
    if node.op is Op.CONSTANT:
        return literal(node.detail, node.dtype)
    if node.op in (Op.READ, Op.READ_INWARD):
        return read_text(node.detail, argument, operands)
    if node.op is Op.INSIDE:
        return offset_text(node.detail)
    if node.op in (Op.MEMBER, Op.TABLE, Op.TABLE_SIZE) and node.detail in LOCAL_NAMES:
        return f"this->{node.detail}"
    return str(node.detail)


def forms(function: Function) -> Iterator[tuple[Node, str]]:
    """Each node with its C++, which has places for the operands."""
    from_positions: set[Node] = set()
    for node in function.nodes:
        row, taken = node.op.row, from_positions.intersection(node.operands)
        if node.op is Op.POSITION or (taken and node.dtype == INT):
            from_positions.add(node)
        # The compiler knows that a position has only 32 bits, but not what is computed from one.
        is_wide = any(operand.op is not Op.POSITION for operand in taken)
        if node.op is Op.CAST and node.dtype.kind == "f" and is_wide:
            yield node, "numpy::to_real<{type}>({0})"
        else:
            yield node, row.integer_cpp if row.integer_cpp and node.dtype.kind != "f" else row.cpp


def expression(
    node: Node, form: str, argument: str, written: list[tuple[str, int]]
) -> tuple[str, int]:
    """Its text and how loosely that binds, from those of its operands."""
    binding, operands = binding_of(form), []
    for i, (text, own) in enumerate(written):
        is_left = i == 0 and own == binding and own in (PRODUCT, SUM)
        operands.append(text if binding == ATOM or own < binding or is_left else f"({text})")
    text = form.format(
        *operands,
        type=cpp_type(node.dtype),
        detail=detail_text(node, argument, operands),
        n=argument,
        call="" if argument == "site" else "()",
    )
    if node.op in (Op.AND, Op.OR, Op.XOR) and node.dtype.itemsize < 4:
        return f"static_cast<{cpp_type(node.dtype)}>({text})", ATOM  # C++ has made an int of it.
    return text, UNARY if node.op is Op.CONSTANT and text.startswith("-") else binding


def statements(
    function: Function, argument: str, taken: Iterable[str]
) -> tuple[list[str], list[str]]:
    """Those that the results need, and an expression for each result."""
    results = [node for parts in function.results.values() for node in parts]
    uses = Counter([*results, *(operand for node in function.nodes for operand in node.operands)])
    # A load in one branch of ?: would keep the loop over cells from being vectorised.
    branches = {operand for node in function.with_op(Op.WHERE) for operand in node.operands[1:]}
    names = {*RESERVED, *taken, *LOCAL_NAMES, "constants"}
    written: dict[Node, tuple[str, int]] = {}
    lines: list[str] = []
    for node, form in forms(function):
        text, binding = expression(node, form, argument, [written[each] for each in node.operands])
        has_line = uses[node] > 1 or node in branches or node.name or len(text) > LONGEST_INLINE
        if node.op in (Op.CONSTANT, Op.MEMBER) or not has_line:
            written[node] = text, binding
            continue
        # A name with a capital may be a macro's.
        name = stem = node.name if re.fullmatch(r"[a-z][a-z0-9_]*", node.name) else f"t{len(lines)}"
        while name in names:
            name = f"{stem}_{len(lines)}" if name == stem else f"{name}x"
        names.add(name)
        lines.append(f"const {cpp_type(node.dtype)} {name} = {text};")
        written[node] = name, ATOM
    return lines, [written[result][0] for result in results]
