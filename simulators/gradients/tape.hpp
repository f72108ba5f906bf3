#pragma once

#include <memory>
#include <vector>

#include <halogen/fields/points/traces.hpp>
#include <halogen/simulators/loop/simulation.hpp>

namespace halogen {

namespace detail {

class Taping;

}  // namespace detail

/// The derivatives of a misfit for the values of some Traces, in the same order as those.
class TraceWeights {
public:
    template <class T>
    TraceWeights(const Traces<T>& traces, std::vector<T> weights)
        : recording(traces.recording()), first_step(traces.first_step()) {
        const auto held = std::make_shared<const std::vector<T>>(std::move(weights));
        rows = std::as_bytes(std::span(*held));
        owner_ = held;
    }
    /// The rows must outlive it.
    TraceWeights(std::shared_ptr<const detail::Recording> recording, Index first_step,
                 std::span<const std::byte> rows)
        : recording(std::move(recording)), first_step(first_step), rows(rows) {}

    std::shared_ptr<const detail::Recording> recording;
    Index first_step;
    std::span<const std::byte> rows;

private:
    std::shared_ptr<const void> owner_;
};

/// What Simulator::tape gives. It follows that simulator's steps for as long as a copy of it lives,
/// and keeps enough states to go through them backwards. Its calls are collective.
class Tape {
public:
    /// `memory` is in bytes for each rank; 0 leaves it to Halogen. Throws InputError if that is too
    /// little, or if the model chooses its own steps.
    Tape(detail::Simulation& simulation, double memory);

    /// Leaves later steps off the tape, so that the simulator may be changed or reset.
    void end();

    /// Takes one step of `adjoint` for each step on the tape, from the last to the first. It must
    /// have been made from this tape, and have taken no step. Throws InputError if anything but
    /// steps has changed the taped simulator.
    void go_back(detail::Simulation& adjoint, const std::vector<TraceWeights>& traces = {});

    /// The steps that all calls of `go_back` have had to take again, for want of memory.
    Index repeated_steps() const;

    /// For Simulator's constructor.
    detail::Follower follower(const detail::ModelInstance& adjoint) const;
    detail::Taping& taping() const { return *taping_; }

private:
    std::shared_ptr<detail::Taping> taping_;
};

}  // namespace halogen
