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
};

/// A model's monitors. `values` is its Monitors struct.
struct MonitorType {
    std::vector<FieldInfo> fields;
    std::size_t size = 0;
    void (*measure)(void* simulator, void* values) = nullptr;
    bool (*converged)(const void* model, const void* values) = nullptr;
};

/// The arguments of `run`, without the model's type. What the program lacks is null.
struct Program {
    // Compiled once, and not with each model.
    Program(const ModelType& type, const void* sample, const RunOptions& preset,
            const std::vector<HostFlag>& own_flags);
    Program(const Program&);
    Program& operator=(const Program&) = delete;
    ~Program();

    ModelInstance model;
    RunOptions defaults;
    std::vector<HostFlag> flags;
    AnySimulator (*make)(const void* model, const Options& options) = nullptr;
    std::function<void(void* model, RunOptions& options)> configure{};
    std::function<void(void* simulator)> start{}, events{}, sources{};
    MonitorType monitors{};
};

/// Returns the exit status, unless it has to abort the job.
int run_program(int argc, char** argv, const Program& program);

}  // namespace halogen::detail
