#pragma once

#include <functional>
#include <memory>
#include <string>

#include <halogen/comm/mpi/communicator.hpp>

namespace halogen::detail {

class FolderHistory;
class FolderLock;

/// How the user hears of what happens to a folder. Only the thread that steps speaks.
struct Voice {
    std::function<void(const std::string&)> say, warn;
};

/// This job's hold on an output folder. All of a job's holds on one folder share one lock, which
/// ends with the last of them or with the process, however that dies.
class OutputFolder {
public:
    /// Collective. Makes the folder, and clears away what killed jobs left half written. Throws
    /// InputError if it cannot be written to, or if another job holds it. While this hold lasts,
    /// `voice` speaks for all of them; without one, they print to stderr.
    OutputFolder(const Communicator& communicator, const std::string& path,
                 std::shared_ptr<const Voice> voice = nullptr);

    /// Collective. A hold for the job of that name. It also throws Error if an earlier one
    /// of that job's on this path lasts, and has lost its folder.
    static OutputFolder for_job(const Communicator& communicator, const std::string& path,
                                const std::string& job);

    /// Null but on rank 0.
    const FolderLock* lock() const;
    FolderHistory* history() const;

private:
    struct Held;
    std::shared_ptr<const Voice> voice_;
    std::shared_ptr<Held> held_;
    bool is_rank_0_;
};

/// Collective. Runs `work` on rank 0, and throws what that throws on all ranks, blaming none.
void on_rank_0(const Communicator& ranks, const std::function<void()>& work);

}  // namespace halogen::detail
