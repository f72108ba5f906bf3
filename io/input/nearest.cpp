#include <cmath>
#include <limits>
#include <numeric>

#include <halogen/io/input/nearest.hpp>

namespace halogen::detail {

constexpr Index no_distance = std::numeric_limits<Index>::max();

/// The nearest cell so far.
struct Nearest {
    Index squared = no_distance;
    Index cell = 0;  ///< As an index in some box.

    friend auto operator<=>(const Nearest&, const Nearest&) = default;
};

namespace {

/// One pass of the distance transform of P. Felzenszwalb and D. Huttenlocher, Theory of Computing 8
/// (2012): along an axis, from the cells of `from` to those of `to`, which differ only on it.
std::vector<Nearest> spread_along(int axis, const std::vector<Nearest>& known, const Box& from,
                                  const Box& to) {
    struct Parabola {
        Index centre, first;  ///< It is the lowest from `first` on.
        Nearest nearest;
        Index at(Index place) const {
            return nearest.squared + (place - centre) * (place - centre);
        }
    };
    std::vector<Nearest> found(to.count());
    std::vector<Parabola> lowest;
    for_each_cell(with_range(to, axis, 0, 1), [&](Coord p) {
        lowest.clear();
        for (p[axis] = from.low[axis]; p[axis] < from.high[axis]; ++p[axis]) {
            Parabola next{p[axis], to.low[axis], known[index_in(from, p)]};
            if (next.nearest.squared == no_distance) continue;
            while (!lowest.empty() &&
                   next.at(lowest.back().first) < lowest.back().at(lowest.back().first))
                lowest.pop_back();
            if (!lowest.empty()) {
                const Parabola& last = lowest.back();
                next.first =
                    last.first + 1 +
                    (next.at(last.first) - last.at(last.first)) / (2 * (next.centre - last.centre));
            }
            if (next.first < to.high[axis]) lowest.push_back(next);
        }
        for (p[axis] = to.high[axis] - 1; !lowest.empty() && p[axis] >= to.low[axis]; --p[axis]) {
            if (lowest.back().first > p[axis]) lowest.pop_back();
            found[index_in(to, p)] = {lowest.back().at(p[axis]), lowest.back().nearest.cell};
        }
    });
    return found;
}

/// For each cell of `to`, the nearest of `from` that has that component.
std::vector<Nearest> nearest_among(const InputCells& cells, int component, int components, Box from,
                                   const Box& to) {
    std::vector<Nearest> found(from.count());
    for (Index i = 0; i < from.count(); ++i)
        if (cells.is_missing.empty() || cells.is_missing[i * components + component] == 0)
            found[i] = {0, i};
    for (int axis = 0; axis < 3; ++axis) {
        const Box next = with_range(from, axis, to.low[axis], to.high[axis]);
        if (next != from || from.size()[axis] > 1) found = spread_along(axis, found, from, next);
        from = next;
    }
    return found;
}

Index squared_gap(const Box& a, const Box& b) {
    Index sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const Index gap =
            std::max({a.low[axis] - b.high[axis] + 1, b.low[axis] - a.high[axis] + 1, 0});
        sum += gap * gap;
    }
    return sum;
}

}  // namespace

NearestFiller::NearestFiller(const ArrangedArray& array, const Box& box, Index record)
    : array_(array), record_(record) {
    Coord side = box.size();
    while (Box{{}, side}.count() > std::max((1 << 19) / array.components(), 1)) {
        const int longest = side.z >= std::max(side.x, side.y) ? 2 : side.y >= side.x ? 1 : 0;
        side[longest] = ceil_div(side[longest], 2);
    }
    const Coord size = box.size();
    for_each_cell(
        {{}, {ceil_div(size.x, side.x), ceil_div(size.y, side.y), ceil_div(size.z, side.z)}},
        [&](Coord p) {
            const Coord low = box.low + Coord{p.x * side.x, p.y * side.y, p.z * side.z};
            blocks_.push_back(intersect({low, low + side}, box));
        });
    is_void_.resize(blocks_.size());
}

InputValues NearestFiller::read(const Box& part) {
    InputCells cells = array_.read(part, record_, true);
    for (int component = 0; component < array_.components() && !cells.is_missing.empty();
         ++component)
        std::visit([&](auto& values) { fill(part, component, cells.is_missing, values); },
                   cells.values);
    return std::move(cells.values);
}

template <class T>
void NearestFiller::fill(const Box& part, int component,
                         const std::vector<std::uint8_t>& is_missing, std::vector<T>& values) {
    const int components = array_.components();
    const auto place = [&](Coord cell) { return index_in(part, cell) * components + component; };
    Box gaps;
    for_each_cell(part, [&](Coord cell) {
        if (is_missing[place(cell)] != 0) gaps = bounding(gaps, cell_box(cell));
    });
    if (gaps.empty()) return;

    std::vector<std::size_t> order(blocks_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return squared_gap(gaps, blocks_[i]); });
    std::vector<Nearest> best(gaps.count());
    Box wanted = array_.box();  // Where a nearer cell may yet be.
    Index worst = no_distance;
    for (const std::size_t i : order) {
        const Box from = intersect(blocks_[i], wanted);
        if (from.empty() || is_void_[i] || squared_gap(gaps, from) > worst) continue;
        const InputCells cells = array_.read(from, record_, true);
        if (std::ranges::count(cells.is_missing, 1) == from.count() * components) {
            is_void_[i] = from == blocks_[i];
            continue;
        }
        const std::vector<Nearest> found = nearest_among(cells, component, components, from, gaps);
        if (found[0].squared == no_distance) continue;
        worst = 0;
        wanted = {};
        for_each_cell(gaps, [&](Coord cell) {
            if (is_missing[place(cell)] == 0) return;
            const auto [squared, source] = found[index_in(gaps, cell)];
            Nearest& held = best[index_in(gaps, cell)];
            if (squared <= held.squared) {
                const Nearest offered{squared, index_in(array_.box(), position_in(from, source))};
                if (offered < held)
                    values[place(cell)] =
                        std::get<std::vector<T>>(cells.values)[source * components + component];
                held = std::min(held, offered);
            }
            worst = std::max(worst, held.squared);
            const auto reach = static_cast<int>(std::min(std::sqrt(held.squared) + 1, 1e8));
            wanted = bounding(wanted, reach < 1e8 ? grow(cell_box(cell), Coord{reach, reach, reach})
                                                  : array_.box());
        });
    }
    if (worst == no_distance) array_.stored().refuse("has no value in any cell");
}

}  // namespace halogen::detail
