#pragma once

#include <string>
#include <vector>

namespace halogen::detail {

/// The numbers in a text file, or in a 1-D array that `--init` could read as "FILE[:DATASET]".
/// `name` is the dataset to take if there are several. Throws InputError.
std::vector<double> read_edge_file(const std::string& source, const std::string& name);

}  // namespace halogen::detail
