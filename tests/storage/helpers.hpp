#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <cxxtest/TestSuite.h>

#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/memory/allocation.hpp>
#include <halogen/storage/storage.hpp>

using namespace halogen;
using Bytes = std::vector<unsigned char>;

inline void need_gpu() {
    if (device_count() == 0) TS_SKIP("there is no GPU");
}

inline bool is_aligned(const void* address, std::size_t alignment = 256) {
    return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

inline bool has(const std::exception& error, const std::string& part) {
    return std::string(error.what()).find(part) != std::string::npos;
}

/// A seeded generator (SplitMix64) that draws the same numbers with every standard library.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : state_(seed) {}

    /// From 0 to n - 1.
    Index below(Index n) {
        std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
        z = (z ^ z >> 27) * 0x94d049bb133111eb;
        return static_cast<Index>((z ^ z >> 31) % static_cast<std::uint64_t>(n));
    }

    Bytes bytes(Index count) {
        Bytes result(count);
        for (unsigned char& byte : result) byte = static_cast<unsigned char>(below(256));
        return result;
    }

private:
    std::uint64_t state_;
};

/// Memory in any space that starts as a copy of `contents`.
class Memory {
public:
    Memory(Space space, const Bytes& contents) : memory_(space, contents.size()) {
        detail::copy_bytes(data(), space, contents.data(), Space::host, contents.size(), nullptr);
    }

    unsigned char* data() const { return static_cast<unsigned char*>(memory_.data()); }

    Bytes read() const {
        Bytes contents(memory_.size());
        detail::copy_bytes(contents.data(), Space::host, data(), memory_.space(), contents.size(),
                           nullptr);
        return contents;
    }

private:
    detail::Allocation memory_;
};

template <class T, Space Where>
std::vector<T> saved(const Buffer<T, Where>& buffer) {
    std::vector<T> host(buffer.size());
    buffer.save(host.data());
    return host;
}
