#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <halogen/app/extras.hpp>
#include <halogen/simulators/loop/event_loop.hpp>

namespace halogen::detail {

/// A Simulator of a type known at run time.
struct AnySimulator {
    std::shared_ptr<void> object;
    Simulation* simulation = nullptr;
    EventLoop* loop = nullptr;

    /// Calls a program's `start` or `sources`, which concern one member at a time.
    void call_for_each_member(const std::function<void(void*)>& extra) const;
};

/// A model's monitors. `values` is its Monitors struct.
struct MonitorType {
    std::vector<FieldInfo> fields;
    std::size_t size = 0;
    std::function<void(void* simulator, void* values)> measure;
    std::function<bool(const void* model, const void* values)> converged;
};

/// The arguments of `run`, without the model's type. A function that it does not have is null.
struct Program {
    // Defined out of line, so that they are not compiled again with each model.
    Program(const ModelType& type, const void* sample, const RunOptions& preset,
            const std::vector<HostFlag>& own_flags);
    Program(const Program&);
    Program& operator=(const Program&) = delete;
    ~Program();

    ModelInstance model;
    RunOptions defaults;
    std::vector<HostFlag> flags;
    std::function<AnySimulator(const ModelInstance& model, const Options& options)> make{};
    std::function<void(void* model, RunOptions& options)> configure{};
    std::function<void(void* simulator)> start{}, events{}, sources{};
    MonitorType monitors{};
};

/// Returns the exit status, unless it has to abort the job.
int run_program(int argc, char** argv, const Program& program);

}  // namespace halogen::detail
