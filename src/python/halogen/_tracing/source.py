"""Turns a model into C++."""

import difflib
import inspect
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .._declarations import Fields, Layer, Number, Stencil, names_in
from .._errors import lacking, mistake
from .._model import SETTINGS, Model, instance_of
from .arguments import Alone, Ghost, Neighbours, Site, traced_model
from .body import call_and_name, needed_by, statements
from .cpp import RESERVED, block, cpp_type, literal, quoted
from .values import FLOAT, Graph, Value

FUNCTIONS = ("update", "initial", "initial_previous", "medium", "boundary", "output", "stable_dt")
TAKEN = (*SETTINGS, *FUNCTIONS, "prepare", "help", "reads", "Writes", "Local")
FILES_OWN = ("x", "y", "z", "parameters", "VTKHDF")
PREAMBLE = """#include <halogen/core/model/parameter_help.hpp>
#include <halogen/core/model/reads.hpp>
#include <halogen/core/model/site.hpp>
#include <halogen/core/model/table.hpp>
#include <halogen/core/numerics/math.hpp>
#include <halogen/core/numerics/numpy.hpp>

namespace numpy = halogen::detail::numpy;

"""


def fields_list(names: Iterable[str]) -> str:
    return f"halogen::Fields<{', '.join(f'&Cell::{name}' for name in names)}>"


