#pragma once

// The simulators of these tests behind one interface, so that each model is compiled once.

#include <functional>
#include <memory>
#include <string>

#include <halogen/fields/recorder.hpp>
#include <halogen/simulators/loop/simulation.hpp>
#include <halogen/simulators/options.hpp>

namespace io_test {

class Run {
public:
    virtual ~Run() = default;

    virtual halogen::detail::Simulation& simulation() = 0;
    virtual void run_to(halogen::Index step) = 0;
    virtual void call_every(halogen::Index steps, std::function<void()> event) = 0;

    template <class Recorder>
    void every(halogen::Index steps, Recorder recorder) {
        add(steps, std::make_unique<Recorder>(std::move(recorder)));
    }

private:
    virtual void add(halogen::Index steps, std::unique_ptr<halogen::detail::Recorder> recorder) = 0;
};

/// `value` is x + 100 y + 10000 z + 1000000 step. The outputs are `pair`, which is (x, -y) and lies
/// half a cell along x, and `odd`, which says whether x is.
std::unique_ptr<Run> ramp(int dims, const halogen::Options& options);

/// A 2-D wave in which every kind of saved state matters: fields of several types, a previous
/// level, a medium, a table, parameters, random numbers and time. With `usual` false, its
/// parameters, table and medium are others.
std::unique_ptr<Run> pond(const halogen::Options& options, bool usual = true);

}  // namespace io_test
