#pragma once

#include <halogen/app/flags/request.hpp>
#include <halogen/io/input/placement.hpp>

namespace halogen::detail {

// Collective. Each throws InputError.

/// What the files of --init and --forcing say of the grid. Axes without coordinates keep the
/// request's spacing and origin. It refuses files on different grids and, unless the user has typed
/// the spacing, a file whose unit cannot be converted to the program's.
InputGrid input_grid(const Communicator& ranks, const Request& request, bool spacing_is_typed);

/// Does what --init asks.
void load_inputs(Simulation& simulation, const Request& request);

/// Why a run cannot begin with that medium.
std::string unfilled_medium_text(const std::string& field);

/// Opens the files of --forcing, and has the loop follow them. A checkpoint holds the media, so a
/// restart needs `applies_now` only if flags have changed. What it returns throws if the run's end
/// is known, and past a file's.
std::function<void()> add_forcing(Simulation& simulation, EventLoop* loop, const Request& request,
                                  bool applies_now);

}  // namespace halogen::detail
