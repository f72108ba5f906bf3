#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <halogen/fields/recorder.hpp>
#include <halogen/io/folder/output_folder.hpp>
#include <halogen/io/writer/queue.hpp>

namespace halogen::detail {

/// What a recorder needs in order to write: its locked folder and its simulator's queue. Its
/// destructor waits for the queue, so declare it after all that tasks use.
class Destination {
public:
    /// Collective. Gives the run its identity if it has none. Throws InputError as OutputFolder.
    Destination(RunView run, const std::string& folder);
    Destination(const Destination&) = delete;
    Destination& operator=(const Destination&) = delete;
    ~Destination() { queue_->wait(); }

    const std::filesystem::path& folder() const { return folder_; }
    OutputQueue& queue() const { return *queue_; }

private:
    OutputFolder hold_;
    std::filesystem::path folder_;
    std::shared_ptr<OutputQueue> queue_;
};

/// The fields that a user named, once each; for none, the cell and output fields.
std::vector<int> chosen_fields(const Schema& schema, const std::vector<std::string>& names);

/// The cell, previous and medium fields, in the schema's order.
std::vector<int> checkpoint_fields(const Schema& schema);

}  // namespace halogen::detail
