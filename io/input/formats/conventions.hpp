#pragma once

// What attributes and coordinates say of an array's meaning, by the netCDF user guide's and the CF
// conventions. Failures throw Error.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <halogen/core/model/schema.hpp>

namespace halogen::detail {

/// Of one variable. Each gives nothing for one that is absent.
struct Attributes {
    std::function<std::string(const char*)> text;
    std::function<std::vector<double>(const char*)> numbers;
    std::function<bool(const char*)> is_floating;  ///< For one that is there.
};

/// Such a variable holds the edges of a coordinate's cells, and no field.
bool names_cell_bounds(std::string_view variable);

/// The variables that a variable names in its attribute `coordinates`.
std::vector<std::string> auxiliary_coordinates(const Attributes& attributes);
/// The axis that a coordinate variable runs along: 'x', 'y', 'z' or 't', or 0 if nothing tells.
char role_of(const std::string& name, const Attributes& attributes);

struct InputAxis {
    Index length = 0;
    std::string name{};
    char role = 0;  ///< 'x', 'y', 'z', 't', or 'c' for components, where the file tells.
    bool descends = false;
    Index chunk = 1;  ///< So many are cheapest to read together.
    /// In the file's order, the first million at most; none if it has none. Two may stand for all.
    std::vector<double> coordinates{};
    bool are_floats = false;  ///< The coordinates have been rounded to float.
    std::string units{}, calendar{};

    static constexpr Index most_coordinates = 1 << 20;
    /// How far a coordinate may be from its place. It admits the latitudes of a Gaussian grid, and
    /// coordinates that were written with few digits.
    static constexpr double slack_in_cells = 0.02;

    /// For an axis without coordinates: sets `role` from the name.
    void interpret();
    /// Unpacks the coordinates, which are stored as `type`, and sets the other members from them,
    /// their attributes and the name.
    void interpret(const Attributes& attributes, ScalarType type);
    /// Gives it coordinates that lie evenly, from the first cell's centre on.
    void space_evenly(double first, double step);

    bool is_in_order() const;
    /// The mean distance between coordinates, if it has two.
    std::optional<double> spacing() const;
    /// Of the low face of the lowest cell. It needs a spacing.
    double origin() const;
    /// Whether a coordinate is further from its even place than rounding explains.
    bool is_uneven() const;
    /// How well the coordinates are known: their type's precision, or their scatter if that is
    /// more.
    double rounding_error() const;
};

/// How stored numbers stand for values.
struct Encoding {
    struct Mark {
        double value;
        const char* attribute;
    };

    Encoding() = default;
    /// With `is_netcdf`, cells that were never written are missing.
    Encoding(const Attributes& attributes, std::optional<ScalarType> type, bool is_netcdf);

    bool is_packed() const { return scale != 1 || offset != 0; }
    bool marks_any() const { return !missing.empty() || least || greatest; }
    /// The attribute that marks a stored number as missing, or null.
    const char* why_missing(double stored) const;

    double scale = 1, offset = 0;
    int unsigned_bits = 0;  ///< Of a signed type that stands for an unsigned one.
    std::vector<Mark> missing;
    std::optional<Mark> least, greatest;
};

}  // namespace halogen::detail
