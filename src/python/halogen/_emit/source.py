"""Prints a traced model as a C++ struct."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from .._declarations import Number
from .._ir.graph import Field, Offset
from .._ir.model import Function, TracedModel
from .._ir.operations import FLOAT
from .body import offset_text, statements
from .cpp import RESERVED, STRUCTS_OWN, block, cpp_type, literal, quoted

PREAMBLE = """#include <halogen/core/model/parameter_help.hpp>
#include <halogen/core/model/reads.hpp>
#include <halogen/core/model/site.hpp>
#include <halogen/core/model/table.hpp>
#include <halogen/core/numerics/math.hpp>
#include <halogen/core/numerics/numpy.hpp>

namespace numpy = halogen::detail::numpy;

"""


def struct_name(model: Any) -> str:
    """The class's own, if C++ can take it."""
    name: str = type(model).__name__
    is_free = name not in (*RESERVED, *STRUCTS_OWN, *model._members, "Function") and name.isascii()
    return name if is_free and name.isidentifier() and not name.isupper() else "Model"


def stored_type(number: Number, name: str = "") -> str:
    return f"{cpp_type(number.stored)}{name}{f'[{number.length}]' if number.length else ''}"


def fields_list(names: Iterable[str]) -> str:
    return f"halogen::Fields<{', '.join(f'&Cell::{name}' for name in names)}>"


def tuple_member(name: str, entries: list[str]) -> list[str]:
    lines = [f"{entry}," for entry in entries]
    return block(f"static constexpr std::tuple {name}{{", lines, "};") if entries else []


def structs(model: Any) -> list[str]:
    lines = []
    for name, struct in model._structs().items():
        members = [
            f"{stored_type(number, f' {field}')};" for field, number in struct._types.items()
        ]
        listed = f"HALOGEN_FIELDS({name}, {', '.join(struct._types)})"
        lines += block(f"struct {name} {{", [*members, listed], "};")
    return lines


def settings(traced: TracedModel) -> list[str]:
    model, stencil = traced.model, traced.model.stencil
    name = quoted(str(getattr(model, "name", type(model).__name__)))
    shape = "box" if stencil.diagonals else "star"
    lines = [
        f"static constexpr auto name = {name};",
        f"static constexpr auto stencil = halogen::{shape}<{stencil.dims}>({stencil.radius});",
    ]
    for setting in ("stages", "max_fused_steps"):
        if hasattr(model, setting):
            lines.append(f"static constexpr int {setting} = {int(getattr(model, setting))};")
    if getattr(model, "remembers_previous", False):
        lines.append("static constexpr bool remembers_previous = true;")
    if any(list(stage.results) != list(model.Cell._types) for stage in traced.stages):
        writes = ", ".join(fields_list(stage.results) for stage in traced.stages)
        lines.append(f"using Writes = halogen::Stages<{writes}>;")
    if model._scratch():
        lines.append(f"using Scratch = {fields_list(model._scratch())};")
    if traced.layers:
        layers = [
            f"halogen::Layer<{fields_list(layer.fields)}, {layer.width}"
            + "".join(f", halogen::Face::{face.name}" for face in layer.faces)
            + ">"
            for layer in traced.layers
        ]
        lines.append(f"using Layers = std::tuple<{', '.join(layers)}>;")
    offsets = []
    for name, offset in getattr(model, "offsets", {}).items():
        parts = ", ".join(literal(part, FLOAT) for part in np.ravel(offset)[:3])
        offsets.append(f"halogen::offset(&{traced.fields[name].struct}::{name}, {{{parts}}})")
    return [*lines, *tuple_member("offsets", offsets), *tuple_member("reads", read_list(traced))]


def read_list(traced: TracedModel) -> list[str]:
    reads = [(k, read) for k, stage in enumerate(traced.stages) for read in stage.reads()]
    if "stable_dt" in traced.others:
        # It runs in the last stage's kernel, on the cell that this has just computed.
        media = [read for read in traced.others["stable_dt"].reads() if read.field.struct != "Cell"]
        reads += [(len(traced.stages) - 1, read) for read in media]
    offsets: dict[tuple[Field, int | None], dict[int, set[Offset]]] = {}
    for stage, read in reads:
        if not read.is_previous:
            by_stage = offsets.setdefault((read.field, read.component), defaultdict(set))
            by_stage[stage].add(read.offset)
    entries = []
    for (field, component), by_stage in offsets.items():
        for stage, found in by_stage.items():
            places = ", ".join(f"{{{offset_text(offset)}}}" for offset in sorted(found))
            only = "" if component is None else f".component({component})"
            only += f".stage({stage})" if len(traced.stages) > 1 else ""
            entries.append(f"halogen::read(&{field.struct}::{field.name}, {{{places}}}){only}")
    return entries


