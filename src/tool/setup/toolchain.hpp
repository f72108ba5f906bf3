#pragma once

// The other programs that Halogen's users need, and whether they will do.

#include <filesystem>
#include <string>

#include "reports.hpp"

namespace halogen::tool {

/// The folder of this program.
std::filesystem::path own_folder();

/// The first of that name on the PATH; empty if there is none.
std::string find_program(const std::string& name);

// These look for the compiler as the Python package does: at the path that the build has recorded,
// and then by its name, beside this program or on the PATH. They compile and link a small file.
CheckedProgram check_cpu_compiler(const std::string& recorded, const std::string& boost_folder);
CheckedProgram check_gpu_compiler(const std::string& recorded, const CheckedProgram& cpu_compiler);

/// Whether the mpirun on the PATH is of the same MPI as this build. It starts no ranks.
CheckedProgram check_mpirun();

}  // namespace halogen::tool
