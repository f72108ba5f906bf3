#pragma once

// Halogen's number types and boxes as HDF5's types and dataspaces. Hold a Lock.

#include <optional>
#include <vector>

#include <halogen/core/geometry/stack.hpp>
#include <halogen/core/model/schema.hpp>
#include <halogen/io/format/hdf5/handle.hpp>

namespace halogen::detail::h5 {

/// Not to be closed. A bool is a byte, since neither VTK nor netCDF reads HDF5's enumerations.
hid_t native_type(ScalarType type);

/// The same, or if asked for complex numbers of that type, a compound of "r" and "i" as h5py has
/// it.
Handle number_type(ScalarType type, bool is_complex);
inline Handle number_type(const FieldInfo& field) {
    return number_type(field.type, field.is_complex);
}
/// The type of the parts, if `type` is such a compound.
std::optional<ScalarType> complex_parts(hid_t type);

/// The type that holds the values of `type`, in either byte order; h5py's enumeration of FALSE and
/// TRUE is a bool. Nothing for any other: strings, compounds, half floats.
std::optional<ScalarType> scalar_type(hid_t type);

/// A string of exactly `bytes` bytes, null-padded.
Handle text_type(std::size_t bytes, H5T_cset_t encoding = H5T_CSET_UTF8);

/// Lengths or positions along a dataset's axes, the slowest first. Empty for a scalar.
using Shape = std::vector<hsize_t>;

/// (z, y, x), (y, x) or (x).
Shape shape_of(Coord size, int dims);
/// The same after the number of members, if there are any.
Shape shape_of(Coord size, int dims, int members);
Shape space_shape(hid_t space);
Shape dataset_shape(hid_t dataset);
Handle make_space(const Shape& shape);

/// The dataset's space with one block selected. An empty `stride` is 1 on all axes.
Handle select(hid_t dataset, const Shape& start, const Shape& count, const Shape& stride = {});

/// A block of a dataset and the dense memory that holds it, for H5Dread and H5Dwrite.
struct Selection {
    Handle memory, file;
};

/// The cells of `box` in a dataset whose first `dims` axes are the grid's, with all components.
/// An empty box selects nothing.
Selection select_box(hid_t dataset, int dims, const Box& box);
/// The same for a box of a stack, whose members are the dataset's first axis.
Selection select_box(hid_t dataset, int dims, const Stack& stack, const Box& box);

}  // namespace halogen::detail::h5
