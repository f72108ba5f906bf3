"""Makes terms of what a stage would compute in every step, or in several cells."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace

from .._ir.graph import Field, Graph, Node, Offset, Read
from .._ir.model import Function, TracedModel
from .._ir.operations import Op
from .._numbers import Number
from .dependence import On
from .shapes import Shape, Shapes, minus, plus

# The operations that a stored number must save each cell. One from the media costs what a GPU can
# compute while it moves four bytes. One that cells share costs a store, some loads and a barrier.
WORTH_AN_ARRAY, WORTH_A_RING = 40, 24
LEAST_COST = 8  # Of one that cells share.
LEAST_SHARE_SAVED = 0.2  # Of a stage's operations, for it to take the kernel that stores terms.
MOST_ARRAYS = 16
MOST_RING_BYTES = 512  # For each column of a tile, which then has at least some 300 columns.
MOST_FIELDS = 64


def fixed_shapes(shapes: Shapes, results: set[Shape], room: int) -> list[Shape]:
    """The dearest of those that never change, where they meet something that does."""
    saved = {
        shape: (shape.cost_down_to(()) - 1) * len(nodes)
        for shape, nodes in shapes.nodes.items()
        if On.STEP not in shape.on
        and (shape in results or any(On.STEP in user.on for user in shapes.users[shape]))
    }
    dearest = sorted(saved, key=lambda shape: -saved[shape])[:room]
    return [shape for shape in saved if shape in dearest and saved[shape] >= WORTH_AN_ARRAY]


def repeated_shapes(shapes: Shapes, passed_over: set[Shape]) -> dict[Shape, int]:
    """The dear ones of which some user needs several, each with its cost from the last such."""
    found: dict[Shape, int] = {}
    for shape, nodes in shapes.nodes.items():
        is_gathered = any(len(shapes.nodes[user]) < len(nodes) for user in shapes.users[shape])
        if is_gathered and shape not in passed_over:
            if (cost := shape.cost_down_to(found)) >= LEAST_COST:
                found[shape] = cost
    return found


def not_worth_storing(
    shapes: Shapes, stage: Function, costs: dict[Shape, int], worth: int
) -> set[Shape]:
    """Once a shape is stored, what it is made of is needed in fewer places, and may not be."""
    # Where each shape is computed: in which term, by its footprint, and in which place.
    uses: dict[Shape, set[tuple[Hashable, Offset]]] = defaultdict(set)
    for parts in stage.results.values():
        for shape, place in map(shapes.of.__getitem__, parts):
            uses[shape].add((None, place))
    found = set()
    for shape in reversed(shapes.nodes):
        computed = uses[shape]
        if shape in costs and (len(computed) - 1) * costs[shape] >= worth:
            computed = {(shapes.footprint(shape), min(shapes.nodes[shape]))}
        elif shape in costs:
            found.add(shape)
        for part, by in shape.parts:
            uses[part].update((term, plus(place, by)) for term, place in computed)
    return found


def ring_bytes(shapes: Shapes, stored: Iterable[Shape]) -> int:
    slices = {shape: [place[-1] for place in shapes.nodes[shape]] for shape in stored}
    return sum(shape.size * (max(along) - min(along) + 1) for shape, along in slices.items())


def shared_shapes(shapes: Shapes, stage: Function) -> list[Shape]:
    worth = WORTH_A_RING
    passed_over: set[Shape] = set()
    while True:
        costs = repeated_shapes(shapes, passed_over)
        if more := not_worth_storing(shapes, stage, costs, worth):
            passed_over |= more
        elif len(costs) > MOST_FIELDS or ring_bytes(shapes, costs) > MOST_RING_BYTES:
            worth *= 2
        else:
            return list(costs)


class Terms:
    """The terms of one kind that a model has so far."""

    def __init__(self, traced: TracedModel, stem: str, are_fixed: bool) -> None:
        self._traced, self._stem, self._are_fixed = traced, stem, are_fixed
        self.functions: list[Function] = []
        self.fields: dict[str, Field] = {}

    def take_out(
        self, shapes: Shapes, stored: list[Shape], stages: list[Function]
    ) -> list[Function]:
        """Makes a term of each set of shapes with one footprint. Gives the stages that read them."""
        groups: dict[frozenset[Offset], list[Shape]] = defaultdict(list)
        for shape in stored:
            groups[shapes.footprint(shape)].append(shape)
        reads: dict[Shape, Read] = {}  # How each would be read if its place were the centre.

        def reading(function: Function, origin: Offset, reads: dict[Shape, Read]) -> Function:
            graph = Graph()

            def read(node: Node, operands: tuple[Node, ...]) -> Node | None:
                shape, place = shapes.of[node]
                if shape in reads:
                    detail = reads[shape]._replace(offset=plus(reads[shape].offset, place))
                elif node.op in (Op.READ, Op.WIDTH):
                    detail = node.detail
                else:
                    return None
                detail = detail._replace(offset=minus(detail.offset, origin))
                return graph.add(
                    Op.READ if shape in reads else node.op, node.dtype, (), detail, node.line
                )

            return function.rewritten(graph, read)

        # What a term reads is needed in more places than the term is.
        for footprint in sorted(groups, key=len, reverse=True):
            members, origin = groups[footprint], min(footprint)
            firsts = [
                min(shapes.nodes[shape].items(), key=lambda item: item[0]) for shape in members
            ]
            function = Function("", {f"v{i}": (node,) for i, (_, node) in enumerate(firsts)})
            fields = self._add(reading(function, origin, {} if self._are_fixed else reads))
            for shape, field, (place, _) in zip(members, fields, firsts):
                reads[shape] = Read(field, None, minus(origin, place))
        return [reading(stage, shapes.centre, reads) for stage in stages]

    def _add(self, function: Function) -> list[Field]:
        """Stages that need the same term share it."""
        known = [each for each in self.functions if each.structure == function.structure]
        if not known:
            name = self._traced.free_name(f"{self._stem}{len(self.functions)}")
            known = [Function(name, function.results)]
            self.functions += known
            for member, (node,) in function.results.items():
                number = Number(node.dtype)
                self.fields[f"{name}.{member}"] = Field(
                    name, member, number, is_fixed=self._are_fixed
                )
        return [self.fields[f"{known[0].name}.{member}"] for member in function.results]


def hoist_medium_terms(traced: TracedModel) -> TracedModel:
    shapes = Shapes(traced, traced.stages)
    results = {
        shapes.of[node][0]
        for stage in traced.stages
        for parts in stage.results.values()
        for node in parts
    }
    media = sum(field.is_fixed for field in traced.fields.values())
    stored = fixed_shapes(shapes, results, min(MOST_ARRAYS, MOST_FIELDS - media))
    if not stored:
        return traced
    terms = Terms(traced, "MediumTerm", are_fixed=True)
    stages = terms.take_out(shapes, stored, traced.stages)
    return replace(
        traced, stages=stages, medium_terms=terms.functions, fields=traced.fields | terms.fields
    )


def share_terms(traced: TracedModel) -> TracedModel:
    terms, stages = Terms(traced, "Term", are_fixed=False), []
    for stage in traced.stages:
        shapes = Shapes(traced, [stage])
        stored = shared_shapes(shapes, stage)
        trial = Terms(traced, "Term", are_fixed=False)
        after = [*trial.take_out(shapes, stored, [stage]), *trial.functions]
        pays = sum(each.cost() for each in after) <= (1 - LEAST_SHARE_SAVED) * stage.cost()
        stages += terms.take_out(shapes, stored, [stage]) if stored and pays else [stage]
    return replace(
        traced, stages=stages, terms=terms.functions, fields=traced.fields | terms.fields
    )
