#pragma once

#include <optional>

#include <halogen/simulators/options.hpp>

namespace halogen::detail {

/// Switches for --verify, and for Halogen's own tests and benchmarks. None changes the result.
struct TestSwitches {
    int variant = -1;       ///< Takes this one of the stepper's variants, cyclically, untuned.
    bool overlap = true;    ///< May step the interior while halos travel.
    bool loopback = false;  ///< Sends halos even where a rank is its own neighbour.
    bool poison = false;    ///< Fills new buffers with NaN.
    int graphs = -1;        ///< 1 to launch rounds as CUDA graphs and 0 not to, untuned.
};

/// All that a Simulation is made with: the user's options, and switches that users do not see.
struct EngineOptions : Options {
    EngineOptions(const Options& options, TestSwitches switches = {})
        : Options(options), switches(switches) {}

    TestSwitches switches;
};

/// A scope in which new simulators inherit the back end, threads, depth and transport of `outer`,
/// where their own options leave those automatic. `run` opens one, so that its flags also hold for
/// the simulators that a program's events make.
class InheritedOptions {
public:
    explicit InheritedOptions(const Options& outer);
    InheritedOptions(const InheritedOptions&) = delete;
    InheritedOptions& operator=(const InheritedOptions&) = delete;
    ~InheritedOptions();

    /// A model that was compiled without CUDA stays on the CPU.
    static EngineOptions applied_to(EngineOptions options, bool has_cuda_kernels);

private:
    std::optional<Options> enclosing_;
};

}  // namespace halogen::detail
