#include <limits>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/storage/memory/buffer.hpp>

namespace halogen::detail {
namespace {

std::size_t saturating_product(std::size_t a, std::size_t b) {
    std::size_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<std::size_t>::max()
                                                  : product;
}

}  // namespace

Allocation allocate_elements(Space space, std::size_t count, std::size_t element_size) {
    return {space, saturating_product(count, element_size)};
}

void fill_zero(const Allocation& memory) {
    const auto bytes = static_cast<Index>(memory.size());
    const std::byte zero{};
    fill_view({memory.data(), memory.space(), 1, 1, {bytes, 1, 1, 1}, {1}}, &zero, nullptr);
}

void throw_bad_index(std::size_t index, std::size_t size) {
    throw Error(fmt::format("index {} is past the end of a buffer of {} elements", index, size));
}

void check_view_fits(std::span<const Index> extents, std::size_t size) {
    check_extents(extents.data(), static_cast<int>(extents.size()));
    std::size_t count = 1;
    for (const Index extent : extents) count = saturating_product(count, extent);
    if (count > size)
        throw Error(fmt::format("a view of shape ({}) does not fit in a buffer of {} elements",
                                fmt::join(extents, ", "), size));
}

}  // namespace halogen::detail
