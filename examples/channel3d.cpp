// Flow that a body force drives along x, between walls and around obstacles: D3Q19 lattice
// Boltzmann with two relaxation times, in cells and steps. Walls lie halfway between solid and
// fluid cells. With no obstacle the flow is Poiseuille's.
//
//   channel3d --radius 8
//   channel3d --init solid=rock.npy

#include "channel3d.hpp"

int main(int argc, char** argv) {
    return halogen::run<Channel3d>(
        argc, argv,
        {.size = {96, 34, 32},
         .steps = 5000,
         .boundary = "periodic",
         .description = "Flow through a channel with obstacles, by lattice Boltzmann."});
}
