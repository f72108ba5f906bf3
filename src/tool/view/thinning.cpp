#include "thinning.hpp"

#include <algorithm>
#include <utility>

namespace halogen::tool {

std::vector<Index> Extent::spread() const {
    std::vector<Index> indices(kept);
    for (Index i = 1; i < kept; ++i) indices[i] = i * (whole - 1) / (kept - 1);
    return indices;
}

void fill_budget(std::vector<Extent*> extents, const std::function<Index()>& cost, Index budget) {
    const auto share = [](const Extent* one) {
        return static_cast<double>(one->kept) / static_cast<double>(one->plenty);
    };
    while (!extents.empty()) {
        const auto neediest = std::ranges::min_element(extents, {}, share);
        Extent& extent = **neediest;
        const Index more =
            std::min({extent.kept + 1 + extent.kept / 16, extent.whole, extent.most});
        const Index before = std::exchange(extent.kept, more);
        if (more > before && cost() <= budget) continue;
        extent.kept = before;
        extents.erase(neediest);
    }
}

}  // namespace halogen::tool
