#pragma once

#include <optional>

#include <halogen/io/recorders/points/probe_file.hpp>
#include <halogen/io/writer/destination.hpp>

namespace halogen::detail {

/// Hands the records of probes or tracers to the writer thread, for their ProbeFile. Calls are
/// collective.
class PointSeries {
public:
    /// Takes the folder, and after step 0 continues the file from the present step or the one
    /// before. `flush` is called before each checkpoint, and must end by calling `publish`.
    PointSeries(RunView run, const std::string& folder, ProbeLayout layout,
                std::function<void()> flush, bool keeps_present = true);
    PointSeries(const PointSeries&) = delete;
    PointSeries& operator=(const PointSeries&) = delete;
    // Tasks use the file, which must go before the folder is given up.
    ~PointSeries() { destination_.queue().wait(); }

    void append(Readings records) { hand_on(std::move(records), false); }
    /// Makes all records show under the file's name.
    void publish();
    /// Waits until that is done.
    void finish() const { destination_.queue().finish(); }

private:
    void hand_on(Readings records, bool publishes);

    RunView run_;
    OutputQueue::Backlog backlog_;
    bool unpublished_ = true;
    Destination destination_;
    std::optional<ProbeFile> file_;  ///< The writer's, on rank 0.
};

}  // namespace halogen::detail