def members(model: Any, with_values: bool) -> list[str]:
    lines, parameters, helps, owner = [""], [], [], struct_name(model)
    for name, member in model._members.items():
        number, described = cpp_type(member.number.dtype), member.described
        if member.role == "table":
            lines.append(
                f"halogen::Table<{'std::uint8_t' if number == 'bool' else number}> {name}{{}};"
            )
            continue
        value = "{}"
        if with_values:
            value = literal(member.checked(name, getattr(model, name)), member.number.dtype)
        lines.append(f"{number} {name} = {value};")
        if member.role == "parameter":
            parameters.append(name)
        if member.role == "parameter" and (described.help or described.bounds):
            bounds = "".join(f".{k}({literal(v, FLOAT)})" for k, v in described.bounds.items())
            helps.append(f"halogen::parameter(&{owner}::{name}, {quoted(described.help)}){bounds}")
    lines += [f"HALOGEN_PARAMETERS({owner}, {', '.join(parameters)})"] if parameters else []
    return lines + tuple_member("help", helps)


def struct_body(traced: TracedModel, function: Function, argument: str, struct: str) -> list[str]:
    targets = [
        f"cell.{name}{f'[{i}]' if traced.fields[name].number.length else ''}"
        for name, parts in function.results.items()
        for i in range(len(parts))
    ]
    lines, texts = statements(function, argument, traced.model._members)
    stores = [f"{target} = {text};" for target, text in zip(targets, texts)]
    return [*lines, f"{struct} cell{{}};", *stores, "return cell;"]


def update(traced: TracedModel) -> list[str]:
    bodies = [struct_body(traced, stage, "n", "Cell") for stage in traced.stages]
    if len(bodies) == 1:
        return block("HALOGEN_FN Cell update(const auto& n) const {", bodies[0])
    lines = []
    for stage, body in enumerate(bodies):
        test = f"if constexpr (stage == {stage}) " if stage + 1 < len(bodies) else ""
        lines += block(f"{'} else ' if stage else ''}{test}{{", body)[:-1]
    return block("HALOGEN_FN Cell update(const auto& n, auto stage) const {", [*lines, "}"])


def other_function(traced: TracedModel, function: Function) -> list[str]:
    model, name = traced.model, function.name
    if name == "stable_dt":
        lines, (text,) = statements(function, "n", model._members)
        opening = "HALOGEN_FN double stable_dt(const auto& n) const {"
        return block(opening, [*lines, f"return {text};"])
    struct = {"medium": "Medium", "output": "Output"}.get(name, "Cell")
    argument = {"boundary": "ghost", "output": "n"}.get(name, "site")
    opening = f"HALOGEN_FN {struct} {name}(const auto& {argument}) const {{"
    if argument == "site":
        medium = ", Medium" if struct == "Cell" and hasattr(model, "Medium") else ""
        site = f"halogen::Site<{model.stencil.dims}{medium}>"
        opening = f"{struct} {name}(const {site}& site) const {{"
    return block(opening, struct_body(traced, function, argument, struct))


def model_source(traced: TracedModel, with_values: bool = False) -> str:
    """Without the members' values, one text serves all of them."""
    model = traced.model
    lines = [*structs(model), *settings(traced), *members(model, with_values), "", *update(traced)]
    for function in traced.others.values():
        lines += ["", *other_function(traced, function)]
    return PREAMBLE + "\n".join(block(f"struct {struct_name(model)} {{", lines, "};")) + "\n"


def function_source(function: Function, number: Number, constants: int) -> str:
    """A struct Function, to reduce or to assign, which holds so many captured numbers."""
    lines, texts = statements(function, "n", ())
    kind = cpp_type(number.dtype)
    kind = f"std::array<{kind}, {number.length}>" if number.length else kind
    body = block(
        f"HALOGEN_FN {kind} operator()(const auto& n) const {{",
        [*lines, f"return {kind}{{{', '.join(texts)}}};"],
    )
    captured = [f"double constants[{constants}];"] if constants else []
    return "\n".join(block("struct Function {", [*captured, *body], "};")) + "\n"
