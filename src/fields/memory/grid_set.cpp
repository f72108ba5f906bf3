#include <halogen/fields/memory/grid_set.hpp>

namespace halogen::detail {

GridSet::GridSet(std::vector<GridLayout> layouts, int aligned_x, Space space, int members)
    : layouts_(std::move(layouts)) {
    for (const GridLayout& layout : layouts_)
        places_.resize(places_.size() + layout.numbers.size());
    for (const GridLayout& layout : layouts_) {
        for (int i = 0; i < std::ssize(layout.numbers); ++i)
            places_[layout.numbers[i]] = {static_cast<int>(grids_.size()), i};
        grids_.emplace_back(layout.fields, layout.cells, aligned_x, space, members);
    }
}

void* GridSet::further(int field, void* buffer, int members) const {
    if (buffer == nullptr) return nullptr;
    return static_cast<std::byte*>(buffer) +
           members * of(field).layout().member * size_of(view(field, buffer).type);
}

GridSet GridSet::cropped(const Box& box) const {
    std::vector<GridLayout> layouts = layouts_;
    for (GridLayout& layout : layouts) {
        layout.cells = intersect(layout.cells, box);
        if (layout.cells.empty()) layout.cells = {};
    }
    return {std::move(layouts), 0, grids_.front().space(), grids_.front().members()};
}

}  // namespace halogen::detail
