#pragma once

// A simulation's state across ranks, as input and output see it. simulators/ implements it and io/
// uses it, so that neither knows the other. Only the thread that steps may call it.

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <halogen/comm/communicator.hpp>
#include <halogen/core/boundary.hpp>
#include <halogen/core/clock.hpp>
#include <halogen/core/field.hpp>
#include <halogen/core/geometry.hpp>
#include <halogen/storage/event.hpp>
#include <halogen/storage/pool.hpp>

namespace halogen::detail {

struct Parameter {
    std::string name;
    Scalar value;
};

/// All that a restart needs besides the fields. It is the same on every rank.
struct Settings {
    Geometry geometry;
    Index step = 0;
    Clock clock;
    std::uint64_t seed = 0;
    Boundaries boundaries{};
    std::vector<Parameter> parameters;
    std::map<std::string, double> values;        ///< What events remember.
    std::vector<std::vector<std::byte>> tables;  ///< The model's tables, in member order.

    double time() const { return clock.time_at(step); }
};

/// What files say of a run besides its state. It is the same on every rank; a restart restores it.
struct History {
    std::string run;  ///< Tells this run's checkpoints from another's; empty before the first.
    Index restart_step = -1;                   ///< Of the checkpoint that was restored, if any.
    std::map<std::string, std::string> notes;  ///< Stored in every snapshot and checkpoint.
};

/// Collects the values of some cells, step after step, in the memory where the grid is.
class Sampler {
public:
    virtual ~Sampler() = default;
    /// Collective, but does not wait for the device. At most `capacity` calls between drains.
    virtual void sample() = 0;
    /// Collective. For each field, its samples since the last drain as (sample, point, component),
    /// complete on every rank.
    virtual std::vector<std::vector<std::byte>> drain() = 0;
};

class State {
public:
    virtual ~State() = default;

    virtual const Communicator& communicator() const = 0;
    virtual const Schema& schema() const = 0;
    virtual const Geometry& geometry() const = 0;
    /// This rank's cells. Load balancing changes them between steps.
    virtual Box owned() const = 0;
    virtual Index step() const = 0;
    virtual double time() const = 0;

    virtual Settings settings() const = 0;
    /// Collective. Takes over saved settings; the size must be this grid's. Parameters are matched
    /// by name. The caller then writes every cell, previous and medium field, in the schema's
    /// order.
    virtual void restore(const Settings& settings) = 0;

    /// Host memory for `read` and `write`, pinned where the grid is on a GPU. Any thread may
    /// release a block, and a holder keeps the pool alive.
    virtual std::shared_ptr<Pool> staging() = 0;

    /// Collective; must come before `read` of an output field, after each step or change.
    virtual void refresh_halos() = 0;
    /// Not collective. Copies the cells `box.low + k * stride` within `box`, which this rank must
    /// own, to `out` as (z, y, x, component). The values are those at the call; they have arrived
    /// once the event has completed, for which any thread may wait.
    [[nodiscard]] virtual Event read(int field, const Box& box, Coord stride, void* out) = 0;

    /// Collective; must come before `write`, with or without cells to write on this rank. Write
    /// media before cells, for `initial` to see them.
    virtual void begin_write(int field) = 0;
    /// Not collective. The inverse of `read` with stride 1; `in` is free on return.
    virtual void write(int field, const Box& box, const void* in) = 0;

    /// Collective. `fields` are cell, medium or output fields. It must not outlive this state.
    virtual std::unique_ptr<Sampler> sampler(std::span<const Coord> points,
                                             std::span<const int> fields, int capacity) = 0;

    /// Collective. Throws Error on all ranks if the guard is on and a cell is NaN or infinite.
    /// Free when nothing has changed since the last call.
    virtual void check_finite() = 0;
    /// Collective. Calls `flush` of every recorder; a checkpoint does so before it is written.
    virtual void flush_recorders() = 0;

    History history;  ///< Kept by io/ and the app.
};

}  // namespace halogen::detail
