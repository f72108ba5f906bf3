// Acoustic waves in three dimensions, by the scheme of wave2d: eighth order in space and second in
// time, with a Ricker wavelet at one point and a sponge on every face. Probes are receivers.
//
//   wave3d --init velocity=salt.h5:vp --spacing 20 --until 2 --probe-file receivers.csv

#include <sstream>

#include <halogen/halogen.hpp>

struct Wave3d {
    struct Cell {
        float pressure;
        HALOGEN_FIELDS(Cell, pressure)
    };
    struct Medium {
        float velocity;
        HALOGEN_FIELDS(Medium, velocity)
    };
    static constexpr auto stencil = halogen::star<3>(4);
    static constexpr bool remembers_previous = true;

    float speed = 1500;     // Everywhere, unless --init velocity=FILE.
    double frequency = 10;  // The wavelet's peak. It is centred on the time 1.5 / frequency.
    double amplitude = 1;
    // From the grid's low corner; negative for the middle.
    double source_x = -1, source_y = -1, source_z = -1;
    int sponge = 30;  // Its width in cells.
    HALOGEN_PARAMETERS(Wave3d, speed, frequency, amplitude, source_x, source_y, source_z, sponge)

    halogen::Coord source{};
    halogen::Table<float> wavelet{};
    float dt_over_dx = 0, absorption = 0;

    void prepare(const halogen::GridInfo& grid) {
        const double dx = grid.spacing.x, steps = 3 / (frequency * grid.dt);
        if (grid.spacing.y != dx || grid.spacing.z != dx)
            throw halogen::InputError("the cells must be cubes");
        if (!(steps > 0 && steps < 1e7))
            throw halogen::InputError("the frequency must be positive, and over 3e-7 / dt");
        for (const int axis : {0, 1, 2}) {
            const double at = halogen::Point{source_x, source_y, source_z}[axis] / dx;
            if (!(at < grid.size[axis])) throw halogen::InputError("the source is off the grid");
            source[axis] = at < 0 ? grid.size[axis] / 2 : static_cast<int>(at);
        }
        std::vector<float> values;
        for (int step = 0; step < steps; ++step) {
            const double phase = halogen::math::pi * (frequency * step * grid.dt - 1.5);
            const double ricker = (1 - 2 * phase * phase) * halogen::math::exp(-phase * phase);
            values.push_back(static_cast<float>(amplitude * ricker / dx));
        }
        wavelet = values;
        dt_over_dx = static_cast<float>(grid.dt / dx);
        absorption = sponge > 0 ? static_cast<float>(20.0 / sponge / sponge / sponge) : 0;
    }

    Medium medium(const halogen::Site<3>& /*site*/) const { return {speed}; }

    HALOGEN_FN Cell update(const auto& n) const {
        constexpr float weight[] = {-205.F / 72, 8.F / 5, -1.F / 5, 8.F / 315, -1.F / 560};
        const float p = n(0, 0, 0).pressure;
        float laplacian = 3 * weight[0] * p;
        HALOGEN_UNROLL
        for (int k = 1; k <= 4; ++k)
            laplacian += weight[k] * ((n(-k, 0, 0).pressure + n(k, 0, 0).pressure) +
                                      (n(0, -k, 0).pressure + n(0, k, 0).pressure) +
                                      (n(0, 0, -k).pressure + n(0, 0, k).pressure));

        const halogen::Coord at = n.position(), rest = n.size() - at;
        const float pulse = wavelet[n.step()];
        laplacian += at == source ? pulse : 0;

        // The sponge slows the change of pressure, with the square of the depth into it.
        const float courant = n.medium().velocity * dt_over_dx;
        const auto x = static_cast<float>(std::max({sponge - at.x, sponge + 1 - rest.x, 0}));
        const auto y = static_cast<float>(std::max({sponge - at.y, sponge + 1 - rest.y, 0}));
        const auto z = static_cast<float>(std::max({sponge - at.z, sponge + 1 - rest.z, 0}));
        const float kept = std::max(1 - absorption * courant * (x * x + (y * y + z * z)), 0.F);
        return Cell{p + kept * (p - n.previous().pressure + courant * courant * laplacian)};
    }
};

void check_stability(halogen::Simulator<Wave3d>& sim) {
    const double fastest = sim.norm_max(&Wave3d::Medium::velocity);
    const double limit = 0.45 * sim.grid().spacing.x / fastest;
    if (sim.dt() > limit)
        throw halogen::InputError(
            "the time step is unstable at the highest velocity: give a --dt "
            "below " +
            (std::ostringstream() << limit).str());
}

int main(int argc, char** argv) {
    return halogen::run<Wave3d>(
        argc, argv,
        {.size = {160, 160, 160},
         .steps = 400,
         .spacing = {10},
         .dt = 0.001,
         .description = "Acoustic waves from a point source, in 3-D. The source's place is "
                        "measured from the low corner; a negative one means the middle."},
        {.events = check_stability});
}
