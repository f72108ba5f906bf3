#pragma once

// A thread's run of neighbouring numbers, in the two forms in which registers may hold it.

#include <cstdint>
#include <cstring>

#include <halogen/simulators/model/wide_access.hpp>

namespace halogen::detail::cuda {

template <class T>
using BitsOf = std::conditional_t<
    sizeof(T) == 1, std::uint8_t,
    std::conditional_t<sizeof(T) == 2, std::uint16_t,
                       std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;

/// The value of the lane that is so many further up the warp.
template <class Word>
__device__ __forceinline__ auto from_lane(Word word, int lanes) {
    return lanes == 0  ? +word
           : lanes < 0 ? __shfl_up_sync(~0U, +word, -lanes)
                       : __shfl_down_sync(~0U, +word, lanes);
}

/// The 32-bit words that memory holds. Narrow numbers share a word until they are used, which saves
/// registers, and nothing has to wait for a load early.
template <class T, int V>
struct alignas(sizeof(T) * V < 4    ? 4
               : sizeof(T) * V < 16 ? sizeof(T) * V
                                    : 16) Packed {
    static constexpr int bytes = sizeof(T) * V, count = (bytes + 3) / 4;
    using Bits = BitsOf<T>;

    unsigned words[count];

    /// Each number may be set once, after the words have been cleared.
    __device__ __forceinline__ void set(int v, T value) {
        const Bits bits = __builtin_bit_cast(Bits, value);
        words[v * sizeof(T) / 4] |= static_cast<unsigned>(bits) << v * sizeof(T) % 4 * 8;
        if constexpr (sizeof(T) == 8) words[2 * v + 1] = static_cast<unsigned>(bits >> 32);
    }

    /// The v-th number of the lane that is so many further up the warp.
    __device__ __forceinline__ T get(int v, int lanes = 0) const {
        Bits bits =
            static_cast<Bits>(from_lane(words[v * sizeof(T) / 4], lanes) >> v * sizeof(T) % 4 * 8);
        if constexpr (sizeof(T) == 8) bits |= Bits{from_lane(words[2 * v + 1], lanes)} << 32;
        return __builtin_bit_cast(T, bits);
    }

    /// From memory that the kernel does not change. The compiler leaves the load where it stands,
    /// which may be long before its use.
    __device__ __forceinline__ void load(const T* from) {
        if constexpr (bytes == 1)
            asm volatile("ld.global.nc.u8 %0, [%1];" : "=r"(words[0]) : "l"(from));
        if constexpr (bytes == 2)
            asm volatile("ld.global.nc.u16 %0, [%1];" : "=r"(words[0]) : "l"(from));
        if constexpr (bytes == 4)
            asm volatile("ld.global.nc.b32 %0, [%1];" : "=r"(words[0]) : "l"(from));
        if constexpr (bytes == 8)
            asm volatile("ld.global.nc.v2.b32 {%0, %1}, [%2];"
                         : "=r"(words[0]), "=r"(words[1])
                         : "l"(from));
        HALOGEN_UNROLL
        for (int i = 0; i + 4 <= count; i += 4)
            asm volatile("ld.global.nc.v4.b32 {%0, %1, %2, %3}, [%4];"
                         : "=r"(words[i]), "=r"(words[i + 1]), "=r"(words[i + 2]),
                           "=r"(words[i + 3])
                         : "l"(reinterpret_cast<const unsigned*>(from) + i));
    }

    /// It takes a predicate in place of a branch, which would end nvcc's reordering of
    /// instructions.
    __device__ __forceinline__ void store_if(bool wanted, T* to) const {
#define HALOGEN_DETAIL_STORE(what, at, ...)                                                     \
    asm volatile("{.reg .pred p; setp.ne.b32 p, %0, 0; @p st.global." what ";}" ::"r"(+wanted), \
                 "l"(at), __VA_ARGS__)
        if constexpr (bytes == 1) HALOGEN_DETAIL_STORE("u8 [%1], %2", to, "r"(words[0]));
        if constexpr (bytes == 2) HALOGEN_DETAIL_STORE("u16 [%1], %2", to, "r"(words[0]));
        if constexpr (bytes == 4) HALOGEN_DETAIL_STORE("b32 [%1], %2", to, "r"(words[0]));
        if constexpr (bytes == 8)
            HALOGEN_DETAIL_STORE("v2.b32 [%1], {%2, %3}", to, "r"(words[0]), "r"(words[1]));
        HALOGEN_UNROLL
        for (int i = 0; i + 4 <= count; i += 4)
            HALOGEN_DETAIL_STORE("v4.b32 [%1], {%2, %3, %4, %5}",
                                 reinterpret_cast<unsigned*>(to) + i, "r"(words[i]),
                                 "r"(words[i + 1]), "r"(words[i + 2]), "r"(words[i + 3]));
#undef HALOGEN_DETAIL_STORE
    }
};

/// Each number has its own register, so that using it takes no instruction.
template <class T, int V>
struct Unpacked : Run<T, V> {
    __device__ __forceinline__ void set(int v, T value) { this->values[v] = value; }

    __device__ __forceinline__ T get(int v, int lanes = 0) const {
        if (lanes == 0) return this->values[v];
        const auto bits = __builtin_bit_cast(BitsOf<T>, this->values[v]);
        return __builtin_bit_cast(T, static_cast<BitsOf<T>>(from_lane(bits, lanes)));
    }

    __device__ __forceinline__ void store_if(bool wanted, T* to) const {
        Packed<T, V> packed{};
        memcpy(packed.words, this->values, sizeof this->values);
        packed.store_if(wanted, to);
    }
};

}  // namespace halogen::detail::cuda
