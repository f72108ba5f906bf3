#pragma once

// A FileHeader as HDF5 groups and attributes. Hold the HDF5 lock.

#include <halogen/io/format/file_header.hpp>
#include <halogen/io/format/hdf5/types.hpp>

namespace halogen::detail {

/// As a file spells it: "cell", "medium".
std::string_view role_name(FieldRole role);

/// Writes all but the fields' datasets.
void write_header(hid_t file, const FileHeader& header);
/// Writes the attributes of a field's dataset, but for its checksum.
void describe_field(hid_t dataset, const FieldInfo& field, int dims);

inline constexpr hsize_t max_components = 1 << 16;
/// Moves a dataset's axis of components, if it has one after so many axes, from `shape` to `field`.
void take_components(h5::Shape& shape, std::size_t axes, FieldInfo& field);

// The run's whole grid, in the group "halogen".
void write_grid(hid_t own, const Geometry& grid);
Geometry read_grid(hid_t own);

/// Throws NewerFormat, or Error if the file is not Halogen's.
void check_format(hid_t file);
/// Trusts nothing in the file, which is `file_bytes` long. Throws NewerFormat or Error.
FileHeader read_header(hid_t file, Index file_bytes);

}  // namespace halogen::detail
