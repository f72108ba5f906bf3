#pragma once

namespace halogen::detail {

class State;

/// The order of the events that are due at one step. The guard runs before a snapshot.
enum class Phase { user, series, snapshot, checkpoint };

/// An event that writes files. All its calls are collective.
class Recorder {
public:
    virtual ~Recorder() = default;

    virtual Phase phase() const = 0;
    /// Once, before its first step is taken, at step 0 or at the step of a restart.
    virtual void start(State& /*state*/) {}
    /// At each step at which it is due.
    virtual void record(State& state) = 0;
    /// Hands on what it has buffered, so that it is stored before a checkpoint that follows.
    virtual void flush(State& /*state*/) {}
    /// When a run returns, after `flush`: waits until all is stored, and throws if that failed.
    virtual void finish(State& /*state*/) {}
};

}  // namespace halogen::detail
