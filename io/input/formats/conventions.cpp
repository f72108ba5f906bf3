#include <algorithm>
#include <array>
#include <cmath>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/input/cf/units.hpp>
#include <halogen/io/input/formats/conventions.hpp>

namespace halogen::detail {
namespace {

constexpr std::array<std::string_view, 4> words_by_role{
    " x xc xh xq xt xu xv xi lon long longitude rlon easting east ",
    " y yc yh yq yt yu yv eta lat latitude rlat northing north ",
    " z zc zl zt zw depth deptht depthu depthv depthw height altitude lev level plev pressure top ",
    " time times "};

/// A name tells an axis if its words tell just one, as in "xdim", "nlat", "lon_u" or "west_east".
char role_of_name(const std::string& name) {
    if (boost::iequals(name, "t")) return 't';
    std::vector<std::string> words;
    boost::split(words, boost::to_lower_copy(name), !boost::is_from_range('a', 'z'));
    char found = 0;
    for (std::string& word : words) {
        boost::erase_first(word, "dim");
        for (int i = 0; i < 4; ++i) {
            const auto has = [&](const std::string& one) {
                return words_by_role[i].find(" " + one + " ") != std::string_view::npos;
            };
            if (!has(word) && !(word.starts_with('n') && has(word.substr(1)))) continue;
            if (found != 0 && found != "xyzt"[i]) return 0;
            found = "xyzt"[i];
        }
    }
    return found;
}

/// The conventions tell longitude from latitude by the spelling, as UDUNITS-2 has one degree.
char role_of_units(const std::string& units) {
    const std::string lower = boost::to_lower_copy(units);
    if (lower.find(" since ") != std::string::npos) return 't';
    if (!lower.starts_with("degree")) return 0;
    const std::string way = boost::trim_left_copy_if(lower.substr(6), boost::is_any_of("s_ "));
    return way == "e" || way == "east" ? 'x' : way == "n" || way == "north" ? 'y' : '\0';
}

/// The largest distance of a coordinate from its even place.
double scatter_of(const InputAxis& axis) {
    const double step = axis.spacing().value_or(0) * (axis.descends ? -1 : 1);
    double most = 0;
    for (std::size_t i = 0; step != 0 && i < axis.coordinates.size(); ++i)
        most = std::max(most, std::abs(axis.coordinates[i] - axis.coordinates[0] -
                                       static_cast<double>(i) * step));
    return most;
}

double largest_of(const std::vector<double>& ordered) {
    return ordered.empty() ? 0 : std::max(std::abs(ordered.front()), std::abs(ordered.back()));
}

/// By the netCDF user guide, a range that only the unsigned type can hold says that it is meant.
bool is_meant_unsigned(const Attributes& attributes, ScalarType type) {
    if (const std::string told = attributes.text("_Unsigned"); !told.empty())
        return boost::iequals(told, "true");
    const char* name = attributes.numbers("valid_range").empty() ? "valid_max" : "valid_range";
    const std::vector<double> range = attributes.numbers(name);
    if (range.empty() || attributes.is_floating(name)) return false;
    const double half = std::ldexp(1, 8 * size_of(type) - 1);
    if (range.size() == 2 && range[0] >= 0 && range[1] < 0) return true;
    const std::vector<double> least = range.size() == 2 ? range : attributes.numbers("valid_min");
    return !least.empty() && least[0] >= 0 && range.back() >= half && range.back() < 2 * half;
}

/// What netCDF leaves in cells that were never written. It counts no byte as missing.
std::optional<double> default_fill(std::optional<ScalarType> type) {
    if (type == ScalarType::f32 || type == ScalarType::f64) return 0x1.ep122;
    if (type == ScalarType::i16) return -32767;
    if (type == ScalarType::i32) return -2147483647;
    if (type == ScalarType::i64) return -9223372036854775806.0;
    if (type == ScalarType::u16) return 65535;
    if (type == ScalarType::u32) return 4294967295;
    if (type == ScalarType::u64) return 18446744073709551614.0;
    return std::nullopt;
}

}  // namespace

bool names_cell_bounds(std::string_view variable) {
    return variable.ends_with("_bnds") || variable.ends_with("_bounds");
}

std::vector<std::string> auxiliary_coordinates(const Attributes& attributes) {
    std::vector<std::string> names;
    boost::split(names, attributes.text("coordinates"), boost::is_any_of(" ,"));
    std::erase(names, "");
    return names;
}

char role_of(const std::string& name, const Attributes& attributes) {
    for (const char told :
         {role_of_name(attributes.text("axis")), role_of_name(attributes.text("standard_name")),
          role_of_units(attributes.text("units")), role_of_name(name),
          attributes.text("positive").empty() ? '\0' : 'z'})
        if (told != 0) return told;
    return 0;
}

void InputAxis::interpret() { role = role_of_name(name); }

void InputAxis::interpret(const Attributes& attributes, ScalarType type) {
    units = boost::trim_copy(attributes.text("units"));
    if (units == "1") units.clear();
    calendar = boost::trim_copy(attributes.text("calendar"));
    role = role_of(name, attributes);
    if (role == 0 && !units.empty() && unit_ratio(units, "Pa")) role = 'z';

    const Encoding packing(attributes, type, false);
    for (double& value : coordinates) {
        if (packing.unsigned_bits > 0 && value < 0) value += std::ldexp(1, packing.unsigned_bits);
        value = value * packing.scale + packing.offset;
    }
    // A scale and an offset are mostly stored as floats.
    are_floats = type == ScalarType::f32 || packing.is_packed();

    const bool is_longitude = role_of_units(units) == 'x' || boost::istarts_with(name, "lon");
    if (units.empty() && (is_longitude || boost::istarts_with(name, "lat")) &&
        role_of_name(name) != 0)
        units = "degrees";
    const bool is_torn = !std::ranges::is_sorted(coordinates) &&
                         !std::ranges::is_sorted(coordinates, std::greater{});
    // A region may lie across the meridian at which longitudes start again.
    for (std::size_t i = 1; i < coordinates.size() && is_longitude && is_torn; ++i)
        if (const double jump = coordinates[i] - coordinates[i - 1];
            std::abs(jump) > 270 && std::abs(jump) < 450 && std::abs(coordinates[i]) <= 360)
            coordinates[i] -= std::copysign(360, jump);
    descends = coordinates.size() > 1 && coordinates.back() < coordinates.front();
}

void InputAxis::space_evenly(double first, double step) {
    if (!std::isfinite(first + step) || step == 0) return;
    coordinates = {first, first + step};
    descends = step < 0;
}

bool InputAxis::is_in_order() const {
    if (!std::ranges::all_of(coordinates, [](double value) { return std::isfinite(value); }))
        return false;
    return descends ? std::ranges::is_sorted(coordinates, std::greater{})
                    : std::ranges::is_sorted(coordinates);
}

std::optional<double> InputAxis::spacing() const {
    if (coordinates.size() < 2 || coordinates.front() == coordinates.back()) return std::nullopt;
    return std::abs(coordinates.back() - coordinates.front()) /
           static_cast<double>(coordinates.size() - 1);
}

double InputAxis::origin() const {
    const double cells = descends ? static_cast<double>(length) - 0.5 : 0.5;
    return coordinates.front() - cells * spacing().value_or(0);
}

bool InputAxis::is_uneven() const {
    return scatter_of(*this) > slack_in_cells * spacing().value_or(0) +
                                   (are_floats ? 0x1p-22 : 0) * largest_of(coordinates);
}

double InputAxis::rounding_error() const {
    // Floats have been rounded once. Doubles have been through a few operations.
    return std::max(scatter_of(*this), (are_floats ? 0x1p-24 : 0x1p-51) * largest_of(coordinates));
}

Encoding::Encoding(const Attributes& attributes, std::optional<ScalarType> type, bool is_netcdf) {
    const auto exactly = [&](std::size_t count, const char* name) {
        std::vector<double> values = attributes.numbers(name);
        if (!values.empty() && values.size() != count)
            throw Error(fmt::format("the attribute '{}' has {} values, not {}", name, values.size(),
                                    count));
        return values;
    };
    for (const double value : exactly(1, "scale_factor")) scale = value;
    for (const double value : exactly(1, "add_offset")) offset = value;
    if (type && type <= ScalarType::i64 && is_meant_unsigned(attributes, *type))
        unsigned_bits = 8 * size_of(*type);

    const auto mark = [&](double value, const char* attribute) {
        if (unsigned_bits > 0 && value < 0) value += std::ldexp(1, unsigned_bits);
        // A mark for floats is often written as a double.
        return Mark{type == ScalarType::f32 ? static_cast<float>(value) : value, attribute};
    };
    for (const char* name : {"_FillValue", "missing_value"})
        for (const double value : attributes.numbers(name)) missing.push_back(mark(value, name));
    // The signed type's fill is an ordinary unsigned value.
    if (const auto fill = default_fill(type);
        fill && attributes.numbers("_FillValue").empty() && is_netcdf && unsigned_bits == 0)
        missing.push_back({*fill, "default _FillValue"});
    if (const auto range = exactly(2, "valid_range"); !range.empty()) {
        least = mark(range[0], "valid_range");
        greatest = mark(range[1], "valid_range");
    }
    for (const double value : exactly(1, "valid_min")) least = mark(value, "valid_min");
    for (const double value : exactly(1, "valid_max")) greatest = mark(value, "valid_max");

    // Against the conventions, a range for packed integers is often given in the values' units.
    const auto packs = [&](const std::optional<Mark>& bound) {
        return !bound || attributes.is_floating(bound->attribute);
    };
    if (!is_packed() || !type || is_floating(*type) || !packs(least) || !packs(greatest)) return;
    for (std::optional<Mark>* bound : {&least, &greatest})
        if (*bound) (*bound)->value = std::round(((*bound)->value - offset) / scale);
    if (scale < 0) std::swap(least, greatest);
}

const char* Encoding::why_missing(double stored) const {
    for (const auto& [value, attribute] : missing)
        if (stored == value || (std::isnan(stored) && std::isnan(value))) return attribute;
    if (least && stored < least->value) return least->attribute;
    if (greatest && stored > greatest->value) return greatest->attribute;
    return nullptr;
}

}  // namespace halogen::detail
