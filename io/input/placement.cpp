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
        axis->unit = unit;
    }
}

bool only_counts_cells(const FilePlacement& file) {
    return std::ranges::all_of(file.axes, [](auto& axis) { return !axis || axis->counts_cells; });
}

/// Whether two rows of so many cells are equally long, and start within `shift` cells.
bool coincide(const AxisPlacement& a, const AxisPlacement& b, int cells, double shift) {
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
            if (axis && other && other->spacing.error <= axis->spacing.error &&
                std::abs(axis->spacing.value - other->spacing.value) <=
                    axis->spacing.error + other->spacing.error)
                axis->spacing = other->spacing;
}

}  // namespace

std::optional<AxisPlacement> placement_along(const StoredArray& array, InputAxis axis, int low,
                                             int high, int pad) {
    std::vector<double>& all = axis.coordinates;
    if (axis.is_uneven() && std::ssize(all) == axis.length) {  // The box may still be even.
        if (std::exchange(axis.descends, false)) std::ranges::reverse(all);
        all = std::vector(all.begin() + low, all.begin() + high);
        axis.length = high - std::exchange(low, 0);
    }
    if (axis.is_uneven())
        array.refuse(fmt::format(
            "has unevenly spaced coordinates '{}': interpolate it to even ones; or else {}",
            axis.name, way_to_ignore_coordinates));
    const std::optional<double> step = axis.spacing();
    if (!step) return std::nullopt;

    const double error = axis.rounding_error();
    const Rounded spacing{*step, 2 * error / static_cast<double>(all.size() - 1)};
    const double cells = low - pad;
    // The lowest cell of a descending axis may lie far beyond the coordinates that are held.
    const auto beyond = static_cast<double>(axis.descends ? axis.length - std::ssize(all) : 0);
    const Rounded origin{axis.origin() + cells * *step,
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
            } else if (needs_spacing) {
                throw InputError(fmt::format(
                    "{} has coordinates '{}' in {}, but this program's lengths are in {}: project "
                    "the file, or give the size of its cells with --spacing",
                    file.label, axis->name, axis->unit, unit));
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
        if (axis) take(found.spacing, defaults.spacing, i, axis->spacing);
        if (axis && axis->origin) take(found.origin, defaults.origin, i, *axis->origin);
    }
    return found;
}

std::string misplacement(FilePlacement file, const Geometry& grid, const std::string& unit) {
    std::string common_unit = unit;
    convert_to(common_unit, file);
    for (int i = 0; i < grid.dims && !only_counts_cells(file); ++i) {
        const auto& axis = file.axes[i];
        const AxisPlacement own{"", unit, {grid.spacing[i]}, Rounded{grid.origin[i]}};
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
