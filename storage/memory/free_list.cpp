#include <iterator>

#include <halogen/storage/memory/free_list.hpp>

namespace halogen::detail {

void FreeList::add(Stretch stretch) {
    const auto joins = [](const Stretch& low, const Stretch& high) {
        return low.chunk == high.chunk && low.start + low.size == high.start;
    };
    const auto above = by_start_.lower_bound(stretch.start);
    if (above != by_start_.begin() && joins(std::prev(above)->second, stretch)) {
        const Stretch below = remove(std::prev(above));
        stretch.start = below.start;
        stretch.size += below.size;
    }
    if (above != by_start_.end() && joins(stretch, above->second))
        stretch.size += remove(above).size;
    insert(stretch);
}

FreeList::Stretch FreeList::take(std::size_t size) {
    const auto best = by_size_.lower_bound({size, nullptr});
    if (best == by_size_.end()) return {};
    const Stretch whole = remove(by_start_.find(best->second));
    if (whole.size > size) insert({whole.start + size, whole.size - size, whole.chunk});
    return {whole.start, size, whole.chunk};
}

bool FreeList::take_chunk(std::byte* chunk, std::size_t size) {
    const auto at = by_start_.find(chunk);
    if (at == by_start_.end() || at->second.size != size) return false;
    remove(at);
    return true;
}

void FreeList::insert(const Stretch& stretch) {
    by_start_.emplace(stretch.start, stretch);
    by_size_.emplace(stretch.size, stretch.start);
}

FreeList::Stretch FreeList::remove(ByStart::iterator at) {
    const Stretch stretch = at->second;
    by_size_.erase({stretch.size, stretch.start});
    by_start_.erase(at);
    return stretch;
}

}  // namespace halogen::detail
