#pragma once

#include <halogen/simulators/gradients/taping.hpp>

namespace halogen::detail {

/// Gives the states of a tape, each before the one that was asked for last. It takes steps again on
/// a simulation of its own, so the taped one stays as it is, and none of its events runs twice.
class TapeReplay {
public:
    /// `after_round` is called after each round of steps.
    TapeReplay(Taping& tape, std::function<void()> after_round)
        : tape_(tape), after_round_(std::move(after_round)) {}

    /// Collective. It is valid until the next call.
    Frame frame_at(Index position);

private:
    void go_to_last_frame();
    void go_on(Index from, Index to);

    Taping& tape_;
    std::function<void()> after_round_;
    std::unique_ptr<Simulation> twin_;
    const std::vector<Source>* sources_ = nullptr;  ///< Those that the twin has.
};

/// The options of a simulation beside the taped one, on the same grid and ranks.
EngineOptions options_beside(const Taping& tape);

}  // namespace halogen::detail
