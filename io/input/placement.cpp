#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/input/cf/units.hpp>
#include <halogen/io/input/placement.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {
namespace {

/// The number with the fewest digits that rounding allows, so a float's 0.1 gives 0.1.
double simplest(Rounded number) {
    if (std::abs(number.value) <= number.error) return 0;
    for (int digits = 1; digits < std::numeric_limits<double>::max_digits10; ++digits)
        if (const auto value = number_in(fmt::format("{:.{}g}", number.value, digits));
            value && std::abs(*value - number.value) <= number.error)
            return *value;
    return number.value;
}

/// Converts the axes to `unit`, where they can be. An empty `unit` becomes the first that is met.
void convert_to(std::string& unit, FilePlacement& file) {
    for (std::optional<AxisPlacement>& axis : file.axes) {
        if (!axis || axis->unit.empty()) continue;
        if (boost::istarts_with(axis->unit, "degree")) axis->unit = "degrees";
        if (boost::istarts_with(unit, "degree")) unit = "degrees";
        if (unit.empty()) unit = axis->unit;
        if ((axis->unit == "degrees") != (unit == "degrees")) continue;
        const auto ratio = unit_ratio(axis->unit, unit);
        if (!ratio) continue;
        const auto convert = [&](Rounded& number) {
            number = {number.value * *ratio, number.error * *ratio};
        };
        convert(axis->spacing);
        if (axis->origin) convert(*axis->origin);
        for (double& edge : axis->edges) edge *= *ratio;
        axis->unit = unit;
    }
}

bool only_counts_cells(const FilePlacement& file) {
    return std::ranges::all_of(file.axes, [](auto& axis) { return !axis || axis->counts_cells; });
}

/// Edges that are made from centres are known only to a part of a cell.
bool edges_coincide(const AxisPlacement& a, const AxisPlacement& b, int cells, double shift) {
    constexpr double slack_in_cells = 0.1;
    if (!a.origin || !b.origin) return false;
    const auto edge = [](const AxisPlacement& axis, int i) {
        return axis.edges.empty() ? axis.origin->value + i * axis.spacing.value : axis.edges[i];
    };
    for (int i = 0; i < cells; ++i) {
        const double apart = (edge(a, i) + edge(a, i + 1) - edge(b, i) - edge(b, i + 1)) / 2;
        const double width = std::max(edge(a, i + 1) - edge(a, i), edge(b, i + 1) - edge(b, i));
        if (std::abs(apart) > (slack_in_cells + shift) * width) return false;
    }
    return true;
}

/// Of cells with those rising centres.
std::vector<double> edges_around(const std::vector<double>& centres) {
    const std::size_t count = centres.size();
    std::vector<double> midway{1.5 * centres[0] - 0.5 * centres[1]};
    for (std::size_t i = 1; i < count; ++i) midway.push_back((centres[i - 1] + centres[i]) / 2);
    midway.push_back(1.5 * centres.back() - 0.5 * centres[count - 2]);

    // Edges that have each centre in their middle follow from the first. A wrong first one makes
    // the widths zigzag, so it is chosen to leave most of their second differences least.
    std::vector<double> edges{midway[0]};
    for (const double centre : centres) edges.push_back(2 * centre - edges.back());
    const auto sign = [](std::size_t i) { return i % 2 == 0 ? 1.0 : -1.0; };
    std::vector<double> errors;
    for (std::size_t i = 0; i + 3 <= count; ++i)
        errors.push_back(sign(i) * (edges[i] - 3 * edges[i + 1] + 3 * edges[i + 2] - edges[i + 3]) /
                         8);
    std::ranges::sort(errors);
    const double zigzag = (errors[errors.size() / 2] + errors[(errors.size() - 1) / 2]) / 2;
    for (std::size_t i = 0; i <= count; ++i) edges[i] -= sign(i) * zigzag;

    // Centres that were not made from edges make them zigzag even so.
    const auto roughness = [&](const std::vector<double>& all) {
        double sum = 0;
        for (std::size_t i = 1; i < count; ++i)
            sum += std::abs(all[i + 1] - 2 * all[i] + all[i - 1]);
        return sum;
    };
    const bool rises = std::ranges::adjacent_find(edges, std::greater_equal{}) == edges.end();
    return rises && roughness(edges) <= 2 * roughness(midway) ? edges : midway;
}

/// Of cells whose values lie at those rising places, so far from their centres, and of `pad` more
/// like the last on each side.
std::vector<double> edges_for(const std::vector<double>& places, double stagger, int pad) {
    const std::size_t count = places.size();
    std::vector<double> edges = std::abs(stagger) == 0.5 ? places : edges_around(places);
    if (stagger == -0.5) edges.push_back(2 * places.back() - places[count - 2]);
    if (stagger == 0.5) edges.insert(edges.begin(), 2 * places[0] - places[1]);
    const double first = edges[0], low = edges[1] - first, high = edges[count] - edges[count - 1];
    edges.insert(edges.begin(), pad, 0);
    for (int i = 0; i < pad; ++i) {
        edges[i] = first - (pad - i) * low;
        edges.push_back(edges.back() + high);
    }
    return edges;
}

/// Whether two rows of so many cells are equally long, and start within `shift` cells.
bool coincide(const AxisPlacement& a, const AxisPlacement& b, int cells, double shift) {
    if (!a.edges.empty() || !b.edges.empty()) return edges_coincide(a, b, cells, shift);
    const double slack = InputAxis::slack_in_cells * a.spacing.value;
    if (std::abs(a.spacing.value - b.spacing.value) >
        slack / cells + a.spacing.error + b.spacing.error)
        return false;
    if (!a.origin || !b.origin) return true;
    double apart = a.origin->value - b.origin->value;
    if (a.unit == "degrees") apart = std::remainder(apart, 360);
    return std::abs(apart) <= slack + shift * a.spacing.value + a.origin->error + b.origin->error;
}

std::string placement_text(const AxisPlacement& axis) {
    if (!axis.edges.empty())
        return fmt::format("uneven cells from {:.6g} to {:.6g}{}{}", axis.edges.front(),
                           axis.edges.back(), axis.unit.empty() ? "" : " in ", axis.unit);
    return fmt::format("the spacing {}{}{}{}", simplest(axis.spacing),
                       axis.origin ? fmt::format(" and the origin {}", simplest(*axis.origin)) : "",
                       axis.unit.empty() ? "" : " in ", axis.unit);
}

/// Files of different sizes are left to the check of their shapes.
void require_same_grid(const FilePlacement& a, const FilePlacement& b) {
    for (int i = 0; i < 3 && a.size == b.size; ++i) {
        const auto &first = a.axes[i], &second = b.axes[i];
        if (!first || !second) continue;
        const double shift = first->is_staggered || second->is_staggered ? 0.5 : 0;
        if (!coincide(*first, *second, a.size[i], shift))
            throw InputError(fmt::format(
                "{} and {} lie on different grids: along {}, the first has {}, and the second {}. "
                "Put them on one grid; or else {}",
                a.label, b.label, "xyz"[i], placement_text(*first), placement_text(*second),
                way_to_ignore_coordinates));
    }
}

/// Cells that are square up to rounding become exactly square, as models test for that.
void share_spacings(FilePlacement& grid) {
    for (std::optional<AxisPlacement>& axis : grid.axes)
        for (const std::optional<AxisPlacement>& other : grid.axes)
            if (axis && other && other->edges.empty() &&
                other->spacing.error <= axis->spacing.error &&
                std::abs(axis->spacing.value - other->spacing.value) <=
                    axis->spacing.error + other->spacing.error)
                axis->spacing = other->spacing;
}

}  // namespace

