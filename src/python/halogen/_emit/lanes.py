"""Prints a function on vectors of cells, for a CPU: see lanes.hpp and lane_reader.hpp."""

from collections import Counter

from .._ir.graph import Node, Read
from .._ir.model import Function, TracedModel
from .._ir.operations import BOOL, INT, Op
from .._passes.dependence import On, dependences
from .body import ATOM, Body, Piece, numbers_of, offset_text
from .cpp import block, cpp_type

# These are all that have a vector form for bools, and NOT has none for anything else.
LOGIC = (Op.AND, Op.OR, Op.XOR, Op.NOT, Op.WHERE, Op.CAST, Op.EQUAL, Op.NOT_EQUAL)


class LaneBody(Body):
    """What differs from cell to cell is a vector. A vector of bool has all bits set where true."""

    def __init__(self, traced: TracedModel, function: Function) -> None:
        super().__init__(traced, function)
        self._on = dependences(traced, function.nodes)
        stored = ("Cell", "Medium", *(term.name for term in traced.medium_terms))
        self._numbers = numbers_of(traced, stored)

    def _varies(self, node: Node) -> bool:
        return On.PLACE in self._on[node]

    def type_of(self, node: Node) -> str:
        return "auto" if self._varies(node) else super().type_of(node)

    def result(self, node: Node, text: str) -> str:
        return text if self._varies(node) else f"n.template all<{cpp_type(node.dtype)}>({text})"

    def expression(self, node: Node, operands: list[Piece]) -> Piece:
        form = self.form_of(node)
        if node.op is Op.READ:
            return self.read(node.detail), ATOM
        if node.op is Op.ALONG:
            return f"n.along({node.detail.name})", ATOM
        if not self._varies(node):
            return self.scalar(node, form, operands, "n.lane(0)")
        types = {operand.dtype for operand in node.operands}
        if node.op is Op.CAST and node.dtype.kind == "f" and INT in types:
            form = "numpy::to_real<{type}>({0})"
        elif node.op.row.lanes and (node.op in LOGIC if BOOL in types else node.op is not Op.NOT):
            vectors = [
                piece if self._varies(operand) else (self.result(operand, piece[0]), ATOM)
                for operand, piece in zip(node.operands, operands)
            ]
            is_mask = node.op is Op.CAST and BOOL in types
            return self.filled(
                node, "n.template ones<{type}>({0})" if is_mask else node.op.row.lanes, vectors, "n"
            )
        return self._lane_by_lane(node, form, operands)

    def _lane_by_lane(self, node: Node, form: str, operands: list[Piece]) -> Piece:
        numbers = []
        for operand, (text, binding) in zip(node.operands, operands):
            if self._varies(operand):
                vector = text if text.isidentifier() else self.declare("auto", "", text)
                text, binding = f"static_cast<{cpp_type(operand.dtype)}>({vector}[lane])", ATOM
            numbers.append((text, binding))
        text, _ = self.scalar(node, form, numbers, "n.lane(lane)")
        each = f"n.template each<{cpp_type(node.dtype)}>([&](int lane) {{ return {text}; }})"
        return self.declare("auto", "", each), ATOM

    def read(self, read: Read) -> str:
        number, at = self._numbers.get((read.field, read.component)), offset_text(read.offset)
        if read.is_previous:
            return f"n.template previous<{number}>()"
        if number is not None:
            return f"n.template number<{number}>({at})"
        slot = numbers_of(self.traced, [read.field.struct])[read.field, read.component]
        return f"n.template term<{read.field.struct}, {slot}>({at})"


def lane_bytes(traced: TracedModel) -> int:
    """The size of the numbers with which most of the work is done. They fill one register."""
    work: Counter[int] = Counter()
    for function in (*traced.stages, *traced.terms):
        on = dependences(traced, function.nodes)
        for node in function.nodes:
            if On.PLACE in on[node] and node.dtype != BOOL:
                work[node.dtype.itemsize] += max(node.op.row.cost, 1) * node.dtype.itemsize
    return max(work, key=work.__getitem__, default=1)


def lane_statements(traced: TracedModel, function: Function, struct: str) -> list[str]:
    """They give `out` the results, by their slots in that struct."""
    body, slots = LaneBody(traced, function), numbers_of(traced, [struct])
    fields = [traced.field_of(struct, name) for name in function.results]
    targets = [slots[field, component] for field in fields for component in field.components]
    stores = [f"out.template put<{slot}>({text});" for slot, text in zip(targets, body.results())]
    return [*body.lines, *stores]


def lane_members(traced: TracedModel) -> list[str]:
    lines = [f"static constexpr int halogen_lane_bytes = {lane_bytes(traced)};"]
    for stage, function in enumerate(traced.stages):
        opening = f"HALOGEN_FN void halogen_lanes(std::integral_constant<int, {stage}>, const auto& n, auto& out) const {{"
        lines += block(opening, lane_statements(traced, function, "Cell"))
    for term in traced.terms:
        opening = f"HALOGEN_FN void halogen_lanes({term.name}, const auto& n, auto& out) const {{"
        lines += block(opening, lane_statements(traced, term, term.name))
    if "active" in traced.others:
        body = LaneBody(traced, traced.others["active"])
        (text,) = body.results()
        lines += block(
            "HALOGEN_FN auto halogen_active_lanes(const auto& n) const {",
            [*body.lines, f"return {text};"],
        )
    return lines
