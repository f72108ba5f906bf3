"""Prints a traced model as a C++ struct."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .._ir.model import Function, TracedModel, stretched_axes
from .._ir.operations import FLOAT
from .._numbers import Number
from .body import Body
from .cpp import (
    ADDED_BY_PASSES,
    RESERVED,
    STRUCTS_OWN,
    block,
    cpp_type,
    literal,
    member_name,
    quoted,
)
from .reads import read_list

PREAMBLE = """#include <halogen/core/model/axis_table.hpp>
#include <halogen/core/model/parameter_help.hpp>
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
    taken = (*RESERVED, *STRUCTS_OWN, *ADDED_BY_PASSES, *model._members, "Function")
    is_free = name not in taken and name.isascii()
    return name if is_free and name.isidentifier() and not name.isupper() else "Model"


def stored_type(number: Number, name: str = "") -> str:
    return f"{cpp_type(number.stored)}{name}{f'[{number.length}]' if number.length else ''}"


def fields_list(names: Iterable[str]) -> str:
    return f"halogen::Fields<{', '.join(f'&Cell::{name}' for name in names)}>"


def tuple_member(name: str, entries: list[str]) -> list[str]:
    lines = [f"{entry}," for entry in entries]
    return block(f"static constexpr std::tuple {name}{{", lines, "};") if entries else []


def structs(traced: TracedModel) -> list[str]:
    lines = []
    for name in dict.fromkeys(field.struct for field in traced.fields.values()):
        fields = [field for field in traced.fields.values() if field.struct == name]
        members = [f"{stored_type(field.number, f' {field.name}')};" for field in fields]
        listed = f"HALOGEN_FIELDS({name}, {', '.join(field.name for field in fields)})"
        lines += block(f"struct {name} {{", [*members, listed], "};")
    for name, terms in (("MediumTerms", traced.medium_terms), ("Terms", traced.terms)):
        if terms:
            lines.append(f"using {name} = std::tuple<{', '.join(term.name for term in terms)}>;")
    return lines


def settings(traced: TracedModel) -> list[str]:
    model, stencil = traced.model, traced.model.stencil
    name = quoted(str(getattr(model, "name", type(model).__name__)))
    shape = "box" if stencil.diagonals else "star"
    lines = [
        f"static constexpr auto name = {name};",
        f"static constexpr auto stencil = halogen::{shape}<{stencil.dims}>({stencil.radius});",
    ]
    if hasattr(model, "stages"):
        lines.append(f"static constexpr int stages = {len(traced.stages)};")
    if traced.max_fused_steps is not None:
        lines.append(f"static constexpr int max_fused_steps = {int(traced.max_fused_steps)};")
    if getattr(model, "remembers_previous", False):
        lines.append("static constexpr bool remembers_previous = true;")
    if stretched_axes(model):
        lines.append(f'static constexpr auto stretched = "{stretched_axes(model)}";')
    if "active" in traced.others and not callable(getattr(model, "active", None)):
        lines.append("static constexpr bool halogen_has_found_active = true;")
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


def parameter_list(owner: str, names: list[str]) -> list[str]:
    """What HALOGEN_PARAMETERS expands to, if some member's name is not its parameter's."""
    own = list(map(member_name, names))
    if own == names:
        return [f"HALOGEN_PARAMETERS({owner}, {', '.join(names)})"] if names else []
    pointers = ", ".join(f"&{owner}::{name}" for name in own)
    texts = f"std::array<std::string_view, {len(names)}>{{{', '.join(map(quoted, names))}}}"
    return [
        f"static constexpr auto halogen_parameters() {{ return halogen::Fields<{pointers}>{{}}; }}",
        f"static constexpr auto halogen_parameter_names() {{ return {texts}; }}",
    ]


def members(model: Any, with_values: bool) -> list[str]:
    lines, parameters, helps, owner = [""], [], [], struct_name(model)
    for name, member in model._members.items():
        own, number, described = member_name(name), cpp_type(member.number.dtype), member.described
        if member.role == "table":
            lines.append(
                f"halogen::Table<{'std::uint8_t' if number == 'bool' else number}> {own}{{}};"
            )
            continue
        value = "{}"
        if with_values:
            value = literal(member.checked(name, getattr(model, name)), member.number.dtype)
        lines.append(f"{number} {own} = {value};")
        if member.role == "parameter":
            parameters.append(name)
        if member.role == "parameter" and (described.help or described.bounds):
            bounds = "".join(f".{k}({literal(v, FLOAT)})" for k, v in described.bounds.items())
            helps.append(f"halogen::parameter(&{owner}::{own}, {quoted(described.help)}){bounds}")
    return [*lines, *parameter_list(owner, parameters), *tuple_member("help", helps)]


