#pragma once

#include <halogen/io/input/formats/stored_array.hpp>

namespace halogen::detail {

/// Values, and which of them are missing.
struct InputCells {
    InputValues values;
    std::vector<std::uint8_t> is_missing{};  ///< Empty if none is.
    std::string why{};                       ///< Of the first that is.
};

/// Gives stored numbers their meaning. With `counts_nan`, a NaN is missing too.
InputCells decoded(InputValues stored, const Encoding& encoding, bool counts_nan);

/// A stored array with its axes as a grid has them. Failures throw InputError.
class ArrangedArray {
public:
    /// `wants_records` lets a first axis too many stand for time.
    ArrangedArray(StoredArray& stored, const FieldInfo& field, int dims, bool wants_records);

    const StoredArray& stored() const { return stored_; }
    Box box() const { return {{}, size_}; }
    int components() const { return components_; }
    const InputAxis& axis(int axis) const { return stored_.axes[place_[axis]]; }
    /// Null if there is none.
    const InputAxis* time() const { return time_ < 0 ? nullptr : &stored_.axes[time_]; }
    /// As its users know it.
    Lengths shape() const;

    /// As (z, y, x, component).
    InputCells read(const Box& box, Index record, bool counts_nan) const;
    /// Parts of about `most` numbers, in the order that is quickest to read.
    std::vector<Box> parts(const Box& box, Index most) const;

private:
    void place_axes(std::vector<int> rest);
    Region region_of(const Box& box, Index record) const;

    StoredArray& stored_;
    int dims_, components_;
    bool is_complex_;              ///< The field, whose stored numbers may be real all the same.
    Coord size_{1, 1, 1}, place_;  ///< Of each of the grid's axes among the stored ones.
    int time_ = -1, component_ = -1;
};

}  // namespace halogen::detail
