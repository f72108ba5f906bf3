#pragma once

#include <memory>
#include <string>
#include <vector>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/simulators/options.hpp>

namespace halogen::detail {

/// The hardware that one rank takes.
struct Resources {
    Backend backend = Backend::cpu;     ///< Never automatic.
    std::shared_ptr<const int> device;  ///< As from claim_device.
    std::string device_name;
    int threads = 1;
    std::string warning;  ///< About cores that are left idle; often empty.
};

/// A rank's fair share of cores: `users[i]` ranks, itself included, may run on its i-th.
int thread_share(const std::vector<int>& users);

/// Collective. `node` is the part of `all` on this node. Throws InputError on all ranks. Where a
/// fault hides the GPUs from the automatic back end, it warns on standard error.
Resources claim_resources(const Communicator& all, const Communicator& node, const Options& options,
                          bool has_cuda_kernels);

}  // namespace halogen::detail
