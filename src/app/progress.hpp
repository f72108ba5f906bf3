#pragma once

#include <halogen/app/console.hpp>
#include <halogen/simulators/engine.hpp>

namespace halogen::detail {

/// The progress line: often on a terminal, and ever more rarely in a log.
class Progress {
public:
    /// Make it just before the first step.
    Progress(Console& console, const Engine& engine, const Goal& goal);

    /// Shows the line if it is due, with `monitors` at its end. It does not communicate.
    void update(const std::string& monitors);

private:
    Console& console_;
    const Engine& engine_;
    Goal goal_;
    double interval_, shown_at_;
    Index shown_step_;
    double steps_per_second_ = 0;
};

}  // namespace halogen::detail
