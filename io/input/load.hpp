#pragma once

#include <string>
#include <string_view>

#include <halogen/fields/recorder.hpp>

namespace halogen {

/// Collective. Fills a cell or medium field from `source`, which is "FILE" or "FILE:DATASET": a
/// .npy, HDF5, netCDF-4 or PNG file with the grid's shape as (z, y, x, component). Load media
/// before cells. Throws InputError on all ranks; if a value was at fault, the field is partly
/// written.
void load(detail::RunView simulator, std::string_view field, const std::string& source);

namespace detail {

/// Collective. The size of the grid that `load` of this field and source needs. Throws InputError.
Coord input_size(const Communicator& communicator, const Schema& schema, std::string_view field,
                 const std::string& source);

}  // namespace detail
}  // namespace halogen
