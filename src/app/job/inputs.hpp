#pragma once

#include <halogen/app/flags/request.hpp>
#include <halogen/app/report/console.hpp>

namespace halogen::detail {

// Collective. Each throws InputError.

/// Does what --init asks.
void load_inputs(Simulation& simulation, const Request& request, Console& console);

/// Opens the files of --forcing, and has the loop follow them. A checkpoint holds the media, so a
/// restart needs `applies_now` only if flags have changed. What it returns throws if the run's end
/// is known, and past a file's.
std::function<void()> add_forcing(Simulation& simulation, EventLoop* loop, const Request& request,
                                  bool applies_now, Console& console);

}  // namespace halogen::detail
