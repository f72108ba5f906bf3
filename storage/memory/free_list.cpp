#include <iterator>

#include <halogen/storage/memory/free_list.hpp>

namespace halogen::detail {

void FreeList::add(Extent extent) {
    const auto joins = [](const Extent& low, const Extent& high) {
        return low.chunk == high.chunk && low.start + low.size == high.start;
    };
    const auto above = by_start_.lower_bound(extent.start);
    if (above != by_start_.begin() && joins(std::prev(above)->second, extent)) {
        const Extent below = remove(std::prev(above));
        extent.start = below.start;
        extent.size += below.size;
    }
    if (above != by_start_.end() && joins(extent, above->second)) extent.size += remove(above).size;
    insert(extent);
}

FreeList::Extent FreeList::take(std::size_t size) {
    const auto best = by_size_.lower_bound({size, nullptr});
    if (best == by_size_.end()) return {};
    const Extent whole = remove(by_start_.find(best->second));
    if (whole.size > size) insert({whole.start + size, whole.size - size, whole.chunk});
    return {whole.start, size, whole.chunk};
}

bool FreeList::take_chunk(std::byte* chunk, std::size_t size) {
    const auto at = by_start_.find(chunk);
    if (at == by_start_.end() || at->second.size != size) return false;
    remove(at);
    return true;
}

void FreeList::insert(const Extent& extent) {
    by_start_.emplace(extent.start, extent);
    by_size_.emplace(extent.size, extent.start);
}

FreeList::Extent FreeList::remove(ByStart::iterator at) {
    const Extent extent = at->second;
    by_size_.erase({extent.size, extent.start});
    by_start_.erase(at);
    return extent;
}

}  // namespace halogen::detail
