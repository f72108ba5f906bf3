#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/error.hpp>
#include <halogen/core/geometry/boundary.hpp>

namespace halogen::detail {
namespace {

constexpr std::array<std::string_view, 5> kind_names{"fixed", "periodic", "mirror", "model",
                                                     "antimirror"};
constexpr std::string_view axis_names = "xyz";

Boundary parse_rule(std::string_view text) {
    if (const auto* name = std::ranges::find(kind_names, text); name != kind_names.end())
        return {static_cast<BoundaryKind>(name - kind_names.begin())};
    if (!text.starts_with("fixed:"))
        throw InputError(fmt::format(
            "'{}' is not a boundary: use periodic, mirror, antimirror, fixed, fixed:VALUE or model",
            text));
    std::string_view number = text.substr(text.find(':') + 1);
    if (number.starts_with('+')) number.remove_prefix(1);
    Boundary rule;
    const auto [end, error] = std::from_chars(number.begin(), number.end(), rule.value);
    if (error != std::errc{} || end != number.end() || !std::isfinite(rule.value))
        throw InputError(fmt::format("the boundary '{}' needs a finite number after ':'", text));
    return rule;
}

void apply_item(std::string_view item, int dims, Boundaries& boundaries) {
    const auto equals = item.find('=');
    if (equals == std::string_view::npos) {
        const Boundary rule = parse_rule(item);
        std::fill_n(boundaries.begin(), dims, std::array{rule, rule});
        return;
    }
    const std::string_view face = item.substr(0, equals);
    const auto axis = face.empty() ? std::string_view::npos : axis_names.find(face[0]);
    const std::string_view side = face.empty() ? face : face.substr(1);
    if (axis >= static_cast<std::size_t>(dims) || (!side.empty() && side != "-" && side != "+"))
        throw InputError(fmt::format("in the boundary '{}', '{}' is no axis or face of a {}-D grid",
                                     item, face, dims));
    const Boundary rule = parse_rule(item.substr(equals + 1));
    if (side != "+") boundaries[axis][0] = rule;
    if (side != "-") boundaries[axis][1] = rule;
}

std::string rule_text(const Boundary& rule) {
    if (rule.kind == BoundaryKind::fixed) return fmt::format("fixed:{}", rule.value);
    return std::string(kind_names[static_cast<int>(rule.kind)]);
}

}  // namespace

Periodic periodic_axes(const Boundaries& boundaries) {
    Periodic periodic{};
    for (int axis = 0; axis < 3; ++axis)
        periodic[axis] = boundaries[axis][0].kind == BoundaryKind::periodic;
    return periodic;
}

Box inside_of(Box whole, Periodic periodic) {
    for (int axis = 0; axis < 3; ++axis)
        if (periodic[axis]) whole = with_range(whole, axis, -endless, endless);
    return whole;
}

std::pair<Box, Box> split_off(const Box& box, Coord size, int axis, int side, int width) {
    const int cut = std::clamp(side == 0 ? width : size[axis] - width, box.low[axis],
                               std::max(box.low[axis], box.high[axis]));
    const Box low = with_range(box, axis, box.low[axis], cut);
    const Box high = with_range(box, axis, cut, box.high[axis]);
    return side == 0 ? std::pair{low, high} : std::pair{high, low};
}

std::vector<std::string> boundary_items(std::string_view text) {
    std::string plain;
    for (const unsigned char c : text)
        if (std::isspace(c) == 0) plain += static_cast<char>(std::tolower(c));
    std::vector<std::string> items;
    for (const auto item : std::views::split(plain, ','))
        if (!item.empty()) items.emplace_back(item.begin(), item.end());
    return items;
}

Boundaries parse_boundaries(std::string_view text, int dims, Boundaries base) {
    for (const std::string& item : boundary_items(text)) apply_item(item, dims, base);
    for (int axis = 0; axis < dims; ++axis) {
        const auto& [low, high] = base[axis];
        if ((low.kind == BoundaryKind::periodic) != (high.kind == BoundaryKind::periodic))
            throw InputError(
                fmt::format("the boundary '{}' leaves only one face of {} periodic: set both faces",
                            text, axis_names[axis]));
    }
    return base;
}

std::string boundaries_text(const Boundaries& boundaries, int dims) {
    std::vector<std::string> items;
    const std::string first = rule_text(boundaries[0][0]);
    bool uniform = true;
    for (int axis = 0; axis < dims; ++axis) {
        const std::string low = rule_text(boundaries[axis][0]);
        const std::string high = rule_text(boundaries[axis][1]);
        uniform = uniform && low == first && high == first;
        items.push_back(low == high
                            ? fmt::format("{}={}", axis_names[axis], low)
                            : fmt::format("{0}-={1},{0}+={2}", axis_names[axis], low, high));
    }
    return uniform ? first : fmt::format("{}", fmt::join(items, ","));
}

}  // namespace halogen::detail
