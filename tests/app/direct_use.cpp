// The heat model in a program that uses Simulator without run, on a grid so small that it cools.

#include <cstdio>

#include <halogen/halogen.hpp>

#define main heat2d_main
#include "../../examples/heat2d.cpp"  // NOLINT(bugprone-suspicious-include): it has no header.
#undef main

int main(int argc, char** argv) {
    halogen::Environment mpi(argc, argv);  // starts MPI only if the host program has not
    halogen::Simulator sim(Heat{.alpha = 0.1}, {.size = {24, 24}});
    sim.every(100, halogen::Snapshots("out"));
    // clang-format off
    sim.every(10, [](auto& s) { if (s.max(&Heat::Cell::temperature) < 60) s.stop(); });
    // clang-format on
    sim.run_to(10'000);

    if (sim.rank() == 0) std::printf("%lld\n", static_cast<long long>(sim.step()));
}
