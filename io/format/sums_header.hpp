#pragma once

// What a file of averages or spectra holds, in the terms of a snapshot. Hold the HDF5 lock.

#include <optional>

#include <halogen/io/format/file_header.hpp>
#include <halogen/io/format/hdf5/handle.hpp>

namespace halogen::detail {

struct SumsHeader {
    double first_time = 0;            ///< The sums reach from there to the FileHeader's time.
    std::vector<double> frequencies;  ///< If there are any, they are the datasets' first axis.
    int chosen = 0;                   ///< The frequency that is read.
};

/// Whether it is a file of averages or spectra.
bool holds_sums(hid_t file);

/// Fills in the header too. Its fields have no checksums. Throws NewerFormat or Error.
SumsHeader read_sums_header(hid_t file, FileHeader& header);

}  // namespace halogen::detail