std::optional<AxisPlacement> placement_along(const StoredArray& array, InputAxis axis, int low,
                                             int high, int pad, double stagger) {
    std::vector<double>& all = axis.coordinates;
    if (axis.is_uneven() && std::ssize(all) == axis.length) {  // The box may still be even.
        if (std::exchange(axis.descends, false)) std::ranges::reverse(all);
        all = std::vector(all.begin() + low, all.begin() + high);
        axis.length = high - std::exchange(low, 0);
    }
    if (axis.is_uneven()) {
        if (std::ssize(all) != axis.length || axis.length + Index{2} * pad > max_stretched_axis ||
            std::ranges::adjacent_find(all, std::greater_equal{}) != all.end())
            array.refuse(fmt::format(
                "has unevenly spaced coordinates '{}', which must all rise or all fall, and be at "
                "most {}: interpolate it to even ones; or else {}",
                axis.name, max_stretched_axis, way_to_ignore_coordinates));
        AxisPlacement uneven{axis.name, axis.units, {*axis.spacing()}, std::nullopt};
        uneven.edges = edges_for(all, stagger, pad);
        uneven.origin = Rounded{uneven.edges.front()};
        return uneven;
    }
    const std::optional<double> step = axis.spacing();
    if (!step) return std::nullopt;

    const double error = axis.rounding_error();
    const Rounded spacing{*step, 2 * error / static_cast<double>(all.size() - 1)};
    const double cells = low - pad;
    // The lowest cell of a descending axis may lie far beyond the coordinates that are held.
    const auto beyond = static_cast<double>(axis.descends ? axis.length - std::ssize(all) : 0);
    const Rounded origin{axis.origin() + cells * *step - stagger * *step,
                         error + (beyond + std::abs(cells - 0.5)) * spacing.error};
    const double lowest = std::min(all.front(), all.back());
    return AxisPlacement{axis.name, axis.units, spacing, origin,
                         axis.units.empty() && *step == 1 && (lowest == 0 || lowest == 1)};
}