def parts_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class Source:
    """A model's struct. Without `defaults`, its text does not depend on the members' values."""

    def __init__(self, model: Any, defaults: bool = False) -> None:
        self.model, self.kind = model, type(model)
        name = self.kind.__name__
        is_free = name not in (*RESERVED, *TAKEN, *model._members, "Function") and name.isascii()
        self.name = name if is_free and name.isidentifier() and not name.isupper() else "Model"
        self.stages = getattr(model, "stages", 1)
        self.reads: dict[tuple[str, int | None], dict[int, list[tuple[int, ...]]]] = {}
        self.writes: list[list[str]] = []
        self.check()
        functions = [
            line
            for name in FUNCTIONS
            if hasattr(model, name)
            for line in ["", *self.function(name)]
        ]
        lines = [*self.structs(), *self.settings(), *self.members(defaults), *functions]
        self.text = PREAMBLE + "\n".join(block(f"struct {self.name} {{", lines, "};")) + "\n"

    def declared(self) -> dict[str, type[Fields]]:
        return {
            k: getattr(self.model, k)
            for k in ("Cell", "Medium", "Output")
            if hasattr(self.model, k)
        }

    def check(self) -> None:
        model = self.model
        fields = [name for struct in self.declared().values() for name in struct._types]
        rules = [
            (hasattr(model, "Cell"), "a model needs a class Cell"),
            (
                isinstance(getattr(model, "stencil", None), Stencil),
                "a model needs 'stencil = hg.star(2, 1)', or the like",
            ),
            (hasattr(model, "update"), "a model needs 'def update(self, n)'"),
            (
                type(self.stages) is int and 1 <= self.stages <= 64,
                "a model has from 1 to 64 stages",
            ),
            (
                len(set(fields)) == len(fields),
                "two fields of Cell, Medium and Output have the same name",
            ),
            (
                hasattr(model, "Output") == hasattr(model, "output"),
                "a class Output and 'def output(self, n)' need each other",
            ),
            (
                hasattr(model, "Monitors") == hasattr(model, "monitors"),
                "a class Monitors and 'def monitors(self, sim)' need each other",
            ),
            (
                hasattr(model, "Medium") or not hasattr(model, "medium"),
                "medium needs a class Medium",
            ),
            *(
                (n not in (*RESERVED, *FILES_OWN, *SETTINGS[:3]), f"a field cannot be named {n}")
                for n in fields
            ),
            *(
                (n not in (*RESERVED, *TAKEN), f"a parameter or table cannot be named {n}")
                for n in model._members
            ),
        ]
        rules += [
            (not hasattr(model, n), f"leave out {n}: it is worked out for you")
            for n in ("reads", "Writes", "Local")
        ]
        absent = [
            n
            for n in (*SETTINGS, *FUNCTIONS, "prepare", "monitors", "converged")
            if not hasattr(model, n)
        ]
        for name in set(dir(model)) - {*TAKEN, *model._members, "monitors", "converged"}:
            for meant in difflib.get_close_matches(name, absent, 1, 0.82):
                warnings.warn(
                    f"{self.kind.__name__}.{name} means nothing to Halogen: is it {meant}?",
                    stacklevel=2,
                )
        for holds, message in rules:
            if not holds:
                raise mistake(message, self.kind)

    def named(self, names: Iterable[str], among: Iterable[str]) -> list[str]:
        for name in names:
            if name not in among:
                raise mistake(lacking(self.kind.__name__, "such field as", name, among), self.kind)
        return list(names)

    def structs(self) -> list[str]:
        lines = []
        for name, struct in self.declared().items():
            members = [
                f"{cpp_type(number.stored)} {field}{f'[{number.length}]' if number.length else ''};"
                for field, number in struct._types.items()
            ]
            lines += block(
                f"struct {name} {{",
                [*members, f"HALOGEN_FIELDS({name}, {', '.join(struct._types)})"],
                "};",
            )
        return lines

    def settings(self) -> list[str]:
        model, stencil, cell = self.model, self.model.stencil, self.model.Cell._types
        shape = "box" if stencil.diagonals else "star"
        lines = [
            f"static constexpr auto name = {quoted(str(getattr(model, 'name', self.kind.__name__)))};",
            f"static constexpr auto stencil = halogen::{shape}<{stencil.dims}>({stencil.radius});",
        ]
        lines += [
            f"static constexpr int {k} = {int(getattr(model, k))};"
            for k in ("stages", "max_fused_steps")
            if hasattr(model, k)
        ]
        if getattr(model, "remembers_previous", False):
            lines.append("static constexpr bool remembers_previous = true;")
        if any(written != list(cell) for written in self.writes):
            lines.append(
                f"using Writes = halogen::Stages<{', '.join(map(fields_list, self.writes))}>;"
            )
        if scratch := self.named(names_in(getattr(model, "Scratch", ())), cell):
            lines.append(f"using Scratch = {fields_list(scratch)};")
        if layers := getattr(model, "Layers", ()):
            each = [
                f"halogen::Layer<{fields_list(self.named(layer.fields, cell))}, {layer.width}"
                + "".join(f", halogen::Face::{face.name}" for face in layer.faces)
                + ">"
                for layer in ([layers] if isinstance(layers, Layer) else layers)
            ]
            lines.append(f"using Layers = std::tuple<{', '.join(each)}>;")
        owners = {
            field: name for name, struct in self.declared().items() for field in struct._types
        }
        offsets = [
            f"halogen::offset(&{owners[name]}::{name}, {{{', '.join(literal(c, FLOAT) for c in np.ravel(model.offsets[name])[:3])}}}),"
            for name in self.named(getattr(model, "offsets", {}), owners)
        ]
        for name, entries in (("offsets", offsets), ("reads", self.read_entries())):
            lines += (
                block(f"static constexpr std::tuple {name}{{", entries, "};") if entries else []
            )
        return lines

    def read_entries(self) -> list[str]:
        entries = []
        for (member, component), by_stage in self.reads.items():
            for stage, offsets in by_stage.items():
                places = ", ".join(
                    f"{{{', '.join(map(str, offset))}}}" for offset in sorted(set(offsets))
                )
                only = "" if component is None else f".component({component})"
                only += f".stage({stage})" if self.stages > 1 else ""
                entries.append(f"halogen::read(&{member}, {{{places}}}){only},")
        return entries

    def members(self, defaults: bool) -> list[str]:
        lines, parameters, helps = [""], [], []
        for name, member in self.model._members.items():
            number = cpp_type(member.number.dtype)
            if member.role == "table":
                lines.append(
                    f"halogen::Table<{'std::uint8_t' if number == 'bool' else number}> {name}{{}};"
                )
                continue
            value = literal(getattr(self.model, name), member.number.dtype) if defaults else "{}"
            lines.append(f"{number} {name} = {value};")
            if member.role == "parameter":
                parameters.append(name)
            if member.role == "parameter" and (member.described.help or member.described.bounds):
                bounds = "".join(
                    f".{k}({literal(v, FLOAT)})" for k, v in member.described.bounds.items()
                )
                helps.append(
                    f"halogen::parameter(&{self.name}::{name}, {quoted(member.described.help)}){bounds},"
                )
        lines += [f"HALOGEN_PARAMETERS({self.name}, {', '.join(parameters)})"] if parameters else []
        return lines + (block("static constexpr std::tuple help{", helps, "};") if helps else [])

    def trace(
        self, name: str, argument: Callable[[Graph], Any], *more: int
    ) -> tuple[Graph, Any, Any]:
        graph = Graph()
        given = argument(graph)
        function = getattr(traced_model(self.model, graph), name)
        try:
            inspect.signature(function).bind(given, *more)
        except TypeError:
            wanted = "(self, n, stage) in a model with stages" if more else "self and one argument"
            raise mistake(f"{name} must take {wanted}", function) from None
        return graph, given, call_and_name(function, given, *more)

    def function(self, name: str) -> list[str]:
        model = self.model
        if name == "update":
            return self.update()
        if name == "stable_dt":
            graph, _, result = self.trace(name, lambda g: Alone(model, g, "n"))
            limit = graph.typed(result, FLOAT)
            self.note_reads(graph, [limit], self.stages - 1, "Medium")
            lines, (text,) = statements(graph, [limit], model._members)
            return block(
                "HALOGEN_FN double stable_dt(const auto& n) const {", [*lines, f"return {text};"]
            )
        kind = {"medium": "Medium", "output": "Output"}.get(name, "Cell")
        if name in ("boundary", "output"):
            argument, place = ("ghost", Ghost) if name == "boundary" else ("n", Neighbours)
            graph, _, result = self.trace(name, lambda g: place(model, g, argument))
            opening = f"HALOGEN_FN {kind} {name}(const auto& {argument}) const {{"
        else:
            sees = kind == "Cell" and hasattr(model, "Medium")
            graph, _, result = self.trace(name, lambda g: Site(model, g, sees))
            site = f"halogen::Site<{model.stencil.dims}{', Medium' if sees else ''}>"
            opening = f"{kind} {name}(const {site}& site) const {{"
        return block(opening, self.body(kind, graph, self.results(name, kind, graph, result)))

    def results(self, name: str, kind: str, graph: Graph, result: Any) -> dict[str, list[Value]]:
        """Of the fields that it was given, in their types."""
        struct = getattr(self.model, kind)
        if not isinstance(result, struct):
            raise mistake(
                f"{name} must return self.{kind}(...), not {type(result).__name__}",
                getattr(self.model, name),
            )
        return {
            field: [graph.typed(part, number.dtype) for part in parts_of(vars(result)[field])]
            for field, number in struct._types.items()
            if field in vars(result)
        }

    def body(self, kind: str, graph: Graph, results: dict[str, list[Value]]) -> list[str]:
        types: dict[str, Number] = getattr(self.model, kind)._types
        targets = [
            f"cell.{field}{f'[{i}]' if types[field].length else ''}"
            for field, parts in results.items()
            for i in range(len(parts))
        ]
        lines, texts = statements(graph, sum(results.values(), []), self.model._members)
        graph.is_open = False
        stores = [f"{target} = {text};" for target, text in zip(targets, texts)]
        return [*lines, f"{kind} cell{{}};", *stores, "return cell;"]

    def note_reads(self, graph: Graph, results: list[Value], stage: int, kind: str = "") -> None:
        for value in needed_by(graph, results)[0]:
            if value.read is not None and value.read[0].startswith(kind):
                self.reads.setdefault(value.read[:2], defaultdict(list))[stage].append(
                    value.read[2]
                )

    def update(self) -> list[str]:
        """A field that is left out, or given its own value, is not written."""
        bodies = []
        for stage in range(self.stages):
            more = [stage] if self.stages > 1 else []
            graph, n, result = self.trace("update", lambda g: Neighbours(self.model, g, "n"), *more)
            own = n((0,) * self.model.stencil.dims)
            results = {
                field: parts
                for field, parts in self.results("update", "Cell", graph, result).items()
                if any(new is not old for new, old in zip(parts, parts_of(getattr(own, field))))
            }
            self.writes.append(list(results))
            self.note_reads(graph, sum(results.values(), []), stage)
            bodies.append(self.body("Cell", graph, results))
        if self.stages == 1:
            return block("HALOGEN_FN Cell update(const auto& n) const {", bodies[0])
        lines = []
        for stage, body in enumerate(bodies):
            test = f"if constexpr (stage == {stage}) " if stage + 1 < self.stages else ""
            lines += block(f"{'} else ' if stage else ''}{test}{{", body)[:-1]
        return block("HALOGEN_FN Cell update(const auto& n, auto stage) const {", [*lines, "}"])


