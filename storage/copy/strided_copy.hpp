#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/storage/device/stream.hpp>
#include <halogen/storage/memory/space.hpp>

namespace halogen::detail {

/// The last three are for floating numbers. `negate` flips the highest bit. `add` and
/// `subtract_from` work with the copy's `value`, which for a Half is a float.
enum class Conversion : std::uint8_t {
    none,
    half_to_float,
    float_to_half,
    negate,
    add,
    subtract_from
};

/// A copy, or a fill, of a box of up to four axes. Axis 0 should be the fastest. Strides count
/// elements and may be negative or, in the source, zero. An unused axis has extent 1.
struct StridedCopy {
    void* to = nullptr;
    const void* from = nullptr;  ///< Null to fill with `value`.
    int element_size = 1;        ///< 1, 2, 4 or 8. Both addresses are multiples of it.
    Index extent[4]{1, 1, 1, 1};
    Index to_stride[4]{};
    Index from_stride[4]{};
    alignas(8) std::byte value[8]{};  ///< A fill's element, in the first `element_size` bytes.
    Conversion conversion = Conversion::none;  ///< With one, `element_size` is that of `to`.

    int source_size() const {
        return conversion == Conversion::half_to_float   ? 2
               : conversion == Conversion::float_to_half ? 4
                                                         : element_size;
    }
};

/// Speeds up the copies of two opposite faces across axis 0. Each uses a few cells of every row,
/// and both touch the same cache lines, so it pays to do them row by row together. This joins copy
/// i of the first half with copy i of the second, which must work on the same arrays. It changes
/// nothing unless each pair has one shape, with an unused axis.
void join_opposite_faces(std::vector<StridedCopy>& copies);

/// Does all the copies. None may write an element that it or another reads, or another writes.
///
/// `where` says who copies. For host and pinned it is the calling thread, at once, in order and
/// whatever the stream. For device and managed it is one kernel for each 240 copies, which
/// allocates nothing and reaches pinned memory too; on an empty stream the call waits for it.
void copy_batch(std::span<const StridedCopy> copies, Space where, const Stream& stream);

}  // namespace halogen::detail
