"""The whole C++ of the shared objects that the extension loads: see loaded_model.cpp."""

from .._ir.model import Function, TracedModel
from .._numbers import Number
from .body import NumberBody
from .cpp import member_name
from .gpu import GpuBody
from .lanes import lane_members
from .source import PREAMBLE, function_source, model_source, stored_type, struct_name

# The tracer has seen every read, so the compiler need not look for unlisted ones.
TRUST = "#define HALOGEN_TRUST_READS\n"
GPU_PARTS = 3  # A fused kernel has up to three instances.
EXPORT = 'extern "C" __attribute__((visibility("default")))'
DESCRIPTION = "#include <halogen/simulators/description.hpp>\n"
KERNELS = {
    "cpu": "#include <halogen/simulators/stepping/cpu/kernels.hpp>\n",
    "cuda": "#include <halogen/simulators/stepping/cuda/kernels.cuh>\n",
}
QUOTIENTS = "#include <halogen/core/numerics/quotients.hpp>\n"
LANES = """#include <halogen/simulators/stepping/cpu/lanes/functions.hpp>
#include <halogen/simulators/stepping/cpu/lanes/runs.hpp>
namespace lanes = halogen::detail::lanes;
"""
SWEEP = {
    "cpu": KERNELS["cpu"],
    "cuda": "#include <halogen/simulators/stepping/cuda/stage/sweep.cuh>\n",
}
CPU_HEADERS = TRUST + DESCRIPTION + KERNELS["cpu"] + LANES + PREAMBLE

MODEL_ENTRY = """
static_assert(halogen::detail::is_model<struct {name}>);
{export} void halogen_model(halogen::detail::ModelType* type,
        std::vector<halogen::detail::FieldInfo>* derived, std::shared_ptr<void>* sample) {{
    const struct {name} model{{}};
    *type = halogen::detail::describe_model(model);
    *derived = {{{derived}}};
    *sample = type->copy(&model);
}}
"""
KERNELS_ENTRY = """
{export} void halogen_kernels(halogen::detail::ModelType* type) {{
    halogen::detail::{call}(*type);
}}
"""
FUNCTION_ENTRY = """
using Cell = {name}::Cell;
{function}
{export} const halogen::detail::Derived* halogen_function() {{
    using Op = halogen::detail::ComputeFunction<struct {name}, Function, {value}>;
    static halogen::detail::Derived derived = halogen::detail::describe_derived<Op>();
    derived.{backend} = &halogen::detail::{backend}::sweep<Op>;
    return &derived;
}}
"""


def model_library(traced: TracedModel) -> str:
    """All but the back ends' kernels."""
    name = struct_name(traced.model)
    derived = ", ".join(
        f'halogen::detail::describe_member(model, &{name}::{member_name(each)}, "{each}")'
        for each, member in traced.model._members.items()
        if member.role == "derived"
    )
    entry = MODEL_ENTRY.format(export=EXPORT, name=name, derived=derived)
    return TRUST + DESCRIPTION + model_source(traced, NumberBody) + entry


def cpu_library(traced: TracedModel) -> str:
    call = f"cpu::add_kernels<struct {struct_name(traced.model)}>"
    source = model_source(traced, NumberBody, more=lane_members(traced))
    return TRUST + KERNELS["cpu"] + LANES + source + KERNELS_ENTRY.format(export=EXPORT, call=call)


def gpu_libraries(traced: TracedModel) -> list[str]:
    """A model with more than one large kernel is compiled in parts: see parts.hpp."""
    name = struct_name(traced.model)
    may_fuse = traced.max_fused_steps != 0 and "stable_dt" not in traced.others
    count = GPU_PARTS if may_fuse or len(traced.stages) > 1 else 1
    parts = [f"halogen::detail::cuda::CompiledPart<{part}, {count}>" for part in range(count)]
    calls = [f"cuda::add_kernels<struct {name}, {part}>" for part in parts]
    source = TRUST + KERNELS["cuda"] + QUOTIENTS + model_source(traced, GpuBody)
    return [source + KERNELS_ENTRY.format(export=EXPORT, call=call) for call in calls]


def function_library(
    traced: TracedModel, function: Function, number: Number, constants: int, backend: str
) -> str:
    entry = FUNCTION_ENTRY.format(
        export=EXPORT,
        name=struct_name(traced.model),
        function=function_source(NumberBody(traced, function), number, constants),
        value=stored_type(number),
        backend=backend,
    )
    return TRUST + DESCRIPTION + SWEEP[backend] + model_source(traced, NumberBody) + entry
