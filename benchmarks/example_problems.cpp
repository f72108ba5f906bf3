// The models of examples, with their own defaults.

#include "../examples/channel3d.hpp"
#include "../examples/windtunnel.hpp"
#include "problem.hpp"

std::vector<bench::Problem> bench::example_problems() {
    Problem channel = lone_problem<Channel3d>("channel3d", 156, 384, 192);
    channel.periodic = true;
    Problem tunnel =
        lone_problem<WindTunnel<halogen::Half>, halogen::Half>("windtunnel", 78, 384, 192);
    tunnel.on_gpu.x = 512;
    tunnel.on_cpu.x = 256;
    Problem fdtd = problem<Fdtd, float>("fdtd", 48, 512, 320);
    fdtd.dt = 0.5;
    return {channel, tunnel, fdtd};
}
