#pragma once

#include <halogen/io/input/arranged_array.hpp>

namespace halogen::detail {

/// Gives missing values those of the nearest cell in a box that has one: by the distance in cells,
/// and of equally near ones the first. It looks at one block at a time, so its memory is bounded.
class NearestFiller {
public:
    NearestFiller(const ArrangedArray& array, const Box& box, Index record);

    /// They cover the box.
    const std::vector<Box>& blocks() const { return blocks_; }
    /// Of a part of one block. Throws InputError if no cell has a value.
    InputValues read(const Box& part);

private:
    template <class T>
    void fill(const Box& part, int component, const std::vector<std::uint8_t>& is_missing,
              std::vector<T>& values);

    const ArrangedArray& array_;
    Index record_;
    std::vector<Box> blocks_;
    std::vector<bool> is_void_;  ///< By block: it is known to have no value at all.
};

}  // namespace halogen::detail
