#include <bit>

#include <halogen/storage/copy/copy_axes.hpp>
#include <halogen/storage/copy/word_copy.hpp>

namespace halogen::detail {
namespace {

// The largest power of two, up to 16, that divides every row's length and both its addresses.
int widest_word(const StridedCopy& copy) {
    if (!has_dense_rows(copy) || copy.conversion != Conversion::none) return copy.element_size;
    Index elements = copy.extent[0];
    for (int axis = 1; axis < 4; ++axis) elements |= copy.to_stride[axis] | copy.from_stride[axis];
    const std::uint64_t bytes = static_cast<std::uint64_t>(elements) * copy.element_size |
                                reinterpret_cast<std::uintptr_t>(copy.to) |
                                reinterpret_cast<std::uintptr_t>(copy.from) | 16;
    return 1 << std::countr_zero(bytes);
}

std::uint64_t repeated_value(const StridedCopy& copy) {
    std::byte bytes[8];
    for (int i = 0; i < 8; ++i) bytes[i] = copy.value[i & (copy.element_size - 1)];
    return std::bit_cast<std::uint64_t>(bytes);
}

}  // namespace

WordCopy make_word_copy(const StridedCopy& copy) {
    WordCopy result{};
    result.to = static_cast<std::byte*>(copy.to);
    result.from = static_cast<const std::byte*>(copy.from);
    result.conversion = copy.conversion;
    result.pattern =
        copy.from == nullptr ? repeated_value(copy) : std::bit_cast<std::uint64_t>(copy.value);

    const int word_size = widest_word(copy);
    const int per_word = word_size / copy.element_size;
    result.word_size = static_cast<std::uint8_t>(word_size);
    result.words = static_cast<std::uint32_t>(element_count(copy) / per_word);
    for (int axis = 0; axis < 4; ++axis) {
        const int elements = axis == 0 ? per_word : 1;
        result.to_stride[axis] = copy.to_stride[axis] * elements * copy.element_size;
        result.from_stride[axis] = copy.from_stride[axis] * elements * copy.source_size();
    }
    for (int axis = 0; axis < 3; ++axis) {
        const auto extent =
            static_cast<std::uint32_t>(copy.extent[axis] / (axis == 0 ? per_word : 1));
        const auto shift = static_cast<std::uint8_t>(std::bit_width(extent - 1));
        const std::uint64_t excess = (std::uint64_t{1} << shift) - extent;
        result.extent[axis] = extent;
        result.shift[axis] = shift;
        result.multiplier[axis] = static_cast<std::uint32_t>((excess << 32) / extent + 1);
    }
    return result;
}

}  // namespace halogen::detail
