// Air that flows along x round a sphere, or round any `solid`, in cells and steps. The populations
// take 16 bits each, and the drag is a monitor.
//
//   windtunnel --reynolds 1000 --monitor-every 100
//   windtunnel --init solid=car.npy --diameter 40
//   windtunnel --init solid=car.stl:length=60,centre=55x40x40 --diameter 30

#include "windtunnel.hpp"

int main(int argc, char** argv) {
    return halogen::run<WindTunnel<halogen::Half>>(
        argc, argv,
        {.size = {160, 80, 80},
         .steps = 4000,
         .description = "Flow round a body and its drag, by lattice Boltzmann in 16 bits."});
}
