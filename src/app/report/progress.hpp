#pragma once

#include <halogen/app/report/console.hpp>
#include <halogen/app/report/measured.hpp>
#include <halogen/simulators/loop/event_loop.hpp>

namespace halogen::detail {

/// The progress line. A terminal or a notebook gets it often, and a log at growing intervals.
class Progress {
public:
    /// Make it just before the first step.
    Progress(Console& console, const Simulation& simulation, const Goal& goal);

    /// Shows the line if it is due, with `monitors` at its end. It does not communicate.
    void update(const Measured& monitors);

private:
    Console& console_;
    const Simulation& simulation_;
    Goal goal_;
    double interval_, shown_at_;
    Index first_step_, shown_step_;
    double steps_per_second_ = 0;
};

}  // namespace halogen::detail
