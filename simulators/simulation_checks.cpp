// What a Simulation checks of its model: reads outside the stencil, and cells that are not finite.

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/simulators/reduce/reducer.hpp>
#include <halogen/simulators/reference/reference_stepper.hpp>
#include <halogen/simulators/simulation_parts.hpp>

namespace halogen::detail {

// Patches at the corners, edges and middle of this rank's box, with their real values.
void Simulation::Parts::check_reads(const Derived* derived, const void* function) {
    constexpr int patch_size = 4;
    const Box own = subdomain->owned();
    const int dims = type.schema.stencil.dims;
    all.agree([&] {
        if (own.empty()) return;
        for_each_cell({{}, on_axes(dims, 2) + Coord{1, 1, 1}}, [&](Coord place) {
            Coord low = own.low;
            for (int axis = 0; axis < dims; ++axis)
                low[axis] += static_cast<int>(Index{std::max(own.size()[axis] - patch_size, 0)} *
                                              place[axis] / 2);
            const Box patch =
                intersect({low, low + Coord{patch_size, patch_size, patch_size}}, own);
            ReferenceStepper reference(model, rules.context, rules.boundaries, patch, step);
            for (int field = 0; field < std::ssize(type.schema.fields); ++field) {
                const FieldInfo& info = type.schema.fields[field];
                if (info.role == FieldRole::scratch || info.role == FieldRole::output) continue;
                std::vector<std::byte> bytes(patch.count() * info.cell_bytes());
                const Column column{subdomain->view(field)};
                workspace->download({&column, 1}, patch, every_cell, bytes.data(),
                                    info.cell_bytes());
                workspace->downloaded().wait();
                reference.set_values(field, bytes);
            }
            if (derived != nullptr)
                reference.evaluate(*derived, function);
            else
                reference.advance();
        });
    });
}

void Simulation::Parts::check_once(const Derived& derived, const void* function) {
    if (std::ranges::find(checked_functions, derived.checked) != checked_functions.end()) return;
    check_reads(&derived, function);
    checked_functions.push_back(derived.checked);
}

void Simulation::check_finite() {
    Parts& p = *parts_;
    if (!p.options.guard || p.known_finite) return;
    for (const int field : schema().fields_with(FieldRole::cell)) {
        const FieldInfo& info = schema().fields[field];
        if (!is_floating(info.type)) continue;
        Reducer reducer(Reduction::first_non_finite, geometry().box(), *p.workspace,
                        p.resources.threads);
        p.visit({field}, owned(),
                [&](const FieldView& view, const Box& box) { reducer.add(view, box); });
        reducer.combine(p.all);
        const auto cell = reducer.cell();
        if (!cell) continue;
        const std::string when = p.finite_at == p.step
                                     ? fmt::format("at step {}", p.step)
                                     : fmt::format("between steps {} and {}", p.finite_at, p.step);
        throw Error(fmt::format("the field {} became NaN or infinite {}; the first such cell is {}",
                                info.name, when, position_text(*cell, geometry().dims)));
    }
    p.known_finite = true;
    p.finite_at = p.step;
}

}  // namespace halogen::detail
