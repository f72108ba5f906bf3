#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <halogen/fields/points/point_options.hpp>
#include <halogen/io/recorders/images.hpp>
#include <halogen/io/recorders/snapshots.hpp>

namespace halogen {
namespace detail {

/// A bool that remembers whether it, or a copy, has been read. A `configure` that reads it may skip
/// work on a restart, so its results cannot be compared with those of the first job.
class RestartFlag {
public:
    RestartFlag(bool value = false) : was_read_(value ? std::make_shared<bool>() : nullptr) {}

    operator bool() const {
        if (was_read_) *was_read_ = true;
        return was_read_ != nullptr;
    }
    bool was_read() const { return was_read_ && *was_read_; }

private:
    std::shared_ptr<bool> was_read_;  ///< Null for false.
};

}  // namespace detail

/// A program's defaults for its flags. An interval of 0 means never.
struct RunOptions {
    Coord size{};
    /// The run ends at whichever comes first. Either flag replaces both defaults.
    std::optional<Index> steps{};
    std::optional<double> until{};
    Point spacing{1};  ///< One number holds for all axes.
    Point origin{};
    double dt = 1;
    /// Empty for the model's `boundary` function or, without one, fixed:0. --boundary changes the
    /// faces that it names.
    std::string boundary{};
    std::uint64_t seed = 0;
    bool guard = true;

    Index snapshot_every = 0;
    Index monitor_every = 100;
    Index probe_every = 1;
    std::vector<Point> probes{};
    std::vector<std::string> probe_fields{};
    SnapshotOptions snapshots{};
    Index image_every = 0;
    ImageOptions images{};
    std::string output = "out";  ///< The folder, or "none".

    std::string description{};  ///< Opens --help.
    /// Tells Extras::configure that the run continues a checkpoint.
    detail::RestartFlag restarting{};
    Interpolation probe_interpolation = Interpolation::nearest;
    /// In simulated time. Each that is not 0 stands in place of its number of steps.
    double snapshot_interval = 0, monitor_interval = 0, probe_interval = 0, image_interval = 0;
    /// Of the spacing and origin, such as "m". Input files in another unit are converted or
    /// refused.
    std::string length_unit{};
    int members = 0;
    Edges edges{};  ///< As in Options.
};

}  // namespace halogen
