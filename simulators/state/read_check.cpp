#include <halogen/simulators/state/read_check.hpp>
#include <halogen/simulators/stepping/reference/reference_stepper.hpp>

namespace halogen::detail {

// Patches at the corners, edges and middle of this rank's box, with their real values. Its first
// member has all of them, and the others take one each in turn.
void check_reads(const BoundModel& bound, FieldSet& fields, Index step, const Derived* derived,
                 const void* function) {
    constexpr int patch_size = 4;
    const Schema& schema = fields.schema();
    const Stack& stack = fields.stack();
    const Box places{{}, on_axes(schema.dims, 2) + Coord{1, 1, 1}};
    const auto check = [&](int member, const Box& own, Coord place) {
        Coord low = own.low;
        for (int axis = 0; axis < schema.dims; ++axis)
            low[axis] += static_cast<int>(Index{std::max(own.size()[axis] - patch_size, 0)} *
                                          place[axis] / 2);
        const Box patch = intersect({low, low + Coord{patch_size, patch_size, patch_size}}, own);
        const ModelInstance model(bound.type, bound.instance.data(member));
        ReferenceStepper reference(model, bound.members[member].spacetime, bound.boundaries, patch,
                                   step);
        for (const int field :
             schema.fields_with_any({FieldRole::cell, FieldRole::previous, FieldRole::medium})) {
            std::vector<std::byte> bytes(patch.count() * schema.fields[field].cell_bytes());
            fields.read(field, stack.place(patch, member), every_cell, bytes.data()).wait();
            reference.set_values(field, bytes);
        }
        if (derived != nullptr)
            reference.evaluate(*derived, function);
        else
            reference.advance();
    };
    fields.communicator().agree([&] {
        stack.for_each_part(fields.owned(), [&](int member, const Box& own) {
            if (member == stack.member_at(fields.owned().low))
                for_each_cell(places, [&](Coord place) { check(member, own, place); });
            else
                check(member, own, position_in(places, member % places.count()));
        });
    });
}

}  // namespace halogen::detail
