#pragma once

#include <halogen/simulators/gradients/tape.hpp>
#include <halogen/simulators/loop/event_loop.hpp>

#include "loaded_model.hpp"

namespace halogen::python {

/// What a Simulator is in C++, for a loaded model. Python may hold it for longer than it is open.
class Session {
public:
    Session(const std::shared_ptr<LoadedModel>& model, const ModelInstance& values,
            const Options& options);
    Session(const std::shared_ptr<LoadedModel>& model, const Follower& follower);

    /// Each throws Error once it is closed. A holder keeps the fields, but not the events.
    const std::shared_ptr<Simulation>& hold() const;
    Simulation& simulation() const { return *hold(); }
    EventLoop& loop() const { return *(hold(), loop_); }
    const std::shared_ptr<LoadedModel>& model() const { return model_; }
    /// Collective. Throws InputError if `prepare` has derived other numbers on another rank.
    void require_same_derived() const;

    void close() {
        loop_.reset();
        simulation_.reset();
    }

private:
    std::shared_ptr<LoadedModel> model_;
    std::shared_ptr<Simulation> simulation_;
    std::unique_ptr<EventLoop> loop_;
};

/// A field's number; or a compiled function, and the bytes of its constants.
struct Subject {
    int field;
    const Derived* function;
    std::string constants;

    Operand operand() const { return {field, function, std::as_bytes(std::span(constants))}; }
};

/// A tape, and what must outlive it.
struct HeldTape {
    std::shared_ptr<LoadedModel> model;
    Tape tape;

    Taping& taping() const { return tape.taping(); }
};

/// Steps, or else simulated time.
using Interval = std::variant<Index, double>;

inline Schedule schedule_of(const Interval& interval) {
    const double* time = std::get_if<double>(&interval);
    return time != nullptr ? Schedule(Time{*time}) : Schedule(std::get<Index>(interval));
}

}  // namespace halogen::python
