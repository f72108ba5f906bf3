#pragma once

#include <string>
#include <vector>

namespace bench {

/// One job done by Halogen and by a baseline. Both figures are median times: lower is better.
struct Comparison {
    std::string name, unit, baseline_name;
    double ours, baseline;
};

/// Transfers, strided faces and the pool, against plain CUDA calls. Empty without a GPU.
std::vector<Comparison> storage_benchmarks();

}  // namespace bench