def source(model: Model | type[Model]) -> str:
    """The model in C++, without `prepare` and the monitors, which stay in Python."""
    return Source(instance_of(model), defaults=True).text


def function_source(
    model: Any, function: Callable[[Any], Any], number: Number
) -> tuple[str, list[float]]:
    """A struct Function with a function of `n`, and the values of its constants."""
    graph = Graph(lifts_constants=True)
    result = call_and_name(function, Neighbours(model, graph, "n"))
    parts = list(result) if isinstance(result, (list, tuple)) else [result]
    if isinstance(result, Fields) or len(parts) != (number.length or 1):
        raise mistake(
            f"the function must return {number.length or 'one'} number{'s' * bool(number.length)}",
            function,
        )
    lines, texts = statements(graph, [graph.typed(part, number.dtype) for part in parts], ())
    graph.is_open, constants = False, graph.constants or []
    kind = (
        f"std::array<{cpp_type(number.dtype)}, {len(parts)}>"
        if number.length
        else cpp_type(number.dtype)
    )
    body = block(
        f"HALOGEN_FN {kind} operator()(const auto& n) const {{",
        [*lines, f"return {kind}{{{', '.join(texts)}}};"],
    )
    members = [f"double constants[{len(constants)}];"] if constants else []
    return "\n".join(block("struct Function {", [*members, *body], "};")) + "\n", constants
