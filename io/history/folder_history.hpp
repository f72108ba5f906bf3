#pragma once

#include <atomic>
#include <mutex>

#include <halogen/io/folder/series.hpp>
#include <halogen/io/history/takeover.hpp>

namespace halogen::detail {

/// A recorder's wish to write one kind of file.
struct Claim {
    JobIdentity writer;
    std::string kind;
    std::string contents{};  ///< Differs between two recorders whose files of one step would.
    bool scheduled = false;  ///< Given to `every`, rather than used by hand.
    bool granted = false;    ///< Set at its first file.
};

/// Keeps one history under the plain names of a folder, for all recorders of a process. It changes
/// nothing until one of them is about to write. It belongs to rank 0, and never communicates.
class FolderHistory {
public:
    explicit FolderHistory(const FolderLock& lock) : lock_(lock), series_(lock) {}

    // For the thread that steps. They throw Error if the folder is lost.
    /// Throws InputError now if `make_way` would, for an input of the job.
    void check_inputs(const Claim& claim);
    /// The step up to which `make_way` will keep rows, for a job that is at `step`; or -1.
    Index last_kept_row(const Claim& claim, Index step) const;
    /// Sets aside all that must not lie beside or beneath the claim's file of that step, and says
    /// so. Throws InputError if that would be another recorder's work.
    void make_way(Claim& claim, Index step);
    /// Sets aside the job's own files past that step.
    void go_back(const JobIdentity& job, Index step);

    // For any thread.
    /// Lists a snapshot that is durable.
    void add_to_series(const std::string& run, Index step, double time);
    /// The most that any recorder has asked for.
    std::atomic<int> checkpoints_to_keep = 1;
    int checkpoint_partners = -1;  ///< How many they are taken together with, once that is known.

private:
    struct LastFile {
        Index step = -1;
        std::string contents;
        bool scheduled = false;
    };

    void carry_out(const Takeover& plan, const JobIdentity& job);
    void spare_namesake(const Claim& claim, Index step);
    void changing_files(const std::function<void()>& work);

    const FolderLock& lock_;
    Owners owners_;
    std::map<std::pair<std::string, std::string>, LastFile> last_files_;  ///< By job and kind.
    std::mutex files_mutex_;
    SnapshotSeries series_;
};

}  // namespace halogen::detail
