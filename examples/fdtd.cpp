// Maxwell's equations on Yee's staggered grid, in units where light's speed is 1. A pulse of
// current rings a perfectly conducting box, and a probe hears its resonances:
//
//   fdtd --size 40x30x20 --steps 20000 --probe 11,7,5

#include "fdtd.hpp"

int main(int argc, char** argv) {
    return halogen::run<Fdtd>(argc, argv,
                              {.size = {96, 80, 64},
                               .steps = 1000,
                               .dt = 0.5,
                               .description = "Electromagnetic waves in a conducting box."});
}
