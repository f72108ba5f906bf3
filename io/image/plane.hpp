#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <halogen/core/geometry/geometry.hpp>
#include <halogen/core/model/schema.hpp>
#include <halogen/storage/memory/pool.hpp>

namespace halogen::detail {

/// The most cells that a picture shows along an axis.
inline constexpr int max_picture_side = 2048;

struct Slice {
    int axis, cell;

    /// Reads "z=10". Throws InputError.
    static Slice parse(const std::string& text, int dims);
};

/// The cells that a picture shows: every `stride`-th of a plane. Sample s is the cell
/// `first + s * stride`, and samples in x-fastest order are the picture's rows from the bottom.
struct Plane {
    Coord first;
    Coord samples;  ///< How many along each axis.
    int stride = 1;
    int across = 0, up = 1;  ///< The axes of the picture.

    /// Without a slice, the middle one in z. Throws InputError if it is outside the grid.
    Plane(Coord size, std::optional<Slice> slice, int max_width = max_picture_side,
          int max_height = max_picture_side);

    int width() const { return samples[across]; }
    int height() const { return samples[up]; }
    /// The samples whose cells lie in a box.
    Box samples_in(const Box& cells) const;
};

/// A picture's values, as rows of `width` from the bottom.
struct Raster {
    std::vector<double> values;
    int width;
};

/// The samples of a plane of that grid. If it is stretched, they are drawn to scale, in square
/// pixels as small as its cells where that fits.
Raster raster_of(std::vector<double> samples, const Plane& plane, const Geometry& grid,
                 int max_width = max_picture_side, int max_height = max_picture_side);

/// Throws InputError unless the field has that component.
void check_component(const FieldInfo& field, std::optional<int> component);

/// Copies the cells `box.low + k * stride` within `box` to `out` as (z, y, x, component).
using CellReader = std::function<void(const Box& box, Coord stride, void* out)>;

/// One number for each of `samples`: the value, the chosen component or else the magnitude.
std::vector<double> read_samples(const Plane& plane, const Box& samples, const FieldInfo& field,
                                 std::optional<int> component, Pool& staging,
                                 const CellReader& read);

}  // namespace halogen::detail