InputGrid common_grid(std::vector<FilePlacement> files, const std::string& unit, bool needs_spacing,
                      const Geometry& defaults) {
    std::string common_unit = unit;
    FilePlacement grid;
    for (std::size_t k = 0; k < files.size(); ++k) {
        FilePlacement& file = files[k];
        convert_to(common_unit, file);
        for (std::size_t before = 0; before < k; ++before) require_same_grid(files[before], file);
        for (int i = 0; i < 3 && !only_counts_cells(file); ++i) {
            const auto& axis = file.axes[i];
            if (!axis) continue;
            if (unit.empty() || axis->unit.empty() || axis->unit == common_unit) {
                auto& best = grid.axes[i];
                if (!best || (axis->origin && (!best->origin || best->is_staggered))) best = axis;
            } else if (needs_spacing || !axis->edges.empty()) {
                throw InputError(fmt::format(
                    "{} has coordinates '{}' in {}, but this program's lengths are in {}: project "
                    "the file, or give the size of its cells with {}",
                    file.label, axis->name, axis->unit, unit,
                    axis->edges.empty() ? "--spacing" : "--edges and --ignore-coordinates"));
            }
        }
    }
    share_spacings(grid);

    InputGrid found;
    if (!files.empty()) found.size = files.front().size;
    const auto take = [](std::optional<Point>& point, Point usual, int i, Rounded number) {
        if (!point) point = usual;
        if (std::abs(usual[i] - number.value) > number.error) (*point)[i] = simplest(number);
    };
    for (int i = 0; i < 3; ++i) {
        const auto& axis = grid.axes[i];
        if (axis && !axis->edges.empty()) {
            found.edges[i] = axis->edges;
            continue;
        }
        if (axis) take(found.spacing, defaults.spacing, i, axis->spacing);
        if (axis && axis->origin) take(found.origin, defaults.origin, i, *axis->origin);
    }
    return found;
}

void note_coordinates(const FilePlacement& file, const std::string& unit, Notes& notes) {
    for (int i = 0; i < 3 && !only_counts_cells(file); ++i) {
        const auto& axis = file.axes[i];
        if (!axis || !axis->origin) continue;
        if (!axis->name.empty() && axis->name != std::string(1, "xyz"[i]))
            notes.try_emplace(axis_note(i, "long_name"), axis->name);
        const bool is_as_in_file = unit.empty() || boost::istarts_with(axis->unit, "degree");
        if (!axis->unit.empty())
            notes.try_emplace(axis_note(i, "units"), is_as_in_file ? axis->unit : unit);
    }
}

std::string misplacement(FilePlacement file, const Geometry& grid, const std::string& unit) {
    std::string common_unit = unit;
    convert_to(common_unit, file);
    for (int i = 0; i < grid.dims && !only_counts_cells(file); ++i) {
        const auto& axis = file.axes[i];
        AxisPlacement own{"", unit, {grid.spacing[i]}, Rounded{grid.origin[i]}};
        own.edges = edges_of(grid)[i];
        const bool is_foreign =
            axis && !unit.empty() && !axis->unit.empty() && axis->unit != common_unit;
        // A program may have its values on the cells' corners or faces, half a cell away.
        if (axis && (is_foreign || !coincide(*axis, own, grid.size[i], 0.5)))
            return fmt::format("{} has {} along {}, but the grid has {}", file.label,
                               placement_text(*axis), "xyz"[i], placement_text(own));
    }
    return "";
}

}  // namespace halogen::detail
