#include "selection.hpp"

#include <fmt/format.h>

namespace halogen::tool {

using namespace detail;

Selection::Selection(const FileHeader& header, Index frame_count, Index member_count,
                     Index layer_count, Index bytes)
    : frames{frame_count, 16, 2000},
      members{member_count, 4, 64},
      planes{1, 3, 256},
      layers{layer_count, 64, 256},
      axes{} {
    const int dims = header.record.geometry.dims;
    for (int axis = 0; axis < 3; ++axis)
        axes[axis] = {header.size[axis], dims == 1 ? 1024 : 192, dims == 1 ? 4096 : 1024};
    // A grid that is one cell thick is seen only from its flat side.
    for (const int axis : {2, 1, 0})
        if (normals.empty() && header.size[axis] == 1) normals = {axis};
    if (normals.empty()) normals = {2, 1, 0};
    for (const int normal : normals) planes.whole = std::max(planes.whole, axes[normal].whole);
    std::vector all{&layers, &frames, &members, &planes};
    for (Extent& axis : axes) all.push_back(&axis);
    fill_budget(all, [&] { return cost(); }, bytes / 4 * 3);
}

Index Selection::cost() const {
    Index bytes = 0;
    for (const int normal : normals)
        bytes += std::min(planes.kept, axes[normal].whole) * (8 + 4 * samples(normal).count());
    return bytes * frames.kept * members.kept * layers.kept;
}

Coord Selection::stride() const {
    return {static_cast<int>(axes[0].stride()), static_cast<int>(axes[1].stride()),
            static_cast<int>(axes[2].stride())};
}

Box Selection::samples(int normal) const {
    Box box;
    for (int axis = 0; axis < 3; ++axis)
        box.high[axis] = axis == normal ? 1 : static_cast<int>(axes[axis].samples());
    return box;
}

std::vector<Cut> Selection::cuts() const {
    std::vector<Cut> found;
    for (const int normal : normals) {
        const Index whole = axes[normal].whole, count = std::min(planes.kept, whole);
        for (Index i = 0; i < count; ++i) {
            const Index cell = i == count / 2 ? whole / 2 : (2 * i + 1) * whole / (2 * count);
            found.push_back({normal, static_cast<int>(cell)});
        }
    }
    return found;
}

void Selection::explain(const FileHeader& header, std::vector<std::string>& sentences) const {
    const auto say_if_thinned = [&](const Extent& extent, const std::string& what) {
        if (extent.is_thinned())
            sentences.push_back(
                fmt::format("It shows {} of the {} {}.", extent.kept, extent.whole, what));
    };
    say_if_thinned(frames, kind_name(header.kind) + "s");
    say_if_thinned(members, "members; --member chooses one");
    say_if_thinned(layers, "fields and components; --field chooses some");
    for (int axis = 0; axis < 3; ++axis) {
        const Extent& cells = axes[axis];
        if (cells.stride() > 1)
            sentences.push_back(
                fmt::format("It shows 1 cell in {} along {}.", cells.stride(), "xyz"[axis]));
        if (std::ranges::count(normals, axis) > 0)
            say_if_thinned({cells.whole, 0, 0, planes.kept},
                           fmt::format("planes across {}", "xyz"[axis]));
    }
}

}  // namespace halogen::tool
