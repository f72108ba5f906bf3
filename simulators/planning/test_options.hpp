#pragma once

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

struct TestOptions : Options {
    TestOptions(const Options& options, TestSwitches switches = {})
        : Options(options), switches(switches) {}

    TestSwitches switches;
};

}  // namespace halogen::detail
