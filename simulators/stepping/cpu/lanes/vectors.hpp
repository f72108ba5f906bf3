#pragma once

// Vectors of numbers, for models that come from Python. Each *lane* holds one cell's. They are the
// compiler's own vector types, so a function of them is vectorised whatever its size or choices.

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <halogen/core/macros.hpp>

namespace halogen::detail::lanes {

#if defined(__AVX512BW__) && defined(__AVX512DQ__)
inline constexpr int register_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int register_bytes = 32;
#else
inline constexpr int register_bytes = 16;
#endif

template <class T, int Count>
struct VectorOf {
    typedef T Type __attribute__((vector_size(Count * sizeof(T))));  // NOLINT(modernize-use-using)
};
template <class T, int Count>
using Vector = typename VectorOf<T, Count>::Type;

template <class V>
using Element = std::remove_cvref_t<decltype(std::declval<V>()[0])>;
template <class V>
inline constexpr int count_of = sizeof(V) / sizeof(Element<V>);

template <int Bytes>
using Signed = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t,
                       std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;
/// Has the lanes of V, with all bits set in those that are true.
template <class V>
using MaskOf = Vector<Signed<sizeof(Element<V>)>, count_of<V>>;

/// As static_cast. g++ converts lane by lane unless sizes are within a factor of two, and between
/// short integers and reals, so those go in steps.
template <class T, class V>
HALOGEN_FN Vector<T, count_of<V>> converted(V values) {
    using From = Element<V>;
    constexpr bool are_integers = std::is_integral_v<From> && std::is_integral_v<T>;
    if constexpr (are_integers && sizeof(T) > 2 * sizeof(From)) {
        using Wider = Signed<2 * sizeof(From)>;
        return converted<T>(converted<Wider>(values));
    } else if constexpr (are_integers && 2 * sizeof(T) < sizeof(From)) {
        return converted<T>(converted<Signed<sizeof(From) / 2>>(values));
    } else if constexpr (!are_integers && (sizeof(T) < 4 || sizeof(From) < 4)) {
        return converted<T>(converted<std::int32_t>(values));
    } else {
        return __builtin_convertvector(values, Vector<T, count_of<V>>);
    }
}

template <class T, int Count>
HALOGEN_FN Vector<T, Count> all(T value) {
    return value - Vector<T, Count>{};  // Unlike adding zero, this keeps the sign of a zero.
}

template <class T, int Count>
HALOGEN_FN Vector<T, Count> load(const void* from) {
    Vector<T, Count> values;
    std::memcpy(&values, from, sizeof values);
    return values;
}

/// Gives each lane `number(lane)`. This is for what has no vector form. The compiler vectorises
/// most such small loops, and if it does not, only this operation is slow.
template <class T, int Count, class Number>
HALOGEN_FN Vector<T, Count> each(Number number) {
    T values[Count];
#pragma GCC unroll 1
    for (int lane = 0; lane < Count; ++lane) values[lane] = number(lane);
    return load<T, Count>(values);
}

/// Applies a function to one register of each operand at a time. g++ would compare, or choose
/// between, longer vectors lane by lane. The result has numbers of type T, of the operands' size.
template <class T, class Function, class V, class... More>
HALOGEN_FN Vector<T, count_of<V>> by_registers(Function function, V first, More... more) {
    using Result = Vector<T, count_of<V>>;
    if constexpr (sizeof(V) <= register_bytes) {
        return __builtin_bit_cast(Result, function(first, more...));
    } else {
        constexpr int count = register_bytes / sizeof(T);
        const auto part = []<class Whole>(const Whole& whole, int i) {
            return load<Element<Whole>, count>(reinterpret_cast<const char*>(&whole) + i);
        };
        Result result;
        HALOGEN_UNROLL
        for (int i = 0; i < int{sizeof(V)}; i += register_bytes) {
            const auto some = function(part(first, i), part(more, i)...);
            std::memcpy(reinterpret_cast<char*>(&result) + i, &some, register_bytes);
        }
        return result;
    }
}

template <class Mask, class V>
HALOGEN_FN V where(Mask mask, V a, V b) {
    return by_registers<Element<V>>([](auto chosen, auto x, auto y) { return chosen < 0 ? x : y; },
                                    converted<Element<MaskOf<V>>>(mask), a, b);
}

template <class Mask>
HALOGEN_FN bool any(Mask mask) {
    std::uint64_t all_words = 0;
    for (const std::uint64_t word :
         __builtin_bit_cast(std::array<std::uint64_t, sizeof(Mask) / 8>, mask))
        all_words |= word;
    return all_words != 0;
}

}  // namespace halogen::detail::lanes
