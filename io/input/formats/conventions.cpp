#include <array>
#include <cmath>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/input/formats/conventions.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {
namespace {

using WordsByRole = std::array<std::string_view, 4>;

constexpr WordsByRole axis_names{
    " x nx xc lon long longitude rlon easting west_east grid_longitude projection_x_coordinate ",
    " y ny yc lat latitude rlat northing south_north grid_latitude projection_y_coordinate ",
    " z nz zc depth height altitude lev level bottom_top air_pressure model_level_number ",
    " t time valid_time "};
constexpr WordsByRole axis_units{" degrees_east degree_east degree_e degrees_e degreee degreese ",
                                 " degrees_north degree_north degree_n degrees_n degreen degreesn ",
                                 "", ""};

char role_among(const WordsByRole& words, const std::string& word) {
    for (int i = 0; i < 4; ++i)
        if (is_among(words[i], boost::to_lower_copy(word))) return "xyzt"[i];
    return 0;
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

void InputAxis::interpret(const Attributes* attributes) {
    role = role_among(axis_names, name);
    if (attributes != nullptr) units = attributes->text("units");
    const bool is_torn = !std::ranges::is_sorted(coordinates) &&
                         !std::ranges::is_sorted(coordinates, std::greater{});
    // A region may lie across the meridian at which longitudes start again.
    if (role_among(axis_units, units) == 'x' || boost::istarts_with(name, "lon"))
        for (std::size_t i = 1; i < coordinates.size() && is_torn; ++i)
            if (const double jump = coordinates[i] - coordinates[i - 1];
                std::abs(jump) > 270 && std::abs(jump) < 450 && std::abs(coordinates[i]) <= 360)
                coordinates[i] -= std::copysign(360, jump);
    descends = coordinates.size() > 1 && coordinates.back() < coordinates.front();
    if (attributes == nullptr) return;
    for (const char told :
         {role_among(axis_names, attributes->text("axis")),
          role_among(axis_names, attributes->text("standard_name")), role_among(axis_units, units),
          units.find(" since ") != std::string::npos ? 't' : '\0', role,
          attributes->text("positive").empty() ? '\0' : 'z'})
        if (told != 0) {
            role = told;
            return;
        }
}

void InputAxis::space_evenly(double first, double step) {
    if (!std::isfinite(first + step) || step == 0) return;
    coordinates = {first, first + step};
    descends = step < 0;
}

bool InputAxis::is_in_order() const {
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
    const double step = spacing().value_or(0);
    for (std::size_t i = 0; step > 0 && i < coordinates.size(); ++i) {
        const double even = coordinates[0] + static_cast<double>(i) * (descends ? -step : step);
        if (std::abs(coordinates[i] - even) >
            0.02 * step + (are_floats ? 0x1p-22 : 0) * std::abs(even))
            return true;
    }
    return false;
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
    if (type && type <= ScalarType::i64 &&
        boost::to_lower_copy(attributes.text("_Unsigned")) == "true")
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
