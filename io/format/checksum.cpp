#include <cstring>

#include <halogen/io/format/checksum.hpp>

namespace halogen::detail {
namespace {

constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;

/// SplitMix64's output function (Steele, Lea and Flood, 2014). It is a bijection, so a change to
/// one number always changes the sum.
constexpr std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
}

/// For floats, `Infinity` and `Nan` are the bits of infinity and of the one NaN that stands for
/// all.
template <class Bits, Bits Infinity = 0, Bits Nan = 0>
std::uint64_t sum_terms(const void* values, Index first, Index count) {
    std::uint64_t sum = 0;
    std::uint64_t key = static_cast<std::uint64_t>(first) * golden;
    for (Index i = 0; i < count; ++i) {
        Bits bits;
        std::memcpy(&bits, static_cast<const Bits*>(values) + i, sizeof bits);
        if constexpr (Nan != 0) bits = (bits & (~Bits{0} >> 1)) > Infinity ? Nan : bits;
        key += golden;
        sum += mix(key + bits);
    }
    return sum;
}

}  // namespace

std::uint64_t checksum_run(ScalarType type, const void* values, Index first, Index count) {
    if (type == ScalarType::f32)
        return sum_terms<std::uint32_t, 0x7f800000, 0x7fc00000>(values, first, count);
    if (type == ScalarType::f64)
        return sum_terms<std::uint64_t, 0x7ff0000000000000, 0x7ff8000000000000>(values, first,
                                                                                count);
    switch (size_of(type)) {
        case 1:
            return sum_terms<std::uint8_t>(values, first, count);
        case 2:
            return sum_terms<std::uint16_t>(values, first, count);
        case 4:
            return sum_terms<std::uint32_t>(values, first, count);
        default:
            return sum_terms<std::uint64_t>(values, first, count);
    }
}

std::uint64_t checksum_box(const FieldInfo& field, Coord size, const Box& box, const void* cells) {
    const Index width = box.size().x;
    const auto* row = static_cast<const std::byte*>(cells);
    std::uint64_t sum = 0;
    if (box.empty()) return sum;
    for_each_cell(with_range(box, 0, box.low.x, box.low.x + 1), [&](Coord start) {
        sum += checksum_run(field.type, row, index_in({{}, size}, start) * field.components,
                            width * field.components);
        row += width * field.cell_bytes();
    });
    return sum;
}

}  // namespace halogen::detail
