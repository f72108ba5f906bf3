#pragma once

#include <halogen/io/format/file_header.hpp>
#include <halogen/io/format/hdf5/handle.hpp>

namespace halogen::detail {

/// Makes all of a snapshot or checkpoint but the fields' values, for which it leaves room
/// untouched. Hold the HDF5 lock.
void lay_out(hid_t file, const FileHeader& header, int compression);

/// No less than the length of that file.
Index file_bytes_bound(const FileHeader& header, int compression);

}  // namespace halogen::detail
