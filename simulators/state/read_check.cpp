#include <halogen/simulators/state/read_check.hpp>
#include <halogen/simulators/stepping/reference/reference_stepper.hpp>

namespace halogen::detail {

// Patches at the corners, edges and middle of this rank's box, with their real values.
void check_reads(const BoundModel& bound, FieldSet& fields, Index step, const Derived* derived,
                 const void* function) {
    constexpr int patch_size = 4;
    const Box own = fields.owned();
    const Schema& schema = fields.schema();
    fields.communicator().agree([&] {
        if (own.empty()) return;
        for_each_cell({{}, on_axes(schema.dims, 2) + Coord{1, 1, 1}}, [&](Coord place) {
            Coord low = own.low;
            for (int axis = 0; axis < schema.dims; ++axis)
                low[axis] += static_cast<int>(Index{std::max(own.size()[axis] - patch_size, 0)} *
                                              place[axis] / 2);
            const Box patch =
                intersect({low, low + Coord{patch_size, patch_size, patch_size}}, own);
            ReferenceStepper reference(bound.instance, bound.spacetime, bound.boundaries, patch,
                                       step);
            for (const int field : schema.fields_with_any(
                     {FieldRole::cell, FieldRole::previous, FieldRole::medium})) {
                std::vector<std::byte> bytes(patch.count() * schema.fields[field].cell_bytes());
                fields.read(field, patch, every_cell, bytes.data()).wait();
                reference.set_values(field, bytes);
            }
            if (derived != nullptr)
                reference.evaluate(*derived, function);
            else
                reference.advance();
        });
    });
}

}  // namespace halogen::detail
