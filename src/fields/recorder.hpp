#pragma once

// Where the loop and the files meet, so that neither knows the other.

#include <halogen/core/model/run_record.hpp>
#include <halogen/fields/checkpoint_state.hpp>
#include <halogen/fields/field_set.hpp>

namespace halogen::detail {

class Points;

/// A run as files see it. It stays up to date while its simulator lives.
struct RunView {
    FieldSet& fields;
    const RunRecord& record;
    History& history;
    Points& points;
    CheckpointState& state;
    /// The members that a load or a solve concerns: all of them, or the one in `each_member`.
    MemberRange chosen;
};

/// The order of the events that are due at one step. The guard runs before a snapshot.
enum class Phase { user, series, snapshot, checkpoint };

/// An event that writes files. All its calls are collective.
class Recorder {
public:
    virtual ~Recorder() = default;

    virtual Phase phase() const = 0;
    /// Is told its interval when it is added to a loop: in steps, or else in simulated time.
    virtual void note_interval(Index /*steps*/, double /*time*/) {}
    /// Is offered its schedule: the first step after a given one at which it is due. If it takes
    /// that, it keeps to it by itself, and the loop neither stops for it nor calls `record`. But
    /// for times that the steps land on, the schedule is never due, and `record` is called instead.
    virtual bool takes_schedule(const std::function<Index(const Clock&, Index)>& /*next*/) {
        return false;
    }
    /// Once, before its first step is taken, at step 0 or at the step of a restart.
    virtual void start(RunView /*run*/) {}
    /// Whether the run must not go back before that step either.
    virtual bool records_its_start() const { return false; }
    /// At each step at which it is due.
    virtual void record(RunView run) = 0;
    /// When a run returns: waits until all is stored, and throws if that failed.
    virtual void finish(RunView /*run*/) {}
    /// In place of `finish`, when a run fails on all ranks: stores the records that led up to that.
    virtual void finish_failed(RunView /*run*/) {}
    /// When it is taken out of the loop, after `finish`: gives up its file.
    virtual void stop(RunView /*run*/) {}
};

}  // namespace halogen::detail
