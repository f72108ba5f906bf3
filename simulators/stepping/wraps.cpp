#include <halogen/simulators/model/access_table.hpp>
#include <halogen/simulators/planning/round_plan.hpp>
#include <halogen/simulators/stepping/wraps.hpp>

namespace halogen::detail {

Periodic Wraps::possible(const BoundModel& bound, Periodic axes) {
    for (int axis = 0; axis < 3; ++axis)
        axes[axis] = axes[axis] && bound.type.layers.empty() &&
                     bound.spacetime.geometry.size[axis] >= bound.radius();
    return axes;
}

Wraps::Wraps(const BoundModel& bound, const Grid& grid, Periodic axes)
    : grid_(grid),
      size_(bound.spacetime.geometry.size),
      radius_(bound.radius()),
      axes_(possible(bound, axes)) {
    for (int axis = 0; axis < 3; ++axis)
        if (axes_[axis]) list_ends(bound, axis);
}

void Wraps::list_ends(const BoundModel& bound, int axis) {
    const ModelType& type = bound.type;
    std::vector<End>& ends = ends_[axis];
    const int size = size_[axis];
    for (const int side : {0, 1}) {
        for (int field = 0; field < type.cell_fields; ++field) {
            for (int i = 0; i < type.stored[field].components; ++i) {
                int reach = has_model_ghosts(bound.boundaries) ? radius_ : 0;
                for (int stage = 0; stage < type.stage_count(); ++stage)
                    reach = std::max(reach, type.access->reach(stage, field, i).on(axis, side));
                const End end{field, i, 1, side == 0 ? -reach : size, side == 0 ? 0 : size + reach};
                End* last = ends.empty() ? nullptr : &ends.back();
                if (last != nullptr && last->field == field && last->low == end.low &&
                    last->high == end.high && last->first_component + last->components == i)
                    ++last->components;
                else if (reach > 0)
                    ends.push_back(end);
            }
        }
    }
}

Box Wraps::without_halos(Box box) const {
    for (int axis = 0; axis < 3; ++axis)
        if (axes_[axis] && !box.empty()) box = with_range(box, axis, 0, size_[axis]);
    return box;
}

// Each axis takes the images along those before it with it, and so fills the corners.
void Wraps::fill(const Pass& pass, const Box& box, const Stream& stream) const {
    if (box.empty()) return;
    thread_local std::vector<StridedCopy> copies;
    thread_local std::vector<Box> written;
    written.assign(1, box);
    for (int axis = 0; axis < 3; ++axis) {
        const int size = size_[axis];
        if (!axes_[axis] || (box.low[axis] >= radius_ && box.high[axis] <= size - radius_))
            continue;
        // The part of a box's image that lies in that range of the halo.
        const auto image = [&](const Box& cells, int low, int high) {
            const int by = low < 0 ? -size : size;
            return with_range(cells, axis, std::max(cells.low[axis] + by, low),
                              std::min(cells.high[axis] + by, high));
        };
        copies.clear();
        for (const auto& [field, first, components, low, high] : ends_[axis]) {
            if (pass.fields[field].out == nullptr) continue;
            const FieldView view =
                grid_.view(field, pass.fields[field].out).some(first, components);
            for (const Box& cells : written) {
                const Box halo = image(cells, low, high);
                Coord source = halo.low;
                source[axis] += low < 0 ? size : -size;
                if (halo.empty()) continue;
                view.with_members(pass.members, [&](const FieldView& all) {
                    copies.push_back(copy_of(all, halo, all, source));
                });
            }
        }
        if (axis == 0 && grid_.space() != Space::host) join_opposite_faces(copies);
        copy_batch(copies, grid_.space(), stream);

        for (std::size_t i = written.size(); i-- > 0;) {
            const Box cells = written[i];
            for (const Box& halo :
                 {image(cells, -radius_, 0), image(cells, size, size + radius_)}) {
                if (cells.size()[axis] == size)
                    written[i] = bounding(written[i], halo);
                else if (!halo.empty())
                    written.push_back(halo);
            }
        }
    }
}

}  // namespace halogen::detail
