#pragma once

#include <string>
#include <vector>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/simulators/options.hpp>

namespace halogen::detail {

/// The hardware that one rank takes.
struct Resources {
    Backend backend = Backend::cpu;  ///< Never automatic.
    int device = -1;
    std::string device_name;
    int threads = 1;
    std::string warning;  ///< About cores that are left idle; often empty.
};

/// The GPU of the `index`-th rank on its node that wants one, among those that it can see.
constexpr int device_for(int index, int visible) { return index % visible; }

/// A rank's fair share of cores: `users[i]` ranks, itself included, may run on its i-th.
int thread_share(const std::vector<int>& users);

/// Collective. `node` is the part of `all` on this node. Throws InputError on all ranks. Where a
/// fault hides the GPUs from the automatic back end, it warns on standard error.
Resources claim_resources(const Communicator& all, const Communicator& node, const Options& options,
                          bool has_cuda_kernels);

}  // namespace halogen::detail
