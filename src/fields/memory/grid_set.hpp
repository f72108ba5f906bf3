#pragma once

#include <span>

#include <halogen/fields/memory/grid.hpp>

namespace halogen::detail {

/// Fields of one region share a Grid, so that one index serves them all. Its arrays are as wide as
/// the widest of them needs.
struct GridLayout {
    std::vector<int> members;
    std::vector<GridField> fields;
    Box cells;
};

/// Some Grids, whose fields are numbered throughout as their layouts' members are.
class GridSet {
public:
    GridSet() = default;
    /// As for a Grid, the values are not initialised.
    GridSet(std::vector<GridLayout> layouts, int aligned_x, Space space);

    /// The same fields in other memory, with only those of their cells that are in `box`.
    GridSet cropped(const Box& box) const;

    int fields() const { return static_cast<int>(places_.size()); }
    std::span<const Grid> all() const { return grids_; }
    /// The one that holds the field.
    const Grid& of(int field) const { return grids_[places_[field].grid]; }

    int buffers(int field) const { return of(field).fields()[places_[field].index].buffers; }
    void* buffer(int field, int which) const {
        return of(field).buffer(places_[field].index, which);
    }
    void swap_buffers(int field, int a, int b) {
        grids_[places_[field].grid].swap_buffers(places_[field].index, a, b);
    }
    /// `buffer` is one of this field's.
    FieldView view(int field, void* buffer) const {
        return of(field).view(places_[field].index, buffer);
    }

private:
    struct PlaceInGrids {
        int grid, index;
    };

    std::vector<GridLayout> layouts_;
    std::vector<Grid> grids_;
    std::vector<PlaceInGrids> places_;
};

}  // namespace halogen::detail
