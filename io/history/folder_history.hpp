#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <halogen/io/folder/output_folder.hpp>
#include <halogen/io/history/earlier_files.hpp>
#include <halogen/io/history/series.hpp>
#include <halogen/io/history/takeover.hpp>

namespace halogen::detail {

/// A recorder's wish to write one kind of file.
struct Claim {
    Author author;
    std::string kind;
    /// Differs between two recorders whose files of one step would.
    std::string contents{};
    bool scheduled = false;  ///< Given to `every`, rather than used by hand.
    int keep = 0;            ///< Of checkpoints.

    // The history's to change.
    bool granted = false, warned = false;
    Index last_step = -1;
};

/// Keeps one history under the plain names of a folder, for all recorders of a process. It changes
/// nothing until one of them is about to write. It belongs to rank 0, and never communicates.
class FolderHistory {
public:
    FolderHistory(const FolderLock& lock, Voice voice);
    FolderHistory(const FolderHistory&) = delete;
    FolderHistory& operator=(const FolderHistory&) = delete;
    /// Drops the earlier files with rows that have been repeated.
    ~FolderHistory();

    // For the thread that steps.
    /// It counts for as long as somebody holds it.
    void add(const std::shared_ptr<Claim>& claim);
    /// The last step up to which rows of the claim's run and kind will be kept.
    Index kept_until(const Claim& claim) const;
    /// Sets aside all that must not lie beside the claim's file of that step, and says so. Throws
    /// InputError if that would be another recorder's work, and Error if the folder is lost.
    void make_way(Claim& claim, Index step);

    // For any thread.
    /// That snapshot or image is durable.
    void stored(const Claim& claim, Index step, double time);
    /// The most checkpoints that any recorder is to keep.
    int checkpoints_to_keep() const;

private:
    std::vector<std::shared_ptr<Claim>> claims() const;
    void take_over(const Claim& claim);
    void carry_out(const Takeover& plan, const Claim& claim);
    void supersede(const std::string& name);
    void update_series(const Takeover& plan, const Claim& claim);
    void announce(const Takeover& plan, const Author& author) const;
    void drop_repeated_rows();
    void resolve_clash(Claim& claim, Claim& other);
    void changing_files(const std::function<void()>& work);

    const FolderLock& lock_;
    Voice voice_;
    Owners owners_;

    mutable std::mutex claims_mutex_;
    std::vector<std::weak_ptr<Claim>> claims_;

    std::mutex files_mutex_;  ///< For the rest.
    EarlierFiles earlier_;
    SnapshotSeries series_;
};

}  // namespace halogen::detail
