"""The adjoint of a solve of a u - div(b grad u) = f.

Let r be f less the left side. A change of f, a or b changes r, and then u by the solution for that
right side. With each cell's r multiplied by its volume over the mean, the operator is symmetric. So
the derivative for r is the solution for bar_u, which is called the *multiplier*. From there on, r is
a function like any other.
"""

import functools
import operator
from dataclasses import dataclass, replace

from .._ir.expressions import Builder, Expression
from .._ir.graph import Field, Node, Offset, Read
from .._ir.model import Function, TracedModel, stretched_axes, width_of
from .._ir.operations import BOOL, FLOAT, Op
from .._numbers import Number
from .derive import Reverse, finished, line_of
from .forward import changed, outward
from .layout import Layout
from .problem import Faces, Problem, Rule
from .sweep import Part, values_of

Term = Read | None  # None stands for a number, which is captured.


@dataclass(frozen=True)
class Equation:
    u: Field
    terms: tuple[Term, ...]  # f, a, and one b or that of each axis.
    faces: Faces


def is_held(rule: Rule) -> bool:
    return rule.kind in ("fixed", "value", "antimirror")


def residual(traced: TracedModel, equation: Equation, solution: Field) -> tuple[Node, Node]:
    """r, and whether the cell is a wall. `solution` has the values of u that the solve gave."""
    builder, dims = Builder(line_of(traced)), traced.model.stencil.dims
    centre: Offset = (0,) * dims

    def read(found: Read, offset: Offset) -> Expression:
        if found.field.struct == "Output":
            output = traced.others["output"]
            if found.field.name not in output.results:
                return builder.constant(0, FLOAT)
            values = values_of(output, builder)
            return values[output.results[found.field.name][0]].cast(FLOAT)
        dtype = found.field.number.dtype
        return builder.make(Op.READ, dtype, detail=found._replace(offset=offset)).cast(FLOAT)

    def term(i: int, offset: Offset = centre) -> Expression:
        given = equation.terms[i]
        return read(given, offset) if given else builder.make(Op.CAPTURED, FLOAT, detail=i)

    def width(axis: str, offset: Offset = centre) -> Expression:
        op, detail = width_of(traced.model, axis, offset)
        return builder.make(op, FLOAT, detail=detail)

    solved = Read(solution, solution.components[0], centre)
    u = read(solved, centre)
    parts, is_wall = [term(0), -(term(1) * u)], term(1).equals(0)
    for face, rule in enumerate(equation.faces[: 2 * dims]):
        axis, offset = "xyz"[face // 2], changed(centre, face // 2, outward(face % 2, 1))
        which = min(2 + face // 2, len(equation.terms) - 1)
        b, other, own_width = term(which), term(which, offset), width(axis)
        spread = b * width(axis, offset) + other * own_width
        flow = (spread > 0).choose(b * other * 2 / spread, 0) * (read(solved, offset) - u)
        if rule.kind != "periodic":
            inward = (u.alike(rule.value) - u) * 2 / own_width if is_held(rule) else rule.value
            flow = builder.make(Op.INSIDE, BOOL, detail=offset).choose(flow, b * inward)
        parts.append(flow / own_width)
        is_wall &= b.equals(0)
    found = functools.reduce(operator.add, parts)
    for axis in stretched_axes(traced.model):
        found *= width(axis) / builder.make(Op.SPACING, FLOAT, detail=axis)
    return found.node, is_wall.node


def solve_function(traced: TracedModel, equation: Equation) -> Function:
    """Says what the solve's u depends on."""
    found, _ = residual(traced, equation, equation.u)
    return Function("the solve", {equation.u.name: (found,)})


def solve_adjoint(traced: TracedModel, problem: Problem, equation: Equation) -> TracedModel:
    """Its field `multiplier` must be solved for before its step."""
    stencil, u = traced.model.stencil, equation.u
    layout = Layout(traced, replace(stencil, radius=max(stencil.radius, 1)))
    found, is_wall = residual(traced, equation, layout.copy("after", u))
    reverse = Reverse(layout, problem, 0, Function("the solve", {u.name: (found, is_wall)}))
    forward, multiplier = reverse.forward, layout.field("multiplier", Number(FLOAT))
    wall, component = forward.values(reverse.function)[is_wall], u.components[0]
    reverse.added[layout.bar(u), component].append(
        wall.choose(forward.read(layout.bar(u), component), 0)
    )
    seed = Part(forward.read(multiplier, None), frozenset([~wall]))
    reverse.cleared.add(multiplier)  # The next solve starts from it.
    kept = [
        term.field if term.field.is_fixed else layout.copy(level_of(term), term.field)
        for term in equation.terms[1:]
        if term is not None
    ]
    return finished(layout, problem, reverse.stages([(found, seed)]), kept, len(equation.terms))


def level_of(term: Read) -> str:
    return "previous" if term.is_previous else "before"


def coefficient_name(term: Term) -> str | None:
    """Of the adjoint's field for a or b."""
    if term is None:
        return None
    return term.field.name if term.field.is_fixed else f"{level_of(term)}_{term.field.name}"
