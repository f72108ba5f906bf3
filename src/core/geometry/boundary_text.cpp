// Boundaries as users write them.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>
#include <tuple>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/error.hpp>
#include <halogen/core/geometry/boundary.hpp>

namespace halogen::detail {
namespace {

constexpr std::array<std::string_view, 7> kind_names{"fixed",      "periodic", "mirror",  "model",
                                                     "antimirror", "value",    "gradient"};
constexpr std::string_view axis_names = "xyz";

bool takes_number(Boundary rule) { return rule.kind == BoundaryKind::fixed || rule.is_on_face(); }

Boundary parse_rule(std::string_view text) {
    const auto colon = text.find(':');
    const auto* name = std::ranges::find(kind_names, text.substr(0, colon));
    Boundary rule{static_cast<BoundaryKind>(name - kind_names.begin())};
    if (name == kind_names.end() || (colon != std::string_view::npos && !takes_number(rule)))
        throw InputError(
            fmt::format("'{}' is not a boundary: use periodic, mirror, antimirror, fixed:VALUE, "
                        "value:VALUE, gradient:VALUE or model",
                        text));
    if (colon == std::string_view::npos) return rule;
    std::string_view number = text.substr(colon + 1);
    if (number.starts_with('+')) number.remove_prefix(1);
    const auto [end, error] = std::from_chars(number.begin(), number.end(), rule.value);
    if (error != std::errc{} || end != number.end() || !std::isfinite(rule.value))
        throw InputError(fmt::format("the boundary '{}' needs a finite number after ':'", text));
    return rule;
}

std::vector<int> parse_faces(std::string_view item, std::string_view text, int dims) {
    const auto axis = text.empty() ? std::string_view::npos : axis_names.find(text[0]);
    const std::string_view side = text.empty() ? text : text.substr(1);
    if (axis >= static_cast<std::size_t>(dims) || (!side.empty() && side != "-" && side != "+"))
        throw InputError(
            fmt::format("in the boundary '{}', '{}' is no axis or face of a {}-D grid: write x or "
                        "x-, or u.x- for the field u alone",
                        item, text, dims));
    const int low = 2 * static_cast<int>(axis);
    return side.empty() ? std::vector{low, low + 1} : std::vector{side == "-" ? low : low + 1};
}

/// Of "u" or "u[1]".
BoundaryEntry parse_field(std::string_view item, std::string_view text) {
    const auto bracket = std::min(text.find('['), text.size());
    BoundaryEntry entry{std::string(text.substr(0, bracket)), -1, 0, {}};
    const std::string_view index = text.substr(bracket);
    if (!index.empty()) std::from_chars(index.begin() + 1, index.end(), entry.component);
    if (bracket == 0 ||
        (!index.empty() && (entry.component < 0 || index != fmt::format("[{}]", entry.component))))
        throw InputError(fmt::format(
            "in the boundary '{}', '{}' is no field or component, such as u or u[1]", item, text));
    return entry;
}

void put_entry(const BoundaryEntry& entry, std::vector<BoundaryEntry>& entries) {
    const auto key = [](const BoundaryEntry& one) {
        return std::tie(one.field, one.component, one.face);
    };
    std::erase_if(entries, [&](const BoundaryEntry& other) { return key(other) == key(entry); });
    entries.insert(std::ranges::lower_bound(entries, key(entry), {}, key), entry);
}

void apply_item(std::string_view item, int dims, Boundaries& boundaries) {
    const auto equals = item.find('=');
    const std::string_view place = equals == std::string_view::npos ? "" : item.substr(0, equals);
    const auto dot = place.rfind('.');
    std::vector<int> faces{0, 1, 2, 3, 4, 5};
    faces.resize(2 * static_cast<std::size_t>(dims));
    if (equals != std::string_view::npos) faces = parse_faces(item, place.substr(dot + 1), dims);
    const Boundary rule = parse_rule(item.substr(equals + 1));
    for (const int face : faces) {
        if (dot != std::string_view::npos) {
            BoundaryEntry entry = parse_field(item, place.substr(0, dot));
            put_entry({std::move(entry.field), entry.component, face, rule}, boundaries.entries);
            continue;
        }
        boundaries[face / 2][face % 2] = rule;
        if (rule.kind == BoundaryKind::periodic)
            std::erase_if(boundaries.entries,
                          [&](const BoundaryEntry& entry) { return entry.face == face; });
    }
}

std::string rule_text(const Boundary& rule) {
    const std::string name(kind_name(rule.kind));
    return takes_number(rule) ? fmt::format("{}:{}", name, rule.value) : name;
}

void add_entries(const std::vector<BoundaryEntry>& entries, std::vector<std::string>& items) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const auto& [field, component, face, rule] = entries[i];
        const bool has_both = face % 2 == 0 && i + 1 < entries.size() &&
                              entries[i + 1] == BoundaryEntry{field, component, face + 1, rule};
        const char* side = face % 2 == 0 ? "-" : "+";
        items.push_back(fmt::format("{}{}.{}{}={}", field,
                                    component < 0 ? "" : fmt::format("[{}]", component),
                                    axis_names[face / 2], has_both ? "" : side, rule_text(rule)));
        if (has_both) ++i;
    }
}

}  // namespace

std::string_view kind_name(BoundaryKind kind) { return kind_names[static_cast<int>(kind)]; }

std::vector<std::string> boundary_items(std::string_view text) {
    std::string plain(text);
    std::erase_if(plain, [](unsigned char c) { return std::isspace(c) != 0; });
    std::vector<std::string> items;
    for (const auto part : std::views::split(plain, ',')) {
        if (part.empty()) continue;
        std::string& item = items.emplace_back(part.begin(), part.end());
        const auto equals = item.find('=');
        const auto dot = equals == std::string::npos ? equals : item.rfind('.', equals);
        for (std::size_t i = dot + 1; i < item.size(); ++i)
            item[i] = static_cast<char>(std::tolower(static_cast<unsigned char>(item[i])));
    }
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
    for (const auto& [field, component, face, rule] : base.entries)
        if (rule.kind == BoundaryKind::periodic || periodic_axes(base)[face / 2])
            throw InputError(
                fmt::format("the boundary '{}' gives {} its own rule along {}, but an axis is "
                            "periodic for all fields or for none",
                            text, field, axis_names[face / 2]));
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
    if (uniform) items = {first};
    add_entries(boundaries.entries, items);
    return fmt::format("{}", fmt::join(items, ","));
}

}  // namespace halogen::detail
