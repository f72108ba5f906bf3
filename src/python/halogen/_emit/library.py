"""The whole C++ of the shared objects that the extension loads: see loaded_model.cpp."""

from .._declarations import Number
from .._ir.model import Function, TracedModel
from .source import function_source, model_source, stored_type, struct_name

# The tracer has seen every read, so the compiler need not look for unlisted ones.
INCLUDE = """#define HALOGEN_TRUST_READS
#include <halogen/core/model/model_checks.hpp>
#include <halogen/simulators/describe.hpp>
"""
EXPORT = 'extern "C" __attribute__((visibility("default")))'
MODEL_ENTRY = """
static_assert(halogen::detail::is_model<struct {name}>);
{export} void halogen_model(halogen::detail::ModelType* type,
        std::vector<halogen::detail::FieldInfo>* derived, std::shared_ptr<void>* sample) {{
    const struct {name} model{{}};
    *type = halogen::detail::model_type(model);
    *derived = {{{derived}}};
    *sample = type->copy(&model);
}}
"""
FUNCTION_ENTRY = """
using Cell = {name}::Cell;
{function}
{export} const halogen::detail::Derived* halogen_function() {{
    return &halogen::detail::function_type<{name}, Function, {value}>();
}}
"""


def model_library(traced: TracedModel) -> str:
    name = struct_name(traced.model)
    derived = ", ".join(
        f'halogen::detail::describe_member(model, &{name}::{each}, "{each}")'
        for each, member in traced.model._members.items()
        if member.role == "derived"
    )
    entry = MODEL_ENTRY.format(export=EXPORT, name=name, derived=derived)
    return INCLUDE + model_source(traced) + entry


def function_library(
    traced: TracedModel, function: Function, number: Number, constants: int
) -> str:
    entry = FUNCTION_ENTRY.format(
        export=EXPORT,
        name=struct_name(traced.model),
        function=function_source(function, number, constants),
        value=stored_type(number),
    )
    return INCLUDE + model_source(traced) + entry
