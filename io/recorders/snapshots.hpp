#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/fields/recorder.hpp>

namespace halogen {

struct SnapshotOptions {
    /// Cell, output or medium fields. None: all cell and output fields.
    std::vector<std::string> fields{};
    std::optional<Box> box{};  ///< A slice is a box one cell thick. None: the whole grid.
    Coord stride{1};           ///< Keeps every nth cell. One number holds for all axes.
    int compression = 0;       ///< The deflate level, from 0 (none) to 9.
};

/// Writes FOLDER/snapshot_STEP.hdf and FOLDER/snapshot.hdf.series while the run goes on:
/// `sim.every(100, halogen::Snapshots("out"))`. Its calls are collective. Bad options and folders
/// throw InputError at the start; a failed write throws Error at a later record, or when the run
/// returns.
class Snapshots : public detail::Recorder {
public:
    explicit Snapshots(std::string folder, SnapshotOptions options = {});
    Snapshots(Snapshots&&) noexcept;
    Snapshots& operator=(Snapshots&&) noexcept;
    ~Snapshots() override;

    /// Copies the fields and returns. A step that is recorded again with the same options is
    /// replaced.
    void record(detail::RunView run) override;
    /// Waits until the files are stored.
    void finish(detail::RunView run) override;

    /// The step last recorded, or -1.
    Index last_step() const;

private:
    detail::Phase phase() const override { return detail::Phase::snapshot; }
    /// Takes the folder and, at step 0, records.
    void start(detail::RunView run) override;

    struct Impl;
    std::unique_ptr<Impl> impl_;
};

namespace detail {

/// Throws InputError for options that do not suit the grid. It does not communicate.
void check_snapshot_options(RunView run, const SnapshotOptions& options);

}  // namespace detail
}  // namespace halogen
