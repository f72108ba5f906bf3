"""Puts together the adjoint of a step, and that of a change between steps."""

from collections import defaultdict
from collections.abc import Iterable

from .._ir.expressions import Builder, Expression, total
from .._ir.graph import Field, Line, Node, Read
from .._ir.model import Function, TracedModel
from .._ir.operations import FLOAT32, Op
from .._numbers import Number
from .forward import Forward
from .gather import CannotMove, Gathering, Reads, computed_again, slot_of, stored
from .layout import Layout, Stage
from .problem import Problem, in_order
from .sweep import Part, swept, values_of

Seeds = list[tuple[Node, Part]]


def with_mask(traced: TracedModel, stage: Function) -> Function:
    """The stage as it acts on all cells, the idle ones too."""
    if "active" not in traced.others:
        return stage
    builder, active = Builder(line_of(traced)), traced.others["active"]
    is_active = values_of(active, builder)[active.results[""][0]]
    values, centre = values_of(stage, builder), (0,) * traced.model.stencil.dims

    def result(field: Field, component: int | None, node: Node) -> Node:
        old = builder.make(Op.READ, node.dtype, detail=Read(field, component, centre))
        return is_active.choose(values[node], old).node

    fields = {name: traced.fields[name] for name in stage.results}
    return Function(
        stage.name,
        {
            name: tuple(
                result(field, i, node) for i, node in zip(field.components, stage.results[name])
            )
            for name, field in fields.items()
        },
    )


def line_of(traced: TracedModel) -> Line:
    return Line(*type(traced.model)._defined_at)


class Reverse:
    """Makes the one or two stages that go back through one function."""

    def __init__(self, layout: Layout, problem: Problem, stage: int, function: Function) -> None:
        self.layout, self.problem, self.function = layout, problem, function
        self.forward = Forward(layout, problem, stage, Builder(line_of(layout.traced)))
        self.written = [layout.traced.fields[name] for name in function.results]
        # The fields of the adjoint that start from zero, and what is added to each of its numbers.
        self.cleared = {layout.bar(field) for field in self.written if field in problem.carried}
        self.added: dict[tuple[Field, int | None], list[Expression]] = defaultdict(list)

    def move(self, source: Field, to: Field) -> None:
        for component in to.components:
            self.added[to, component].append(self.forward.read(source, component))

    def bar_of_result(self, field: Field, component: int | None) -> Expression:
        """Where a face sets the field, the result is of no account."""
        bar = self.forward.read(self.layout.bar(field), component)
        return self.forward.held(field, component, bar, free=True)

    def seeds(self) -> Seeds:
        """The derivatives for the results."""
        forward = self.forward
        return [
            (node, Part(seed, frozenset([forward.has(field)] if field.layer else [])))
            for field in self.written
            if field in self.problem.carried
            for component, node in zip(field.components, self.function.results[field.name])
            for seed in [self.bar_of_result(field, component).cast(node.dtype)]
        ]

    def stages(self, seeds: Seeds) -> list[Stage]:
        forward, layout = self.forward, self.layout
        reads: Reads = defaultdict(dict)
        values = forward.values(self.function)
        for leaf, derivative in swept(self.function, values, seeds, forward.is_wanted).items():
            (target, component), read = slot_of(leaf), leaf.detail
            if leaf.op is Op.READ and any(read.offset):
                reads[target, component][read.offset] = derivative
            else:
                is_old = leaf.op is Op.READ and read.is_previous
                field = layout.derivative("old", read.field) if is_old else layout.bar(target)
                self.added[field, component].append(derivative.cast(field.number.dtype))
        try:
            gathered = self._gathered(Gathering(forward, reads, computed_again(forward)))
            return [new_values(forward, self.cleared, self.added, gathered)]
        except CannotMove:
            second = Forward(layout, self.problem, forward.stage, Builder(forward.builder.line))
            spread, fetch = stored(reads, forward, second)
            gathered = self._gathered(Gathering(second, reads, fetch))
            first = new_values(forward, self.cleared, self.added) | spread
            return [first, new_values(second, (), gathered)]

    def _gathered(self, gathering: Gathering) -> dict[tuple[Field, int | None], list[Expression]]:
        return {
            (self.layout.bar(target), component): [found]
            for target in in_order(self.layout.traced, self.problem.carried)
            for component in self.layout.bar(target).components
            if (found := gathering.at_centre((target, component))) is not None
        }


