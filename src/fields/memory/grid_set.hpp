#pragma once

#include <span>

#include <halogen/fields/memory/grid.hpp>

namespace halogen::detail {

/// Fields of one region share a Grid, so that one index serves them all. Its arrays are as wide as
/// the widest of them needs.
struct GridLayout {
    std::vector<int> numbers;  ///< Of its fields, in the GridSet.
    std::vector<GridField> fields;
    Box cells;
};

/// Some Grids, whose fields are numbered throughout as their layouts say.
class GridSet {
public:
    GridSet() = default;
    /// As for a Grid, the values are not initialised.
    GridSet(std::vector<GridLayout> layouts, int aligned_x, Space space, int members = 1);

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
    void* replace_buffer(int field, void* other) {
        return grids_[places_[field].grid].replace_buffer(places_[field].index, other);
    }
    /// `buffer` is one of this field's.
    FieldView view(int field, void* buffer) const {
        return of(field).view(places_[field].index, buffer);
    }
    FieldView bundle(int field, void* buffer) const {
        return of(field).bundle(places_[field].index, buffer);
    }
    /// Where that buffer is for the member so many further on. Null stays null.
    void* further(int field, void* buffer, int members) const;

private:
    struct PlaceInGrids {
        int grid, index;
    };

    std::vector<GridLayout> layouts_;
    std::vector<Grid> grids_;
    std::vector<PlaceInGrids> places_;
};

}  // namespace halogen::detail
