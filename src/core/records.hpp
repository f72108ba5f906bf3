#pragma once

// One field's values, taken from and put into an array of a model's structs on the host.

#include <span>

#include <halogen/core/model/schema.hpp>

namespace halogen::detail {

/// Of `count` structs of `size` bytes, with each one's components together, as `field.type`.
std::vector<std::byte> values_in(const FieldInfo& field, const void* structs, std::size_t size,
                                 std::size_t count);

/// The inverse.
void put_values(const FieldInfo& field, void* structs, std::size_t size,
                std::span<const std::byte> values);

}  // namespace halogen::detail
