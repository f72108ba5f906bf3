// The models of wave2d and wave3d, with a source that sounds for as long as any benchmark takes.

#include "../examples/acoustic.hpp"
#include "problem.hpp"

namespace bench {

template <int Dims>
struct Shot : ::Acoustic<Dims> {
    // On a CPU, the faint edge of a wave in silence would time the arithmetic of subnormal numbers.
    typename Shot::Cell initial(const halogen::Site<Dims>& site) const {
        return {static_cast<float>(site.random())};
    }
    static void start(halogen::Simulator<Shot>& sim) {
        sim.set(&Shot::frequency, 0.003);
        shoot(sim);
    }
};

std::vector<Problem> wave_problems() {
    std::vector problems{lone_problem<Shot<2>>("wave2d", 16, 16384, 8192),
                         lone_problem<Shot<3>>("wave3d", 16, 768, 384)};
    for (Problem& problem : problems) {
        problem.spacing = 10;
        problem.dt = 0.001;
    }
    return problems;
}

}  // namespace bench
