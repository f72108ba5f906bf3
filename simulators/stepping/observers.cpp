#include <halogen/fields/memory/parallel.hpp>
#include <halogen/simulators/planning/round_plan.hpp>
#include <halogen/simulators/stepping/levels.hpp>
#include <halogen/simulators/stepping/member_stepper.hpp>
#include <halogen/simulators/stepping/observers.hpp>
#include <halogen/simulators/stepping/single_stage.hpp>

namespace halogen::detail {
namespace {

/// One view for each derived field, valid until the workspace's temporary is next used.
std::vector<FieldView> room_for(const Derived& derived, const Box& box, Workspace& workspace) {
    const auto aligned_bytes = [&](const FieldInfo& field) {
        return ceil_div<Index>(box.count() * field.cell_bytes(), memory_alignment) *
               Index{memory_alignment};
    };
    Index bytes = 0;
    for (const FieldInfo& field : derived.fields) bytes += aligned_bytes(field);
    auto* next = static_cast<std::byte*>(workspace.temporary(bytes));
    std::vector<FieldView> views;
    for (const FieldInfo& field : derived.fields) {
        views.push_back(FieldView::packed(next, field.stored_type(), field.components, box));
        next += aligned_bytes(field);
    }
    return views;
}

Pass reading(const BoundModel& bound, DistributedFields& fields, Index step, int member) {
    Pass pass = Levels(bound.type, fields.grids()).reading(step);
    move_to_member(pass, fields, member);
    return pass;
}

void fill_medium_terms_of(const BoundModel& bound, DistributedFields& fields, int member) {
    const Workspace& workspace = fields.domain().workspace;
    const Grid& grid = fields.grids().of(0);
    const Pass pass = reading(bound, fields, 0, member);
    int field = bound.type.own_fields;
    for (std::size_t i = 0; i < bound.kernels.medium_terms.size(); ++i) {
        const MediumTerm& term = bound.type.medium_terms[i];
        std::vector<void*> results(term.fields.size());
        for (void*& result : results) result = pass.fields[field++].in;
        const Box box{grid.cells().low - term.reads.low,
                      grid.cells().high - term.reads.high + Coord{1, 1, 1}};
        in_parallel_over(box, workspace.cell_threads(), [&](const Box& part) {
            Launch launch = bound.launch(grid, pass, part, workspace.stream());
            launch.results = results.data();
            launch.packed = grid.layout();
            bound.kernels.medium_terms[i](launch);
        });
    }
}

}  // namespace

void fill_observed_halos(const BoundModel& bound, DistributedFields& fields, Index step) {
    if (fields.owned().empty()) return;
    fields.exchange(halo_for_observers(bound.type));
    fields.stack().for_each_part(fields.owned(), [&](int member, const Box& cells) {
        fill_live_ghosts(bound, fields.grids().of(0), reading(bound, fields, step, member), cells,
                         observing, fields.domain().workspace.stream());
    });
}

void fill_medium_terms(const BoundModel& bound, DistributedFields& fields) {
    const MemberRange members = fields.halo().members();
    for (int member = members.first; member < members.end; ++member)
        fill_medium_terms_of(bound, fields, member);
}

void observe(const BoundModel& bound, DistributedFields& fields, Index step,
             const Observer& observer, const Box& box, Coord stride,
             const FieldSet::Visitor& visitor) {
    if (box.empty()) return;
    Workspace& workspace = fields.domain().workspace;
    const Derived& derived = observer.derived;
    const Kernel kernel = workspace.space() == Space::host ? derived.cpu : derived.cuda;
    const Grid& grid = fields.grids().of(0);
    const Stack& stack = fields.stack();

    // Values are computed for all the cells that a slab spans, and must fit at once.
    Index cells = temporary_bytes / static_cast<Index>(derived.size);
    for (int axis = 0; axis < 3; ++axis) cells /= std::min(stride[axis], box.size()[axis]);
    for_each_slab(strided(box, stride), cells, [&](const Box& slab) {
        const Box span = unstrided(box, stride, slab);
        const std::vector<FieldView> views = room_for(derived, span, workspace);
        std::vector<void*> results;
        results.reserve(views.size());
        for (const FieldView& view : views) results.push_back(view.data);
        in_parallel_over(span, workspace.cell_threads(), [&](const Box& part) {
            stack.for_each_part(part, [&](int member, const Box& own) {
                const Pass pass = reading(bound, fields, step, member);
                Launch launch = bound.launch(grid, pass, own, workspace.stream());
                launch.function = observer.function;
                launch.results = results.data();
                launch.packed = views[0].layout;
                launch.packed.offset = launch.packed.index(stack.place(Coord{}, member));
                kernel(launch);
            });
        });
        visitor(views[observer.field], span);
    });
}

}  // namespace halogen::detail
