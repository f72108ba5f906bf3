// Acoustic waves in two dimensions, by the scheme of acoustic.hpp. Probes are receivers.
// A shot over a velocity model in m/s, whose first row is the surface:
//
//   wave2d --init velocity=marmousi.npy --spacing 25 --until 4 --frequency 6
//          --free-surface --source-y 50 --probe-file receivers.csv

#include "acoustic.hpp"

struct Wave2d : Acoustic<2> {
    HALOGEN_PARAMETERS(Wave2d, speed, frequency, amplitude, source_x, source_y, sponge,
                       free_surface)
};

int main(int argc, char** argv) {
    return halogen::run<Wave2d>(
        argc, argv,
        {.size = {512, 512},
         .steps = 1200,
         .spacing = {10},
         .dt = 0.001,
         .description = "Acoustic waves from a point source, in 2-D. The source's place is "
                        "measured from the low corner; a negative one means the middle.",
         .length_unit = "m"},
        {.configure =
             [](const Wave2d& model, halogen::RunOptions& options) {
                 if (model.free_surface) options.boundary = "fixed:0,y-=antimirror";
             },
         .events = check_stability<Wave2d>,
         .sources = shoot<Wave2d>});
}
