#pragma once

// Finds out what kinds of member a user's struct has.

#include <utility>

#include <halogen/core/model/table.hpp>
#include <halogen/core/numerics/half.hpp>

namespace halogen::detail {

template <class T>
inline constexpr bool is_table = false;
template <class T>
inline constexpr bool is_table<Table<T>> = true;

// C++20 cannot list a struct's members, but it can ask whether the struct takes so many
// initialisers. These three types stand in for initialisers.
struct Anything {
    template <class T>
    operator T() const;
};

template <class T>
inline constexpr bool is_number =
    std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Half>;

struct AnyScalar {
    template <class T>
        requires is_number<T>
    operator T() const;
};

struct AnyDeviceValue {
    template <class T>
        requires(is_table<T> || (std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                                 (std::is_empty_v<T> || !std::is_aggregate_v<T>)))
    operator T() const;
};

template <class T, std::size_t>
using Repeat = T;

template <class T, class Each, class Last, std::size_t... I>
constexpr bool takes(std::index_sequence<I...> /*count*/) {
    return requires { T{Repeat<Each, I>{}..., Last{}}; };
}

/// Whether, after the values that a device can hold, or those like `Value`, T has no member left.
template <class T, class Value = AnyDeviceValue, std::size_t Count = 0>
constexpr bool only_device_values() {
    constexpr std::size_t enough = 96;
    constexpr std::make_index_sequence<Count> count;
    if constexpr (!std::is_aggregate_v<T>)
        return std::is_trivially_copyable_v<T>;
    else if constexpr (Count == enough)
        return true;
    else if constexpr (takes<T, Value, Value>(count))
        return only_device_values<T, Value, Count + 1>();
    else
        return !takes<T, Value, Anything>(count);
}

}  // namespace halogen::detail
