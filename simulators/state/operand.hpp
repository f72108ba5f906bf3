#pragma once

#include <cstddef>
#include <span>

#include <halogen/simulators/model/kernel.hpp>

namespace halogen::detail {

/// A field of the schema, or else a function of `n` with its kernels.
struct Operand {
    int field = -1;
    const Derived* derived = nullptr;
    std::span<const std::byte> function{};
    /// Whether the function holds only numbers, and no pointers. Its bytes are then the same on all
    /// ranks, and a copy of them can be run later.
    bool is_plain = true;
};

}  // namespace halogen::detail
