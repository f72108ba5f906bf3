#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include <halogen/storage/device/device.hpp>
#include <halogen/storage/device/event.hpp>
#include <halogen/storage/memory/allocation.hpp>
#include <halogen/storage/memory/free_list.hpp>
#include <halogen/storage/memory/pool.hpp>

namespace halogen {
namespace {

// Saturates, so that an absurd request is refused rather than wrapped round to a small one.
std::size_t aligned_size(std::size_t bytes) {
    constexpr std::size_t spare = memory_alignment - 1;
    return (std::min(bytes, std::numeric_limits<std::size_t>::max() - spare) + spare) & ~spare;
}

}  // namespace

class Pool::State {
public:
    State(Space space, std::size_t chunk_bytes)
        : space_(space), chunk_bytes_(aligned_size(chunk_bytes)) {
        if (!detail::needs_device(space)) return;
        detail::require_device("a pool of device or managed memory");
        device_ = current_device();
    }

    Space space() const { return space_; }

    void* allocate(std::size_t bytes) {
        const std::size_t size = aligned_size(bytes);
        const std::scoped_lock lock(mutex_);
        reclaim();
        Extent block = free_.take(size);
        if (block.start == nullptr) {
            make_room(size);
            block = free_.take(size);
        }
        live_.emplace(block.start, block);
        in_use_ += size;
        peak_ = std::max(peak_, in_use_);
        return block.start;
    }

    void free(void* start, const Stream& stream) {
        Event ended = stream.empty() ? Event(nullptr) : Event();
        ended.record(stream);

        const std::scoped_lock lock(mutex_);
        const auto block = live_.find(start);
        if (block == live_.end())
            throw Error(fmt::format(
                "cannot free {}: it is already free, or is no block of this pool", start));
        if (ended.empty())
            put_back(block->second);
        else
            deferred_[stream].push_back({block->second, std::move(ended)});
        live_.erase(block);
    }

    std::size_t trim() {
        const std::scoped_lock lock(mutex_);
        reclaim();
        return drop_free_chunks();
    }

    Statistics statistics() {
        const std::scoped_lock lock(mutex_);
        reclaim();
        return {in_use_, peak_, reserved_, free_.largest(), chunks_.size(), free_.count()};
    }

    void wait_for_streams() const {
        for (const auto& [stream, queue] : deferred_)
            for (const Deferred& entry : queue) entry.ended.wait();
    }

private:
    using Extent = detail::FreeList::Extent;

    struct Deferred {
        Extent block;
        Event ended;
    };

    void put_back(const Extent& block) {
        free_.add(block);
        in_use_ -= block.size;
    }

    // A stream's events end in order, so only the front of each queue needs asking.
    void reclaim() {
        for (auto at = deferred_.begin(); at != deferred_.end();) {
            std::deque<Deferred>& queue = at->second;
            for (; !queue.empty() && queue.front().ended.done(); queue.pop_front())
                put_back(queue.front().block);
            at = queue.empty() ? deferred_.erase(at) : std::next(at);
        }
    }

    void make_room(std::size_t size) {
        try {
            add_chunk(std::max(size, chunk_bytes_));
        } catch (const OutOfMemory&) {
            wait_for_streams();
            reclaim();
            if (free_.largest() >= size) return;
            drop_free_chunks();
            add_chunk(size);
        }
    }

    void add_chunk(std::size_t size) {
        std::optional<ScopedDevice> scope;
        if (device_) scope.emplace(*device_);
        auto* const start = static_cast<std::byte*>(chunks_.emplace_back(space_, size).data());
        free_.add({start, size, start});
        reserved_ += size;
    }

    std::size_t drop_free_chunks() {
        const std::size_t before = reserved_;
        for (detail::Allocation& chunk : chunks_) {
            if (!free_.take_chunk(static_cast<std::byte*>(chunk.data()), chunk.size())) continue;
            reserved_ -= chunk.size();
            chunk = {};
        }
        std::erase_if(chunks_, [](const detail::Allocation& chunk) { return chunk.size() == 0; });
        return before - reserved_;
    }

    const Space space_;
    const std::size_t chunk_bytes_;
    std::optional<int> device_;

    std::mutex mutex_;
    std::vector<detail::Allocation> chunks_;
    detail::FreeList free_;
    std::map<void*, Extent> live_;
    std::map<CUstream_st*, std::deque<Deferred>> deferred_;
    std::size_t in_use_ = 0, peak_ = 0, reserved_ = 0;
};

Pool::Pool(Space space, std::size_t chunk_bytes)
    : state_(std::make_unique<State>(space, chunk_bytes)) {}

Pool::~Pool() {
    try {
        state_->wait_for_streams();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a failed stream has ended too.
    }
}

Pool::Block Pool::acquire(std::size_t bytes) { return {this, allocate(bytes), bytes}; }

void* Pool::allocate(std::size_t bytes) { return bytes == 0 ? nullptr : state_->allocate(bytes); }

void Pool::free(void* block, const Stream& stream) {
    if (block != nullptr) state_->free(block, stream);
}

std::size_t Pool::trim() { return state_->trim(); }
Pool::Statistics Pool::statistics() const { return state_->statistics(); }
Space Pool::space() const noexcept { return state_->space(); }

Pool::Block::~Block() {
    try {
        release_after(nullptr);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): Pool::free already had the block.
    }
}

void Pool::Block::release_after(const Stream& stream) {
    if (data_ != nullptr) pool_->free(data_, stream);
    data_ = nullptr;
    size_ = 0;
}

}  // namespace halogen
