#include <limits>
#include <utility>

#include <fmt/format.h>

#include <halogen/comm/partition/partition.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>

namespace halogen::detail {
namespace {

std::vector<int> divisors(int n) {
    std::vector<int> found;
    for (int d = 1; d <= n / d; ++d) {
        if (n % d != 0) continue;
        found.push_back(d);
        if (d != n / d) found.push_back(n / d);
    }
    std::ranges::sort(found);
    return found;
}

/// The x, y and z with product `count` for which `cost` is least, if it is ever finite. Ties go to
/// splitting the slower axes, whose faces are whole rows.
template <class Cost>
std::optional<Coord> cheapest_factors(int count, Cost cost) {
    std::optional<Coord> best;
    double least = std::numeric_limits<double>::infinity();
    for (const int x : divisors(count)) {
        for (const int y : divisors(count / x)) {
            const Coord factors{x, y, count / x / y};
            if (const double price = cost(factors); price < least) {
                least = price;
                best = factors;
            }
        }
    }
    return best;
}

constexpr double never = std::numeric_limits<double>::infinity();

/// The cells that touch a cut, for so many parts along each axis, with a weight for those across x.
double cut_area(Coord size, Periodic periodic, Coord parts, double x_weight = 1) {
    double area = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const int cuts = parts[axis] - (periodic[axis] && parts[axis] > 1 ? 0 : 1);
        area += (axis == 0 ? x_weight : 1) * cuts * size[(axis + 1) % 3] * size[(axis + 2) % 3];
    }
    return area;
}

/// The cells that touch a cut between nodes, if each has that block of the layout.
double area_between_nodes(Coord size, Periodic periodic, Coord layout, Coord block) {
    if (layout.x % block.x != 0 || layout.y % block.y != 0 || layout.z % block.z != 0) return never;
    return cut_area(size, periodic, {layout.x / block.x, layout.y / block.y, layout.z / block.z});
}

/// The block of the layout that each node gets. It is one rank if no block of so many fits.
Coord best_block(Coord size, Periodic periodic, Coord layout, int ranks_per_node) {
    return cheapest_factors(
               ranks_per_node,
               [&](Coord block) { return area_between_nodes(size, periodic, layout, block); })
        .value_or(Coord{1, 1, 1});
}

/// The unit is one cell of a cut across y or z within a node. A cut across x costs more, since it
/// shortens the rows and its halo is a few cells of each. So does a cut between nodes.
double layout_cost(Coord size, Periodic periodic, Coord layout, int ranks_per_node) {
    constexpr double across_x = 3, over_the_network = 8;
    const Coord block = best_block(size, periodic, layout, ranks_per_node);
    const bool one_node = Box{{}, layout}.count() <= ranks_per_node;
    return cut_area(size, periodic, layout, across_x) +
           (one_node ? 0 : over_the_network * area_between_nodes(size, periodic, layout, block));
}

int most_parts(int size, int reach) { return std::max(1, size / std::max(reach, 1)); }

}  // namespace

Coord best_layout(const Geometry& geometry, Periodic periodic, int reach, int ranks,
                  int ranks_per_node) {
    const Coord size = geometry.size;
    const Coord most{most_parts(size.x, reach), most_parts(size.y, reach),
                     most_parts(size.z, reach)};
    for (auto count = static_cast<int>(std::min<Index>(ranks, Box{{}, most}.count()));; --count) {
        const auto layout = cheapest_factors(count, [&](Coord parts) {
            const bool fits = parts.x <= most.x && parts.y <= most.y && parts.z <= most.z;
            return fits ? layout_cost(size, periodic, parts, ranks_per_node) : never;
        });
        if (layout) return *layout;
    }
}

Coord choose_layout(const Geometry& geometry, Periodic periodic, int reach, int ranks, Coord asked,
                    int ranks_per_node) {
    if (asked == Coord{}) return best_layout(geometry, periodic, reach, ranks, ranks_per_node);
    for (int axis = 1; axis < 3; ++axis)
        if (asked[axis] == 0) asked[axis] = 1;
    const int dims = std::max(geometry.dims, asked.z != 1 ? 3 : asked.y != 1 ? 2 : 1);
    const std::string name = size_text(asked, dims);
    if (dims > geometry.dims)
        throw InputError(
            fmt::format("the layout of ranks {} does not suit a {}-D grid", name, geometry.dims));
    if (std::min({asked.x, asked.y, asked.z}) < 1 || 1.0 * asked.x * asked.y * asked.z != ranks)
        throw InputError(
            fmt::format("the layout of ranks {} does not match the {} running", name, ranks));
    for (int axis = 0; axis < dims; ++axis)
        if (asked[axis] > most_parts(geometry.size[axis], reach))
            throw InputError(fmt::format(
                "the layout of ranks {} splits {} cells in {} into parts thinner than the {} that "
                "one step reaches",
                name, geometry.size[axis], "xyz"[axis], std::max(reach, 1)));
    return asked;
}

