// A hump of water spreads over a sea 100 km wide, round an island and up a coast.
//
//   tsunami --size 1024x1024 --snapshot-interval 100
//   tsunami --init bed=coast.tif --init-missing nearest --until 600

#include "tsunami.hpp"

#include <halogen/halogen.hpp>

int main(int argc, char** argv) {
    const auto configure = [](Tsunami& /*model*/, halogen::RunOptions& options) {
        if (options.spacing == halogen::Point{})  // Neither a flag nor a file has given it.
            options.spacing = {1e5 / std::max(options.size.x, options.size.y)};
    };
    return halogen::run<Tsunami>(
        argc, argv,
        {.size = {256, 256},
         .until = 1500,
         .spacing = {0},
         .images = {.field = "surface"},
         .description = "Shallow water over any bed. It chooses its own dt.",
         .length_unit = "m"},
        {.configure = configure});
}
