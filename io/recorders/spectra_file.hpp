#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include <halogen/core/geometry/geometry.hpp>
#include <halogen/core/model/schema.hpp>

namespace halogen::detail {

struct SpectraLayout {
    std::string model;
    Geometry grid;
    Box box;
    std::vector<double> frequencies;
    std::vector<FieldInfo> fields;
    double first_time = 0, time = 0;  ///< What the sums cover.
};

/// Makes the file's folder. Throws InputError if no file can be made there.
void check_spectra_path(const std::filesystem::path& path);

/// Replaces the file, completely or not at all. Each field's sums lie as FourierSums::whole has
/// them. It takes the HDF5 lock itself.
void write_spectra(const std::filesystem::path& path, const SpectraLayout& layout,
                   const std::vector<std::span<const double>>& sums);

}  // namespace halogen::detail
