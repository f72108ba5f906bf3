#pragma once

// Dimension scales, by which netCDF and xarray name a dataset's axes. Hold a Lock.

#include <functional>

#include <halogen/io/format/hdf5/types.hpp>

namespace halogen::detail::h5 {

/// A contiguous dataset unless `creation` says otherwise.
Handle create_dataset(hid_t parent, const std::string& name, hid_t type, const Shape& shape,
                      hid_t creation = H5P_DEFAULT);

/// A 1-D dataset of `value(0)` to `value(count - 1)`, written in parts.
Handle write_sequence(hid_t parent, const std::string& name, ScalarType type, int count,
                      const std::function<double(int)>& value);

/// By name, of a file whose only group is "halogen".
std::vector<std::string> dataset_names(hid_t file);

void make_scale(hid_t dataset, const std::string& name);
/// Names an axis of `dataset` after the scale `name` in `file`.
void attach_scale(hid_t dataset, int axis, hid_t file, const std::string& name);
/// Names the axis "component_N", and makes that scale if it is the first of its length.
void attach_components(hid_t dataset, int axis, hid_t file, int components);
/// The same for the axis "member". Without members it does nothing. Returns the next axis.
int attach_members(hid_t dataset, int axis, hid_t file, int members);

}  // namespace halogen::detail::h5