def new_values(
    forward: Forward,
    cleared: Iterable[Field],
    *sums: dict[tuple[Field, int | None], list[Expression]],
) -> Stage:
    def value(field: Field, component: int | None) -> Node:
        parts = [] if field in cleared else [forward.read(field, component)]
        found = total(
            [*parts, *(part for each in sums for part in each.get((field, component), ()))]
        )
        return (found or forward.builder.constant(0, field.number.dtype)).node

    fields = {*cleared, *(field for each in sums for field, _ in each)}
    return {
        field: [value(field, component) for component in field.components]
        for field in sorted(fields, key=lambda each: each.name)
    }


def repeated_stages(layout: Layout, problem: Problem, later: list[Stage]) -> list[Stage]:
    """The model's own stages, as far as `later` needs values of theirs that no step leaves."""
    traced, stages = layout.traced, list(later)
    for k in reversed(range(len(traced.stages) - 1)):
        nodes = tuple(node for stage in stages for parts in stage.values() for node in parts)
        needed = {read.field.name: read.field for read in Function("", {"": nodes}).reads()}
        function = with_mask(traced, traced.stages[k])
        forward = Forward(layout, problem, k, Builder(line_of(traced)))
        values = forward.values(function)
        stage = {
            needed[f"stage{k}_{name}"]: [
                forward.has(field).choose(forward.held(field, component, values[node]), 0).node
                for field in [traced.fields[name]]
                for component, node in zip(field.components, parts)
            ]
            for name, parts in function.results.items()
            if f"stage{k}_{name}" in needed
        }
        stages.insert(0, stage)
    return stages


def step_adjoint(traced: TracedModel, problem: Problem) -> TracedModel:
    """Its step goes back through one of the model's."""
    layout, last = Layout(traced, traced.model.stencil), len(traced.stages) - 1
    kept = [layout.bar(target) for target in in_order(traced, problem.carried)]
    stages: list[Stage] = []
    for k in reversed(range(last + 1)):
        reverse = Reverse(layout, problem, k, with_mask(traced, traced.stages[k]))
        for field in (each for each in traced.fields.values() if each in problem.remembered):
            # What is now the previous level was the present one when the step began.
            old = waiting = layout.derivative("old", field)
            if last > 0:
                number = Number(field.number.dtype, field.number.length)
                waiting = layout.field(f"waiting_{field.name}", number, is_scratch=True)
            if k == last:
                reverse.cleared |= {old, waiting}
            if k == last > 0:
                reverse.move(old, waiting)
            if k == 0:
                reverse.move(waiting, layout.bar(field))
        for field in (each for each in reverse.written if each in problem.sources):
            if all(field.name not in each.results for each in traced.stages[k + 1 :]):
                source = layout.derivative("source", field)
                reverse.cleared.add(source)
                for component in field.components:
                    reverse.added[source, component].append(reverse.bar_of_result(field, component))
        stages += reverse.stages(reverse.seeds())
    return finished(layout, problem, repeated_stages(layout, problem, stages), kept)


def finished(
    layout: Layout, problem: Problem, stages: list[Stage], kept: list[Field], captured: int = 0
) -> TracedModel:
    if not any(stages):  # A model needs a stage.
        forward = Forward(layout, problem, 0, Builder(line_of(layout.traced)))
        idle = layout.field("idle", Number(FLOAT32))
        stages = [new_values(forward, [idle])]
    return layout.model(stages, kept, captured)


def assign_adjoint(
    traced: TracedModel, problem: Problem, function: Function, captured: int
) -> TracedModel:
    """`function` gives the one field that is assigned, and has captured so many numbers."""
    layout = Layout(traced, traced.model.stencil)
    reverse = Reverse(layout, problem, 0, function)
    return finished(layout, problem, reverse.stages(reverse.seeds()), [], captured)
