#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <utility>

namespace halogen::detail {

/// The free extents of a pool's chunks. It never touches the memory, which may be a GPU's.
class FreeList {
public:
    struct Extent {
        std::byte* start = nullptr;
        std::size_t size = 0;
        std::byte* chunk = nullptr;  ///< Chunks may abut, and still never merge.
    };

    /// Merges `extent` with its free neighbours.
    void add(Extent extent);
    /// The front of the smallest extent that holds `size` bytes; a null start if none does.
    Extent take(std::size_t size);
    /// Removes a chunk if all of it is free.
    bool take_chunk(std::byte* chunk, std::size_t size);

    std::size_t count() const { return by_start_.size(); }
    std::size_t largest() const { return by_size_.empty() ? 0 : by_size_.rbegin()->first; }

private:
    using ByStart = std::map<std::byte*, Extent>;

    void insert(const Extent& extent);
    Extent remove(ByStart::iterator at);

    ByStart by_start_;
    std::set<std::pair<std::size_t, std::byte*>> by_size_;
};

}  // namespace halogen::detail