Partition::Partition(const Geometry& geometry, Periodic periodic, Coord layout, int ranks_per_node)
    : dims_(geometry.dims),
      periodic_(periodic),
      layout_(layout),
      node_block_(best_block(geometry.size, periodic, layout, ranks_per_node)),
      stack_{0, geometry.size.z} {
    for (int axis = 0; axis < 3; ++axis)
        for (Index part = 0; part <= layout[axis]; ++part)
            cuts_[axis].push_back(static_cast<int>(part * geometry.size[axis] / layout[axis]));
}

Partition Partition::stacked(int members, int groups) const {
    Partition all = *this;
    all.stack_.members = members;
    all.layout_.z = groups;
    all.cuts_[2].clear();
    for (Index group = 0; group <= groups; ++group)
        all.cuts_[2].push_back(static_cast<int>(group * members / groups) * stack_.thickness);
    return all;
}

Partition Partition::of_group() const {
    Partition own = stacked(1, 1);
    own.stack_.members = 0;
    return own;
}

Coord Partition::place_of(int rank) const {
    const Box block{{}, node_block_};
    const Box nodes{{},
                    {layout_.x / block.high.x, layout_.y / block.high.y, layout_.z / block.high.z}};
    const Coord node = position_in(nodes, rank / block.count());
    return Coord{node.x * block.high.x, node.y * block.high.y, node.z * block.high.z} +
           position_in(block, rank % block.count());
}

int Partition::rank_at(Coord place) const {
    Coord nodes, node, within;
    for (int axis = 0; axis < 3; ++axis) {
        nodes[axis] = layout_[axis] / node_block_[axis];
        node[axis] = place[axis] / node_block_[axis];
        within[axis] = place[axis] % node_block_[axis];
    }
    const Box block{{}, node_block_};
    return static_cast<int>(index_in({{}, nodes}, node) * block.count() + index_in(block, within));
}

Box Partition::box_of(int rank) const {
    Box box;
    if (rank >= working_ranks()) return box;
    const Coord place = place_of(rank);
    for (int axis = 0; axis < 3; ++axis)
        box = with_range(box, axis, cuts_[axis][place[axis]], cuts_[axis][place[axis] + 1]);
    return box;
}

std::optional<int> Partition::neighbour(int rank, Coord direction) const {
    if (rank >= working_ranks()) return std::nullopt;
    if (stack_.members > 0 && std::exchange(direction.z, 0) != 0 && !periodic_[2])
        return std::nullopt;
    Coord place = place_of(rank) + direction;
    for (int axis = 0; axis < 3; ++axis)
        if (periodic_[axis]) place[axis] = wrap(place[axis], layout_[axis]);
    if (!Box{{}, layout_}.contains(place)) return std::nullopt;
    return rank_at(place);
}

std::vector<int> Partition::ranks_in(const Box& box) const {
    std::vector<int> ranks;
    if (box.empty()) return ranks;
    Box places;
    for (int axis = 0; axis < 3; ++axis) {
        const auto parts_up_to = [&](int cell) {
            return static_cast<int>(std::ranges::upper_bound(cuts_[axis], cell) -
                                    cuts_[axis].begin());
        };
        places = with_range(places, axis, parts_up_to(box.low[axis]) - 1,
                            parts_up_to(box.high[axis] - 1));
    }
    for_each_cell(places, [&](Coord place) { ranks.push_back(rank_at(place)); });
    return ranks;
}

int Partition::thinnest(int axis) const {
    int least = cuts_[axis].back();
    for (int part = 0; part < layout_[axis]; ++part)
        least = std::min(least, cuts_[axis][part + 1] - cuts_[axis][part]);
    return least;
}

}  // namespace halogen::detail
