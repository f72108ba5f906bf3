"""Prints a function's graph as C++ statements."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from .._ir.graph import Node, Offset, Read
from .._ir.model import Function, TracedModel
from .._ir.operations import INT, Op
from .cpp import RESERVED, cpp_type, literal, member_name

LONGEST_INLINE = 56  # In characters. A longer expression gets a line of its own.
LOCAL_NAMES = ("n", "ghost", "site", "grid", "stage", "cell", "out", "lane", "lanes")
WITH_PLAIN_MEMBERS = ("site", "grid")

# How loosely a piece of C++ binds.
ATOM, UNARY, PRODUCT, SUM, LOOSE = range(5)
INFIX = {"*": PRODUCT, "/": PRODUCT, "+": SUM, "-": SUM}
Piece = tuple[str, int]  # Some C++, and how loosely it binds.


@functools.cache
def binding_of(form: str) -> int:
    if form.startswith("{0} "):
        return INFIX.get(form.split()[1], LOOSE)
    return UNARY if form.startswith(("-", "!", "~")) else ATOM


def offset_text(offset: Offset) -> str:
    return ", ".join(map(str, offset))


def in_order_of_use(function: Function) -> Iterator[Node]:
    """Each read comes just before its first use, and so holds no register until then."""
    waiting = set(function.with_op(Op.READ))
    for node in function.nodes:
        for read in node.operands:
            if read in waiting:
                waiting.remove(read)
                yield read
        if node.op is not Op.READ:
            yield node
    yield from sorted(waiting, key=lambda node: node.index)


class Body:
    """The statements of one function, as a person would write them."""

    def __init__(self, traced: TracedModel, function: Function, argument: str = "n") -> None:
        self.traced, self.function, self.argument = traced, function, argument
        self.lines: list[str] = []
        self._names = {
            *RESERVED,
            *map(member_name, traced.model._members),
            *traced.uniform.results,
            *(table.name for table in traced.along),
            *LOCAL_NAMES,
            "constants",
        }
        self._terms: dict[tuple[str, Offset], str] = {}
        self._from_positions: set[Node] = set()

    def results(self) -> list[str]:
        """Adds the lines that the results need, and gives an expression for each result."""
        function = self.function
        results = [node for parts in function.results.values() for node in parts]
        uses = Counter(
            [*results, *(operand for node in function.nodes for operand in node.operands)]
        )
        # A load in one branch of ?: would keep the loop over cells from being vectorised.
        branches = {operand for node in function.with_op(Op.WHERE) for operand in node.operands[1:]}
        written: dict[Node, Piece] = {}
        for step in self.steps():
            operands = [[written[each] for each in node.operands] for node in step]
            for node, (text, binding) in zip(step, self.expressions(step, operands)):
                has_line = (
                    uses[node] > 1 or node in branches or node.name or len(text) > LONGEST_INLINE
                )
                if has_line and node.op not in (Op.CONSTANT, Op.MEMBER):
                    text, binding = self.declare(self.type_of(node), node.name, text), ATOM
                written[node] = text, binding
        return [self.result(node, written[node][0]) for node in results]

    def steps(self) -> Iterator[list[Node]]:
        """The nodes in the order of their lines. Those of one step are computed together."""
        return ([node] for node in in_order_of_use(self.function))

    def expressions(self, step: list[Node], operands: list[list[Piece]]) -> list[Piece]:
        return list(map(self.expression, step, operands))

    def declare(self, kind: str, wish: str, text: str) -> str:
        # A name with a capital may be a macro's.
        name = stem = wish if re.fullmatch(r"[a-z][a-z0-9_]*", wish) else f"t{len(self.lines)}"
        while name in self._names:
            name = f"{stem}_{len(self.lines)}" if name == stem else f"{name}x"
        self._names.add(name)
        self.lines.append(f"const {kind} {name} = {text};")
        return name

    def type_of(self, node: Node) -> str:
        return cpp_type(node.dtype)

    def result(self, node: Node, text: str) -> str:
        return text

    def form_of(self, node: Node) -> str:
        """Its C++, with places for the operands."""
        row, taken = node.op.row, self._from_positions.intersection(node.operands)
        if node.op is Op.POSITION or (taken and node.dtype == INT):
            self._from_positions.add(node)
        # The compiler knows that a position has only 32 bits, but not what is computed from one.
        is_wide = any(operand.op is not Op.POSITION for operand in taken)
        if node.op is Op.CAST and node.dtype.kind == "f" and is_wide:
            return "numpy::to_real<{type}>({0})"
        return row.integer_cpp if row.integer_cpp and node.dtype.kind != "f" else row.cpp

    def expression(self, node: Node, operands: list[Piece]) -> Piece:
        return self.scalar(node, self.form_of(node), operands, self.argument)

    def scalar(self, node: Node, form: str, operands: list[Piece], argument: str) -> Piece:
        text, binding = self.filled(node, form, operands, argument)
        if node.op in (Op.AND, Op.OR, Op.XOR) and node.dtype.itemsize < 4:
            return (
                f"static_cast<{cpp_type(node.dtype)}>({text})",
                ATOM,
            )  # C++ has made an int of it.
        return text, UNARY if node.op is Op.CONSTANT and text.startswith("-") else binding

    def filled(self, node: Node, form: str, operands: list[Piece], argument: str) -> Piece:
        binding, texts = binding_of(form), []
        for i, (text, own) in enumerate(operands):
            is_left = i == 0 and own == binding and own in (PRODUCT, SUM)
            texts.append(text if binding == ATOM or own < binding or is_left else f"({text})")
        call = "" if argument in WITH_PLAIN_MEMBERS else "()"
        detail = self.detail_text(node, texts)
        return form.format(
            *texts, type=cpp_type(node.dtype), detail=detail, n=argument, call=call
        ), binding

    def detail_text(self, node: Node, operands: list[str]) -> str:
        if node.op is Op.CONSTANT:
            return literal(node.detail, node.dtype)
        if node.op is Op.READ_INWARD:
            return self.member_of(f"ghost.inside({operands[0]})", node.detail)
        if node.op is Op.READ:
            return self.read(node.detail)
        if node.op is Op.ALONG:
            return f"{node.detail.name}(n.position())"
        if node.op in (Op.CENTRE, Op.WIDTH):
            axis, offset = node.detail
            call = (
                "" if self.argument == "site" else f"({offset_text(offset) if any(offset) else ''})"
            )
            return f"{call}.{axis}"
        if node.op is Op.INSIDE:
            return offset_text(node.detail)
        if node.op in (Op.MEMBER, Op.TABLE, Op.TABLE_SIZE):
            return (
                f"this->{node.detail}" if node.detail in LOCAL_NAMES else member_name(node.detail)
            )
        return str(node.detail)

    def read(self, read: Read) -> str:
        struct, at = read.field.struct, offset_text(read.offset)
        if read.is_previous:
            return self.member_of("n.previous()", read)
        if struct == "Cell":
            return self.member_of(f"n({at})", read)
        if struct == "Medium":
            call = "" if self.argument == "site" else f"({at if any(read.offset) else ''})"
            return self.member_of(f"{self.argument}.medium{call}", read)
        if (struct, read.offset) not in self._terms:
            self._terms[struct, read.offset] = self.declare(
                struct, "", f"n.term({struct}{{}}, {at})"
            )
        return self.member_of(self._terms[struct, read.offset], read)

    def member_of(self, struct: str, read: Read) -> str:
        index = "" if read.component is None else f"[{read.component}]"
        return self.widened(f"{struct}.{read.field.name}{index}", read)

    def widened(self, text: str, read: Read) -> str:
        return text if read.field.number.stored == read.field.number.dtype else f"float{{{text}}}"


def numbers_of(traced: TracedModel, structs: Iterable[str]) -> dict[tuple[object, int | None], int]:
    """Counts the components of those structs' fields, in order."""
    fields = [field for name in structs for field in traced.fields.values() if field.struct == name]
    return {key: i for i, key in enumerate((f, c) for f in fields for c in f.components)}


class NumberBody(Body):
    """It asks for each number by itself, and so spares the compiler the rest of its struct."""

    def __init__(self, traced: TracedModel, function: Function, argument: str = "n") -> None:
        super().__init__(traced, function, argument)
        self.numbers = numbers_of(traced, ("Cell", "Medium"))

    def is_plain(self, read: Read) -> bool:
        """Whether `n` has it as one of its numbers."""
        has_numbers = self.argument == "n" and self.function.name != "stable_dt"
        return has_numbers and (read.field, read.component) in self.numbers and not read.is_previous

    def read(self, read: Read) -> str:
        if not self.is_plain(read):
            return super().read(read)
        number = self.numbers[read.field, read.component]
        return self.widened(f"n.template number<{number}>({offset_text(read.offset)})", read)
