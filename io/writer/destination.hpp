#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <halogen/fields/recorder.hpp>
#include <halogen/io/folder/output_folder.hpp>
#include <halogen/io/history/folder_history.hpp>
#include <halogen/io/writer/queue.hpp>

namespace halogen::detail {

/// What a recorder needs in order to write one kind of file: its locked folder, its place in that
/// folder's history and its simulator's queue. Its destructor waits for the queue, so declare it
/// after all that tasks use.
class Destination {
public:
    /// Collective. Changes no file. It fails as OutputFolder::for_job and
    /// FolderHistory::check_inputs.
    Destination(RunView run, const std::string& folder, const std::string& kind,
                const std::string& contents = "");
    Destination(const Destination&) = delete;
    Destination& operator=(const Destination&) = delete;
    ~Destination() { queue_->wait(); }

    /// False once the simulator has been restarted, and for another one.
    bool serves(RunView run) const { return run.history.job() == claim_.writer.job; }
    /// The recorder has been given to `every`.
    void set_scheduled() { claim_.scheduled = true; }

    /// Collective. The step up to which the rows of the file are the run's own past, or -1.
    Index last_kept_row(RunView run) const;
    /// Collective. Call it before anything new can show under a plain name. It fails as
    /// FolderHistory::make_way, on all ranks.
    void make_way(RunView run);

    const std::filesystem::path& folder() const { return folder_; }
    std::filesystem::path path_at(Index step) const;
    OutputQueue& queue() const { return *queue_; }
    const JobIdentity& writer() const { return claim_.writer; }
    /// Null but on rank 0.
    const FolderLock* lock() const { return hold_.lock(); }
    FolderHistory* history() const { return hold_.history(); }

private:
    History::Written& written(RunView run) const;

    Communicator ranks_;
    Claim claim_;
    OutputFolder hold_;
    std::filesystem::path folder_;
    std::shared_ptr<OutputQueue> queue_;
};

/// The fields that a user named, once each; for none, the cell and output fields.
std::vector<int> chosen_fields(const Schema& schema, const std::vector<std::string>& names);

/// The cell, previous and medium fields, in the schema's order.
std::vector<int> checkpoint_fields(const Schema& schema);

}  // namespace halogen::detail
