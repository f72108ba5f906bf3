#include <cstring>

#include <halogen/core/records.hpp>

namespace halogen::detail {
namespace {

template <class To, class From>
void convert_numbers(std::byte* to, const std::byte* from, int count) {
    for (int i = 0; i < count; ++i, to += sizeof(To), from += sizeof(From)) {
        From number;
        std::memcpy(&number, from, sizeof number);
        const To converted = number;
        std::memcpy(to, &converted, sizeof converted);
    }
}

}  // namespace

std::vector<std::byte> values_in(const FieldInfo& field, const void* structs, std::size_t size,
                                 std::size_t count) {
    const std::size_t bytes = field.cell_bytes();
    std::vector<std::byte> values(count * bytes);
    for (std::size_t i = 0; i < count; ++i) {
        const auto* member =
            static_cast<const std::byte*>(structs) + i * size + field.member_offset;
        if (field.is_half)
            convert_numbers<float, Half>(&values[i * bytes], member, field.components);
        else
            std::memcpy(&values[i * bytes], member, bytes);
    }
    return values;
}

void put_values(const FieldInfo& field, void* structs, std::size_t size,
                std::span<const std::byte> values) {
    const std::size_t bytes = field.cell_bytes();
    for (std::size_t i = 0; i < values.size() / bytes; ++i) {
        auto* member = static_cast<std::byte*>(structs) + i * size + field.member_offset;
        if (field.is_half)
            convert_numbers<Half, float>(member, &values[i * bytes], field.components);
        else
            std::memcpy(member, &values[i * bytes], bytes);
    }
}

}  // namespace halogen::detail
