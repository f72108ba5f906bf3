#include <algorithm>

#include <halogen/simulators/model/access_table.hpp>

namespace halogen::detail {

int AccessTable::add_list(std::vector<Coord> offsets) {
    Reach reach;
    for (const Coord offset : offsets) {
        const int axes =
            (offset.x != 0 ? 1 : 0) + (offset.y != 0 ? 1 : 0) + (offset.z != 0 ? 1 : 0);
        reach = covering(reach, {Coord{} - offset, offset, axes > 1});
    }
    lists_.push_back({std::move(offsets), reach});
    return static_cast<int>(lists_.size()) - 1;
}

bool AccessTable::reads(int stage, int field, int component, Coord offset) const {
    const std::span<const Coord> listed = offsets(stage, field, component);
    return std::ranges::find(listed, offset) != listed.end();
}

AccessTable::AccessTable(std::span<const FieldInfo> fields, const Stencil& stencil,
                         std::span<const StageMasks> stages, FieldMask local, bool remembers,
                         std::span<const DeclaredRead> declared)
    : is_declared_(!declared.empty()) {
    std::vector<Coord> all;
    for_each_offset(stencil, [&](Coord offset) { all.push_back(offset); });
    const int nothing = add_list({}), own_cell = add_list({Coord{}}), everything = add_list(all);
    stencil_size_ = lists_[everything].offsets.size();
    for (int stage = observing; stage < std::ssize(stages); ++stage) {
        const StageMasks& masks = stages[std::max(stage, 0)];
        std::vector<FieldAccess>& row = rows_.emplace_back();
        for (int i = 0; i < std::ssize(fields); ++i) {
            const bool of_cell = fields[i].role != FieldRole::medium;
            const bool is_local = of_cell && stage != observing && has_field(local, i);
            const int list = of_cell && has_field(masks.hidden, i) ? nothing
                             : is_local                            ? own_cell
                                                                   : everything;
            row.push_back({of_cell && stage != observing && has_field(masks.written, i),
                           remembers && fields[i].role == FieldRole::cell,
                           std::vector(fields[i].components, list)});
            if (!is_declared_ || stage == observing) continue;
            for (int component = 0; component < fields[i].components; ++component) {
                std::vector<Coord> offsets = lists_[list].offsets;
                std::erase_if(offsets, [&](Coord offset) {
                    return std::ranges::none_of(declared, [&](const DeclaredRead& one) {
                        return one.offset == offset && one.covers(stage, i, component);
                    });
                });
                row.back().lists[component] = add_list(std::move(offsets));
            }
        }
    }
}

}  // namespace halogen::detail
