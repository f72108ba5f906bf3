#include <algorithm>
#include <cstdint>
#include <cstring>

#include <fmt/format.h>

#include <halogen/core/numerics/half.hpp>
#include <halogen/storage/copy/copy_axes.hpp>
#include <halogen/storage/copy/strided_copy.hpp>
#include <halogen/storage/copy/word_copy.hpp>
#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/device/device.hpp>

namespace halogen::detail {
namespace {

/// Visits the start of each row, as offsets in elements.
template <class Visit>
void for_each_row(const StridedCopy& copy, Visit visit) {
    // In locals, because the compiler must assume that a store of bytes may change `copy`.
    const auto [nx, ny, nz, nw] = copy.extent;
    const auto [to_x, to_y, to_z, to_w] = copy.to_stride;
    const auto [from_x, from_y, from_z, from_w] = copy.from_stride;
    for (Index w = 0; w < nw; ++w)
        for (Index z = 0; z < nz; ++z)
            for (Index y = 0; y < ny; ++y)
                visit(y * to_y + z * to_z + w * to_w, y * from_y + z * from_z + w * from_w);
}

template <class Word>
void copy_on_host(const StridedCopy& copy) {
    // The elements' real type is unknown here.
    using Element [[gnu::may_alias]] = Word;
    Element* const to = static_cast<Element*>(copy.to);
    const Element* const from = static_cast<const Element*>(copy.from);
    const Index length = copy.extent[0], to_step = copy.to_stride[0];
    const Index from_step = copy.from_stride[0];
    constexpr Index worth_a_call = 4;

    if (from == nullptr) {
        Word value;
        std::memcpy(&value, copy.value, sizeof value);
        for_each_row(copy, [=](Index row, Index) {
            if (to_step == 1)
                for (Index x = 0; x < length; ++x) to[row + x] = value;
            else
                for (Index x = 0; x < length; ++x) to[row + x * to_step] = value;
        });
    } else if (has_dense_rows(copy) && length >= worth_a_call) {
        for_each_row(copy, [=](Index to_row, Index from_row) {
            std::memcpy(to + to_row, from + from_row, length * sizeof(Word));
        });
    } else {
        for_each_row(copy, [=](Index to_row, Index from_row) {
            for (Index x = 0; x < length; ++x)
                to[to_row + x * to_step] = from[from_row + x * from_step];
        });
    }
}

template <class To, class From, class Convert = std::identity>
void convert_on_host(const StridedCopy& copy, Convert convert = {}) {
    for_each_row(copy, [&](Index to_row, Index from_row) {
        for (Index x = 0; x < copy.extent[0]; ++x)
            static_cast<To*>(copy.to)[to_row + x * copy.to_stride[0]] =
                convert(static_cast<const From*>(copy.from)[from_row + x * copy.from_stride[0]]);
    });
}

template <class Bits>
void negate_on_host(const StridedCopy& copy) {
    convert_on_host<Bits, Bits, decltype([](Bits bits) {
                        return static_cast<Bits>(bits ^ Bits{1} << (8 * sizeof bits - 1));
                    })>(copy);
}

template <class Number, class Real = Number>
void shift_on_host(const StridedCopy& copy) {
    Real constant;
    std::memcpy(&constant, copy.value, sizeof constant);
    const Real sign = copy.conversion == Conversion::add ? 1 : -1;
    convert_on_host<Number, Number>(copy, [=](Real number) { return constant + sign * number; });
}

void copy_on_host(const StridedCopy& copy) {
    if (copy.conversion == Conversion::add || copy.conversion == Conversion::subtract_from)
        return copy.element_size == 2   ? shift_on_host<Half, float>(copy)
               : copy.element_size == 4 ? shift_on_host<float>(copy)
                                        : shift_on_host<double>(copy);
    if (copy.conversion == Conversion::negate)
        return copy.element_size == 2   ? negate_on_host<std::uint16_t>(copy)
               : copy.element_size == 4 ? negate_on_host<std::uint32_t>(copy)
                                        : negate_on_host<std::uint64_t>(copy);
    if (copy.conversion == Conversion::half_to_float) return convert_on_host<float, Half>(copy);
    if (copy.conversion == Conversion::float_to_half) return convert_on_host<Half, float>(copy);
    // clang-format off
    switch (copy.element_size) {
        case 1:  return copy_on_host<std::uint8_t>(copy);
        case 2:  return copy_on_host<std::uint16_t>(copy);
        case 4:  return copy_on_host<std::uint32_t>(copy);
        default: return copy_on_host<std::uint64_t>(copy);
    }
    // clang-format on
}

bool can_join(const StridedCopy& a, const StridedCopy& b) {
    using std::ranges::equal;
    return a.element_size == b.element_size && a.conversion == b.conversion &&
           equal(a.value, b.value) && equal(a.extent, b.extent) &&
           equal(a.to_stride, b.to_stride) && equal(a.from_stride, b.from_stride) &&
           std::ranges::count(a.extent, 1) > 0;
}

StridedCopy joined(const StridedCopy& a, const StridedCopy& b) {
    const auto elements_between = [&](const void* first, const void* second) {
        return (static_cast<const std::byte*>(second) - static_cast<const std::byte*>(first)) /
               a.element_size;
    };
    StridedCopy both = a;
    const auto spare = static_cast<int>(std::ranges::find(a.extent, 1) - a.extent);
    const int across = std::min(spare, 1);
    for (Index* values : {both.extent, both.to_stride, both.from_stride})
        std::shift_right(values + across, values + spare + 1, 1);
    both.extent[across] = 2;
    both.to_stride[across] = elements_between(a.to, b.to);
    both.from_stride[across] = elements_between(a.from, b.from);
    return both;
}

}  // namespace

void join_opposite_faces(std::vector<StridedCopy>& copies) {
    const std::span first = std::span(copies).first(copies.size() / 2);
    const std::span second = std::span(copies).subspan(first.size());
    if (!std::ranges::equal(first, second, can_join)) return;
    std::ranges::transform(first, second, first.begin(), joined);
    copies.resize(first.size());
}

void copy_batch(std::span<const StridedCopy> copies, Space where,
                [[maybe_unused]] const Stream& stream) {
    for (const StridedCopy& copy : copies) {
        const int size = copy.element_size;
        if (size != 1 && size != 2 && size != 4 && size != 8)
            throw Error(
                fmt::format("a strided copy moves 1, 2, 4 or 8 bytes at once, not {}", size));
    }
    if (!needs_device(where)) {
        for (const StridedCopy& copy : copies)
            if (!is_empty(copy)) copy_on_host(merge_axes(copy));
        return;
    }
    if (std::all_of(copies.begin(), copies.end(), is_empty)) return;
    require_device("copying device memory");
#if HALOGEN_HAS_CUDA
    launch_copies(copies, stream);
    if (stream.empty()) HALOGEN_CUDA_CHECK(cudaStreamSynchronize(nullptr));
#endif
}

}  // namespace halogen::detail
