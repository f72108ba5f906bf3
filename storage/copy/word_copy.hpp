#pragma once

// A StridedCopy as the copy kernel sees it. Plain C++, so that the host can check its arithmetic.

#include <cstddef>
#include <cstdint>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/storage/copy/strided_copy.hpp>

namespace halogen::detail {

/// At most max_words words, numbered with 32 bits; only their byte offsets take 64.
struct WordCopy {
    static constexpr Index max_words = Index{1} << 30;

    struct Offsets {
        Index to, from;
    };

    std::byte* to;
    const std::byte* from;  ///< Null for a fill.
    std::uint64_t pattern;  ///< A fill's element, repeated; or else the copy's `value`.
    Index to_stride[4], from_stride[4];  ///< In bytes.
    std::uint32_t words;
    /// Dividing by an extent is a multiplication and a shift: T. Granlund and P. Montgomery,
    /// "Division by invariant integers using multiplication", PLDI 1994.
    std::uint32_t extent[3], multiplier[3];
    std::uint8_t shift[3];
    std::uint8_t word_size;  ///< 1 to 16: dense, aligned rows move in words wider than elements.
    Conversion conversion;

    HALOGEN_FN Offsets offsets_of(std::uint32_t word) const {
        Offsets offsets{0, 0};
        for (int axis = 0; axis < 3; ++axis) {
            const auto high =
                static_cast<std::uint32_t>(std::uint64_t{word} * multiplier[axis] >> 32);
            const std::uint32_t rest = (high + word) >> shift[axis];
            const std::uint32_t index = word - rest * extent[axis];
            offsets.to += index * to_stride[axis];
            offsets.from += index * from_stride[axis];
            word = rest;
        }
        return {offsets.to + word * to_stride[3], offsets.from + word * from_stride[3]};
    }
};

/// `copy` has merged axes, and 1 to max_words elements.
WordCopy make_word_copy(const StridedCopy& copy);

/// copy_batch on the current device. It never waits.
void launch_copies(std::span<const StridedCopy> copies, const Stream& stream);

}  // namespace halogen::detail
