// Acoustic waves in three dimensions, by the scheme of acoustic.hpp, with a sponge on every face.
// Probes are receivers.
//
//   wave3d --init velocity=salt.h5:vp --spacing 20 --until 2 --probe-file receivers.csv

#include "acoustic.hpp"

struct Wave3d : Acoustic<3> {
    HALOGEN_PARAMETERS(Wave3d, speed, frequency, amplitude, source_x, source_y, source_z, sponge)
};

int main(int argc, char** argv) {
    return halogen::run<Wave3d>(
        argc, argv,
        {.size = {160, 160, 160},
         .steps = 400,
         .spacing = {10},
         .dt = 0.001,
         .description = "Acoustic waves from a point source, in 3-D. The source's place is "
                        "measured from the low corner; a negative one means the middle.",
         .length_unit = "m"},
        {.events = check_stability<Wave3d>, .sources = shoot<Wave3d>});
}
