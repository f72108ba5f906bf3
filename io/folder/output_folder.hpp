#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include <halogen/comm/mpi/communicator.hpp>

namespace halogen::detail {

class FolderHistory;
class FolderLock;
struct HeldFolder;

/// Prints a line for the user. Only the thread that steps calls it.
using PrintLine = std::function<void(const std::string&)>;

/// This job's hold on an output folder. All of a job's holds on one folder share one lock, which
/// ends with the last of them or with the process, however that dies.
class OutputFolder {
public:
    /// Collective. Makes the folder, and clears away what killed jobs left half written. Throws
    /// InputError if it cannot be written to, or if another job holds it. While this hold lasts,
    /// `print` gets all that is announced about the folder.
    OutputFolder(const Communicator& communicator, const std::string& path,
                 std::shared_ptr<const PrintLine> print = nullptr);

    /// Collective. A hold for the job of that name. It also throws Error if an earlier one
    /// of that job's on this path lasts, and has lost its folder.
    static OutputFolder for_job(const Communicator& communicator, const std::string& path,
                                const std::string& job);

    /// Keeps the lock and what is known of the folder, but does not count as a hold for `for_job`.
    std::shared_ptr<void> keep_open() const { return held_; }

    /// Null but on rank 0.
    const FolderLock* lock() const;
    FolderHistory* history() const;

private:
    std::shared_ptr<const PrintLine> print_;
    std::shared_ptr<HeldFolder> held_;
    /// Shared by the holds of one job on one path.
    std::shared_ptr<std::shared_ptr<HeldFolder>> jobs_hold_;
    bool is_rank_0_;
};

/// Says that `what` has been moved from a folder to a subfolder of it: through the `print` of a
/// hold on that folder, or else on stderr.
void announce_move(const std::string& what, const std::filesystem::path& folder,
                   const std::filesystem::path& subfolder);

/// Collective. Runs `work` on rank 0, and throws what that throws on all ranks, blaming none.
void on_rank_0(const Communicator& ranks, const std::function<void()>& work);

}  // namespace halogen::detail
