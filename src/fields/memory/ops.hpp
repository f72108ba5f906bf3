#pragma once

// Small work beside the cells. An *operation* is a struct that is called with an index, on the host
// or the device.

#include <halogen/fields/memory/parallel.hpp>
#include <halogen/fields/memory/workspace.hpp>

namespace halogen::detail {

/// Calls `visit` with a number of an array of any type.
template <class Visit>
HALOGEN_FN auto with_number(const void* numbers, ScalarType type, Index i, Visit visit) {
    const auto as = [&](auto zero) {
        return visit(static_cast<const decltype(zero)*>(numbers)[i]);
    };
    if (type == ScalarType::f64) return as(0.);
    // clang-format off
    switch (type) {
        case ScalarType::f32: return as(0.F);
        case ScalarType::f16: return as(Half{});
        case ScalarType::i8:  return as(std::int8_t{});
        case ScalarType::i16: return as(std::int16_t{});
        case ScalarType::i32: return as(std::int32_t{});
        case ScalarType::i64: return as(std::int64_t{});
        case ScalarType::u16: return as(std::uint16_t{});
        case ScalarType::u32: return as(std::uint32_t{});
        case ScalarType::u64: return as(std::uint64_t{});
        default:              return as(std::uint8_t{});
    }
    // clang-format on
}

HALOGEN_FN double number_at(const void* numbers, ScalarType type, Index i) {
    if (type == ScalarType::f32) return static_cast<const float*>(numbers)[i];
    return with_number(numbers, type, i, [](auto number) { return static_cast<double>(number); });
}

/// op_kernel.cuh defines it, and a .cu file of each module lists its operations.
template <class Op>
void run_on_device(const Op& op, Index count, const Stream& stream);

/// Calls `op` with each index below `count`, where the cells are. It does not wait for a device.
/// `work` is what one call costs, in cells.
template <class Op>
void run_op(const Op& op, Index count, const Workspace& workspace, Index work = 1) {
    if (count == 0) return;
    if constexpr (HALOGEN_HAS_CUDA)
        if (workspace.space() == Space::device) return run_on_device(op, count, workspace.stream());
    constexpr Index worth_a_thread = 2048;
    const auto parts =
        static_cast<int>(std::clamp<Index>(count * work / worth_a_thread, 1, workspace.threads()));
    in_parallel(parts, [&](int part) {
        for (Index i = count * part / parts, end = count * (part + 1) / parts; i < end; ++i) op(i);
    });
}

template <class T>
Pool::Block beside_cells(const std::vector<T>& values, Workspace& workspace) {
    return workspace.beside_cells(std::as_bytes(std::span(values)));
}

template <class T>
T* data_of(const Pool::Block& block) {
    return static_cast<T*>(block.data());
}

}  // namespace halogen::detail
