#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <halogen/simulators/planning/engine_options.hpp>

namespace halogen::detail {
class EventLoop;
class Simulation;
}  // namespace halogen::detail

namespace bench {

using halogen::Coord;
using halogen::Index;

/// A grid that can be stepped, by Halogen or by a plain loop.
class Runner {
public:
    virtual ~Runner() = default;
    /// Returns when the steps are done.
    virtual void run(Index steps) = 0;
    /// As (number, z, y, x).
    virtual std::vector<std::byte> cells() = 0;
    /// Null for a plain loop.
    virtual halogen::detail::Simulation* simulation() { return nullptr; }
    virtual halogen::detail::EventLoop* loop() { return nullptr; }
};

/// A model, with the ways to step it.
struct Problem {
    std::string name;
    int dims;
    int bytes;  ///< What a step without fusion must move for each cell.
    Coord on_gpu, on_cpu;
    std::function<std::unique_ptr<Runner>(const halogen::detail::EngineOptions&)> halogen;
    /// Starts from Halogen's first cells on a small grid, and repeats them on a larger one. May be
    /// empty.
    std::function<std::unique_ptr<Runner>(const halogen::Options&, Coord small, double ghosts)>
        plain{};
    double ghosts = 0;  ///< The value at the fixed faces.
    bool periodic = false;
    double dt = 1, spacing = 1;
};

std::vector<Problem> heat_problems();
std::vector<Problem> other_problems();
std::vector<Problem> fluid_problems();
std::vector<Problem> example_problems();
std::vector<Problem> staged_problems();
std::vector<Problem> wave_problems();

}  // namespace bench
