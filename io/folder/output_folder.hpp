#pragma once

#include <memory>
#include <string>

#include <halogen/comm/mpi/communicator.hpp>

namespace halogen::detail {

/// This job's hold on an output folder. All of a job's holds on one folder share one lock, which
/// ends with the last of them or with the process, however that dies.
class OutputFolder {
public:
    /// Collective. Makes the folder, and clears away what killed jobs left half written. Throws
    /// InputError if it cannot be written to, or if another job holds it.
    OutputFolder(const Communicator& communicator, const std::string& path);

    /// Whether a job holds the folder now; true where the file system cannot tell.
    static bool is_held(const std::string& path);

private:
    class Lock;
    std::shared_ptr<Lock> lock_;
};

}  // namespace halogen::detail