def uniform_members(traced: TracedModel) -> list[str]:
    if not traced.uniform.results and not traced.along:
        return []
    body, values = Body(traced, traced.uniform, "grid"), traced.uniform.results
    stores = [f"{name} = {text};" for name, text in zip(values, body.results())]
    members = [f"{cpp_type(node.dtype)} {name}{{}};" for name, (node,) in values.items()]
    for (name, axis), function in traced.along.items():
        own, kind = Body(traced, function), cpp_type(function.results[""][0].dtype)
        (text,) = own.results()
        members.append(f"halogen::detail::AxisTable<{kind}, {'xyz'.index(axis)}> {name}{{}};")
        call = (
            f"{name}.fill<{struct_name(traced.model)}>(grid, [&]([[maybe_unused]] const auto& n) {{"
        )
        stores += block(call, [*own.lines, f"return {text};"], "});")
    opening = "void prepare([[maybe_unused]] const halogen::GridInfo& grid) {"
    return ["", *members, *block(opening, [*body.lines, *stores])]


def struct_statements(body: Body, struct: str) -> list[str]:
    targets = [
        f"cell.{name}{'' if component is None else f'[{component}]'}"
        for name in body.function.results
        for component in body.traced.field_of(struct, name).components
    ]
    stores = [f"{target} = {text};" for target, text in zip(targets, body.results())]
    return [*body.lines, f"{struct} cell{{}};", *stores, "return cell;"]


def update(traced: TracedModel, style: type[Body]) -> list[str]:
    bodies = [struct_statements(style(traced, stage), "Cell") for stage in traced.stages]
    if len(bodies) == 1:
        return block("HALOGEN_FN Cell update(const auto& n) const {", bodies[0])
    lines = []
    for stage, body in enumerate(bodies):
        test = f"if constexpr (stage == {stage}) " if stage + 1 < len(bodies) else ""
        lines += block(f"{'} else ' if stage else ''}{test}{{", body)[:-1]
    return block("HALOGEN_FN Cell update(const auto& n, auto stage) const {", [*lines, "}"])


def other_function(traced: TracedModel, function: Function, style: type[Body]) -> list[str]:
    model, name = traced.model, function.name
    if "" in function.results:
        body = style(traced, function)
        (text,), kind = body.results(), cpp_type(function.results[""][0].dtype)
        return block(
            f"HALOGEN_FN {kind} {name}(const auto& n) const {{", [*body.lines, f"return {text};"]
        )
    struct = {"medium": "Medium", "output": "Output"}.get(name, "Cell")
    argument = {"boundary": "ghost", "output": "n"}.get(name, "site")
    opening = f"HALOGEN_FN {struct} {name}(const auto& {argument}) const {{"
    if argument == "site":
        medium = ", Medium" if struct == "Cell" and hasattr(model, "Medium") else ""
        site = f"halogen::Site<{model.stencil.dims}{medium}>"
        opening = f"{struct} {name}(const {site}& site) const {{"
    return block(opening, struct_statements(style(traced, function, argument), struct))


def model_source(
    traced: TracedModel,
    style: type[Body] = Body,
    with_values: bool = False,
    more: Sequence[str] = (),
) -> str:
    """Without the members' values, one text serves all of them. `more` are further members."""
    model = traced.model
    lines = [
        *structs(traced),
        *settings(traced),
        *members(model, with_values),
        *uniform_members(traced),
    ]
    for term in (*traced.medium_terms, *traced.terms):
        opening = f"HALOGEN_FN {term.name} term({term.name}, const auto& n) const {{"
        lines += ["", *block(opening, struct_statements(style(traced, term), term.name))]
    lines += ["", *update(traced, style)]
    for function in traced.others.values():
        lines += ["", *other_function(traced, function, style)]
    whole = block(f"struct {struct_name(model)} {{", [*lines, *more], "};")
    return PREAMBLE + "\n".join(whole) + "\n"


def function_source(body: Body, number: Number, constants: int) -> str:
    """A struct Function, to reduce or to assign, which holds so many captured numbers."""
    texts, kind = body.results(), cpp_type(number.dtype)
    kind = f"std::array<{kind}, {number.length}>" if number.length else kind
    call = block(
        f"HALOGEN_FN {kind} operator()(const auto& n) const {{",
        [*body.lines, f"return {kind}{{{', '.join(texts)}}};"],
    )
    captured = [f"double constants[{constants}];"] if constants else []
    return "\n".join(block("struct Function {", [*captured, *call], "};")) + "\n"
