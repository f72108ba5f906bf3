#pragma once

// What each format's reader gives: an array as it lies in its file. All failures are InputError.

#include <cstdint>
#include <memory>
#include <utility>
#include <variant>

#include <halogen/core/geometry/geometry.hpp>
#include <halogen/io/input/formats/conventions.hpp>

namespace halogen::detail {

/// Numbers of any stored type, widened without loss.
using InputValues =
    std::variant<std::vector<double>, std::vector<std::int64_t>, std::vector<std::uint64_t>>;

/// A number for each axis of a stored array, the slowest first.
using Lengths = std::vector<Index>;

struct Region {
    Lengths start, count;
};

/// What to open, and for what.
struct InputRequest {
    std::string path;
    std::string dataset{};  ///< What follows the colon.
    std::string field{};    ///< Without a dataset, one of this name comes first.
    int dims = 0;           ///< Of the grid; 0 if there is none.
    std::optional<Geometry> grid{};
    int components = 1;  ///< Of the field.
    bool takes_complex = false;
};

class StoredArray {
public:
    explicit StoredArray(std::string path) : label(std::move(path)) {}
    StoredArray(const StoredArray&) = delete;
    StoredArray& operator=(const StoredArray&) = delete;
    virtual ~StoredArray() = default;

    /// The last axis is the fastest. Some formats are quick only if read from start to end.
    virtual InputValues read(const Region& region) = 0;

    /// Throws InputError with the label and then `problem`.
    [[noreturn]] void refuse(const std::string& problem) const;
    Region whole() const;

    std::string label;  ///< The file, and the dataset in it, for messages.
    std::string type;   ///< As NumPy names it.
    std::vector<InputAxis> axes;
    bool by_columns = false;  ///< Its users know its axes in the reverse order.
    bool takes_any_grid = false;
    bool is_complex = false;  ///< `read` then gives two parts for each number.
    /// Its coordinates are of the cells' centres, even for a staggered field.
    bool has_centres = false;
    /// It has an x or a y that depends on several axes, as on a rotated or curvilinear grid.
    bool is_curvilinear = false;
    Encoding encoding;
    std::string remark;  ///< For `halogen info`.
};

struct InputFormat {
    const char* name;
    std::unique_ptr<StoredArray> (*open)(const InputRequest&);
    /// The datasets, if it may have several.
    std::vector<std::string> (*list)(const InputRequest&) = nullptr;
};

extern const InputFormat npy_format, raw_format, png_format, hdf5_format, netcdf_format,
    tiff_format, segy_format, esri_format, stl_format;

/// Splits "FILE" or "FILE:DATASET".
InputRequest input_request(const std::string& source);
/// As told by the file's first bytes.
const InputFormat& format_of(const InputRequest& request);

// For the readers.
template <class Array>
std::unique_ptr<StoredArray> open_as(const InputRequest& request) {
    return std::make_unique<Array>(request);
}
/// The one that is asked for, or else the only one of those that `list` gives.
std::string chosen_dataset(const InputRequest& request, const InputFormat& format,
                           const std::function<bool(const std::string&)>& exists);
void refuse_any_dataset(const InputRequest& request);
/// Whether what follows the colon describes a raw file.
bool describes_raw_file(const std::string& dataset);
/// By the first bytes and the length.
bool is_binary_stl(std::string_view start, Index bytes);
/// Throws unless the header of a classic netCDF file is whole, and its data are all there.
void check_classic_netcdf(const std::string& path);
Index file_bytes(const std::string& path);
/// No file of gzip or PNG unpacks to more than so many times its bytes.
inline constexpr Index best_deflate_ratio = 1032;

/// Bytes in this machine's order. A bool is any byte.
InputValues widened(ScalarType type, const void* numbers, Index count);

/// Cuts a region into parts of about `most` numbers, in the file's order and along the edges of its
/// chunks. It never cuts the axis `kept`.
void for_each_part(const StoredArray& array, const Region& region, Index most, int kept,
                   const std::function<void(const Region&)>& visit);

/// Calls `visit` with start + sum of index[k] * stride[k] for each index below `count`, the last
/// fastest.
template <class Visit>
void for_each_offset(const Lengths& count, const Lengths& stride, Index start, Visit visit) {
    Lengths index(count.size());
    for (bool more = true; more;) {
        visit(start);
        more = false;
        for (auto k = std::ssize(count) - 1; k >= 0 && !more; --k) {
            start += stride[k];
            more = ++index[k] < count[k];
            if (!more) start -= std::exchange(index[k], 0) * stride[k];
        }
    }
}

Index product(const Lengths& lengths);
/// Of a field on a grid of that size, as (z, y, x, component).
Lengths field_shape(const FieldInfo& field, Coord size, int dims);
/// As NumPy prints a shape: "(3, 4)" or "(3,)".
std::string shape_text(const Lengths& shape);

}  // namespace halogen::detail
