#pragma once

// What a dataset's attributes and dimension scales say of its meaning, by the netCDF user guide's
// and the CF conventions. Hold a Lock. Failures throw Error.

#include <optional>
#include <string>
#include <vector>

#include <halogen/io/format/hdf5/handle.hpp>

namespace halogen::detail {

struct Dimension {
    std::string name;  ///< Empty if it has none.
    char axis = 0;     ///< 'x', 'y', 'z' or 't' where its name or attributes tell.
    bool descending = false;
};

Dimension describe_dimension(hid_t dataset, int index);

/// How stored numbers stand for values.
class Encoding {
public:
    Encoding() = default;
    Encoding(hid_t file, hid_t dataset);

    bool is_packed() const { return scale_ != 1 || offset_ != 0; }
    double unpack(double stored) const { return stored * scale_ + offset_; }

    /// The attribute that marks a stored number as missing, or null.
    const char* why_missing(double stored) const;

private:
    struct Mark {
        double value;
        const char* attribute;
    };

    double scale_ = 1, offset_ = 0;
    std::vector<Mark> missing_;
    std::optional<Mark> least_, greatest_;
};

}  // namespace halogen::detail
