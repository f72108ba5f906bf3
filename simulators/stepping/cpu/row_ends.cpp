#include <halogen/simulators/model/access_table.hpp>
#include <halogen/simulators/planning/round_plan.hpp>
#include <halogen/simulators/stepping/cpu/row_ends.hpp>

namespace halogen::detail {

RowEnds::RowEnds(const BoundModel& bound, const Grid& grid) : grid_(grid) {
    const ModelType& type = bound.type;
    const int size = bound.spacetime.geometry.size.x;
    for (int field = 0; field < type.cell_fields; ++field) {
        for (const int side : {0, 1}) {
            for (int i = 0; i < type.stored[field].components; ++i) {
                int reach = has_model_ghosts(bound.boundaries) ? bound.radius() : 0;
                for (int stage = 0; stage < type.stage_count(); ++stage) {
                    const Reach read = type.access->reach(stage, field, i);
                    reach = std::max(reach, side == 0 ? read.low.x : read.high.x);
                }
                const End end{field, i, 1, side == 0 ? -reach : size, side == 0 ? 0 : size + reach};
                End* last = ends_.empty() ? nullptr : &ends_.back();
                if (last != nullptr && last->field == field && last->low == end.low &&
                    last->high == end.high && last->first_component + last->components == i)
                    ++last->components;
                else if (reach > 0)
                    ends_.push_back(end);
            }
        }
    }
}

void RowEnds::wrap(const Pass& pass, const Box& rows) const {
    thread_local std::vector<StridedCopy> copies;
    copies.clear();
    for (const auto& [field, first, components, low, high] : ends_) {
        if (pass.fields[field].out == nullptr) continue;
        const FieldView view = grid_.view(field, pass.fields[field].out).some(first, components);
        const Box halo = with_range(rows, 0, low, high);
        copies.push_back(copy_of(
            view, halo, view, halo.low + Coord{low < 0 ? rows.high.x : -rows.high.x}, {1, 1, 1}));
    }
    copy_batch(copies, Space::host, nullptr);
}

}  // namespace halogen::detail
