#pragma once

// A thread's run of neighbouring numbers, as the 32-bit words that registers, shuffles and memory
// hold. Narrow numbers share a word until they are used, so nothing has to wait for a load early.

#include <cstdint>

#include <halogen/core/macros.hpp>

namespace halogen::detail::cuda {

template <class T, int V>
struct alignas(sizeof(T) * V < 4    ? 4
               : sizeof(T) * V < 16 ? sizeof(T) * V
                                    : 16) Packed {
    static constexpr int bytes = sizeof(T) * V, count = (bytes + 3) / 4;
    using Bits = std::conditional_t<
        sizeof(T) == 1, std::uint8_t,
        std::conditional_t<sizeof(T) == 2, std::uint16_t,
                           std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;

    unsigned words[count];

    /// Each number may be set once, after the words have been cleared.
    __device__ __forceinline__ void set(int v, T value) {
        const Bits bits = __builtin_bit_cast(Bits, value);
        words[v * sizeof(T) / 4] |= static_cast<unsigned>(bits) << v * sizeof(T) % 4 * 8;
        if constexpr (sizeof(T) == 8) words[2 * v + 1] = static_cast<unsigned>(bits >> 32);
    }

    /// The v-th number of the lane that is so many further up the warp.
    __device__ __forceinline__ T get(int v, int lanes = 0) const {
        Bits bits = static_cast<Bits>(word(v * sizeof(T) / 4, lanes) >> v * sizeof(T) % 4 * 8);
        if constexpr (sizeof(T) == 8) bits |= Bits{word(2 * v + 1, lanes)} << 32;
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

    __device__ __forceinline__ void store(T* to) const {
        if constexpr (bytes == 1) asm volatile("st.global.u8 [%0], %1;" ::"l"(to), "r"(words[0]));
        if constexpr (bytes == 2) asm volatile("st.global.u16 [%0], %1;" ::"l"(to), "r"(words[0]));
        if constexpr (bytes == 4) asm volatile("st.global.b32 [%0], %1;" ::"l"(to), "r"(words[0]));
        if constexpr (bytes == 8)
            asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(to), "r"(words[0]),
                         "r"(words[1]));
        HALOGEN_UNROLL
        for (int i = 0; i + 4 <= count; i += 4)
            asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(
                             reinterpret_cast<unsigned*>(to) + i),
                         "r"(words[i]), "r"(words[i + 1]), "r"(words[i + 2]), "r"(words[i + 3]));
    }

private:
    __device__ __forceinline__ unsigned word(int i, int lanes) const {
        return lanes == 0  ? words[i]
               : lanes < 0 ? __shfl_up_sync(~0U, words[i], -lanes)
                           : __shfl_down_sync(~0U, words[i], lanes);
    }
};

}  // namespace halogen::detail::cuda
