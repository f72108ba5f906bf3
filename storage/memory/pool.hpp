#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include <halogen/storage/device/errors.hpp>
#include <halogen/storage/device/stream.hpp>
#include <halogen/storage/memory/space.hpp>

namespace halogen {

/// Hands out aligned, uninitialised blocks from chunks that it keeps: best fit, with free
/// neighbours merged, in O(log n) a call. Thread-safe. It must outlive its blocks.
class Pool {
public:
    class Block;

    /// Bytes count blocks rounded up to memory_alignment.
    struct Statistics {
        std::size_t in_use = 0;  ///< Handed out, or freed on a stream whose work has not ended.
        std::size_t peak = 0;    ///< The most that was ever in use.
        std::size_t reserved = 0;
        std::size_t largest_free = 0;
        std::size_t chunks = 0;
        std::size_t free_blocks = 0;
    };

    static constexpr std::size_t default_chunk_bytes = std::size_t{32} << 20;

    /// Takes no memory yet. It grows by `chunk_bytes`, or by the request if that is larger. Device
    /// and managed pools stay with the device that is now current, and throw NoDevice without one.
    explicit Pool(Space space, std::size_t chunk_bytes = default_chunk_bytes);
    /// Waits for the streams that blocks were freed on.
    ~Pool();
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;

    /// A block that frees itself. Throws OutOfMemory.
    [[nodiscard]] Block acquire(std::size_t bytes);

    /// Null for zero bytes. Throws OutOfMemory.
    [[nodiscard]] void* allocate(std::size_t bytes);
    /// The block is reused once the work now in `stream`, of the current device, has ended.
    /// Ignores null. Throws Error on a double or foreign free, and changes nothing.
    void free(void* block, const Stream& stream = nullptr);

    /// Gives wholly free chunks back to the system, and returns their bytes.
    std::size_t trim();

    Statistics statistics() const;
    Space space() const noexcept;

private:
    class State;
    std::unique_ptr<State> state_;
};

/// Owns one block of a pool. Destroying it frees the block at once: while a stream may still use
/// it, call `release_after`.
class Pool::Block {
public:
    Block() = default;
    ~Block();
    Block(Block&& other) noexcept { swap(other); }
    Block& operator=(Block&& other) noexcept {
        Block(std::move(other)).swap(*this);
        return *this;
    }

    void* data() const noexcept { return data_; }
    std::size_t size() const noexcept { return size_; }  ///< The bytes asked for.

    /// Becomes empty now; the memory is reused once the work now in `stream` has ended.
    void release_after(const Stream& stream);

private:
    friend class Pool;
    Block(Pool* pool, void* data, std::size_t size) : pool_(pool), data_(data), size_(size) {}

    void swap(Block& other) noexcept {
        std::swap(pool_, other.pool_);
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
    }

    Pool* pool_ = nullptr;
    void* data_ = nullptr;
    std::size_t size_ = 0;
};

}  // namespace halogen
