#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/geometry/geometry.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/core/text.hpp>

namespace halogen::detail {

namespace {

struct AxisTables {
    std::mutex mutex;
    std::set<std::vector<double>> all;
};

const double* table_for(const std::vector<double>& edges, bool is_periodic) {
    const int size = static_cast<int>(edges.size()) - 1, span = size + 2 * axis_margin;
    const auto width = [&](int i) {
        const int there_and_back = wrap(i, 2 * size);
        i = is_periodic ? wrap(i, size) : std::min(there_and_back, 2 * size - 1 - there_and_back);
        return edges[i + 1] - edges[i];
    };
    std::vector<double> all(span + 1);
    std::ranges::copy(edges, all.begin() + axis_margin);
    for (int i = axis_margin - 1; i >= 0; --i) all[i] = all[i + 1] - width(i - axis_margin);
    for (int i = axis_margin + size; i < span; ++i) all[i + 1] = all[i] + width(i - axis_margin);

    std::vector<double> table;
    table.reserve(3 * all.size());
    for (int i = 0; i < span; ++i) table.push_back((all[i] + all[i + 1]) / 2);
    for (int i = 0; i < span; ++i) table.push_back(width(i - axis_margin));
    table.insert(table.end(), all.begin(), all.end() - 1);
    auto& known = process_wide<AxisTables>();
    const std::scoped_lock lock(known.mutex);
    return known.all.insert(std::move(table)).first->data();
}

void check_edges(const std::vector<double>& edges, char name, int size) {
    if (edges.size() < 2 || edges.size() > max_stretched_axis + 1)
        throw InputError(fmt::format("{} has {}, but needs from 2 to {}", name,
                                     counted(std::ssize(edges), "edge"), max_stretched_axis + 1));
    if (size != 0 && size + Index{1} != std::ssize(edges))
        throw InputError(fmt::format("{} has {}, which need {} edges, but {} are given", name,
                                     counted(size, "cell"), size + Index{1}, edges.size()));
    for (std::size_t i = 0; i < edges.size(); ++i) {
        if (!(std::abs(edges[i]) < 1e300))
            throw InputError(
                fmt::format("edge {} of {}, counted from 0, is {}", i, name, edges[i]));
        if (i > 0 && !(edges[i] > edges[i - 1]))
            throw InputError(fmt::format(
                "the edges of {} must rise, but number {}, counted from 0, is {} after {}", name, i,
                edges[i], edges[i - 1]));
    }
}

}  // namespace

Geometry make_geometry(int dims, Coord size, Point spacing, Point origin, const Edges& edges) {
    if (spacing.y == 0 && spacing.z == 0) spacing.y = spacing.z = spacing.x;
    Geometry geometry{.dims = dims};
    double cells = 1;
    for (int axis = 0; axis < 3; ++axis) {
        const char name = "xyz"[axis];
        if (const std::vector<double>& own = edges[axis]; !own.empty()) {
            if (axis >= dims)
                throw InputError(fmt::format("the model is {}-D, but {} has edges", dims, name));
            check_edges(own, name, size[axis]);
            size[axis] = static_cast<int>(own.size()) - 1;
            origin[axis] = own.front();
            spacing[axis] = (own.back() - own.front()) / size[axis];
            geometry.tables[axis] = table_for(own, false);
        }
        if (axis >= dims) {
            if (size[axis] == 0 || size[axis] == 1) continue;
            throw InputError(fmt::format("the model is {}-D, but the size has {} cells in {}", dims,
                                         size[axis], name));
        }
        if (size[axis] < 1 || size[axis] > max_axis)
            throw InputError(fmt::format("the size in {} is {}, but must be from 1 to {} cells",
                                         name, size[axis], max_axis));
        if (!(spacing[axis] > 0) || !std::isfinite(spacing[axis]))
            throw InputError(fmt::format("the spacing in {} is {}, but must be a positive number",
                                         name, spacing[axis]));
        if (!std::isfinite(origin[axis]))
            throw InputError(fmt::format("the origin in {} is {}", name, origin[axis]));
        geometry.size[axis] = size[axis];
        geometry.spacing[axis] = spacing[axis];
        geometry.origin[axis] = origin[axis];
        cells *= size[axis];
    }
    if (cells > static_cast<double>(max_cells))
        throw InputError(fmt::format("a grid of {} does not fit: the limit is 2^48 cells",
                                     size_text(size, dims)));
    return geometry;
}

Geometry with_periods(Geometry geometry, Periodic periodic) {
    const Edges edges = edges_of(geometry);
    for (int axis = 0; axis < 3; ++axis)
        if (!edges[axis].empty()) geometry.tables[axis] = table_for(edges[axis], periodic[axis]);
    return geometry;
}

Edges edges_of(const Geometry& geometry) {
    Edges edges;
    for (int axis = 0; axis < 3; ++axis)
        for (int i = 0; geometry.is_stretched(axis) && i <= geometry.size[axis]; ++i)
            edges[axis].push_back(geometry.edge(axis, i));
    return edges;
}

std::span<const double> table_of(const Geometry& geometry, int axis) {
    return {geometry.tables[axis], 3 * (std::size_t{2} * axis_margin + geometry.size[axis])};
}

// By widths, which a far origin does not round.
double distance_of_values(const Geometry& grid, int axis, int low, int high, double stagger) {
    double distance = 0;
    for (int i = low; i < high; ++i)
        distance +=
            (0.5 - stagger) * grid.width(axis, i) + (0.5 + stagger) * grid.width(axis, i + 1);
    return distance;
}

Box checked_box(const Geometry& geometry, Box box) {
    const int dims = geometry.dims;
    for (int axis = dims; axis < 3; ++axis) box = with_range(box, axis, 0, 1);
    const Coord size = box.size();
    if (intersect(box, geometry.box()) != box || size.x < 0 || size.y < 0 || size.z < 0)
        throw InputError(fmt::format("the box from {} to {} is not inside the grid of {}",
                                     position_text(box.low, dims), position_text(box.high, dims),
                                     size_text(geometry.size, dims)));
    return box;
}

}  // namespace halogen::detail
