#pragma once

#include <memory>
#include <string>
#include <vector>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/fields/recorder.hpp>

namespace halogen {

struct CheckpointOptions {
    int keep = 2;  ///< How many of this run's checkpoints stay; at least 1.
    /// Other simulators on the same ranks, which each checkpoint also holds as they then are. They
    /// must outlive the recorder.
    std::vector<detail::RunView> together{};
};

/// Writes FOLDER/checkpoint_STEP.hdf, from which `restart` continues bit for bit:
/// `sim.every(1000, halogen::Checkpoints("out"))`. Its calls are collective, and fail as those of
/// Snapshots do.
class Checkpoints : public detail::Recorder {
public:
    explicit Checkpoints(std::string folder, CheckpointOptions options = {});
    Checkpoints(Checkpoints&&) noexcept;
    Checkpoints& operator=(Checkpoints&&) noexcept;
    ~Checkpoints() override;

    /// Runs the guard, flushes the other recorders, copies the state and returns. A step recorded
    /// again is replaced.
    void record(detail::RunView run) override;
    /// Waits until the checkpoints are durable.
    void finish(detail::RunView run) override;

    /// The step last recorded, or -1.
    Index last_step() const;

private:
    detail::Phase phase() const override { return detail::Phase::checkpoint; }
    /// Takes the folder. Throws InputError if it holds another run's checkpoints. Writes nothing.
    void start(detail::RunView run) override;

    struct Impl;
    std::unique_ptr<Impl> impl_;
};

}  // namespace halogen
