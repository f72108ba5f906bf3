// Acoustic waves in a tilted transversely isotropic medium (Zhang et al. 2011): two coupled fields,
// eighth order in space and second in time, with a sponge. Units are m, ms and km/s.
//
// It declares by hand the terms that Halogen finds in python/tti.py, and has the same bits.

#include <halogen/halogen.hpp>

using halogen::Coord;

struct Tti {
    struct Cell {
        float u, v;
        HALOGEN_FIELDS(Cell, u, v)
    };
    struct Medium {
        float vp, epsilon, delta, theta, phi, damp;
        HALOGEN_FIELDS(Medium, vp, epsilon, delta, theta, phi, damp)
    };
    // The axis of symmetry, and the first derivatives of u and v along it.
    struct Tilt {
        float axis[3];
        HALOGEN_FIELDS(Tilt, axis)
    };
    struct Slopes {
        float of_u, of_v;
        HALOGEN_FIELDS(Slopes, of_u, of_v)
    };
    using MediumTerms = std::tuple<Tilt>;
    using Terms = std::tuple<Slopes>;

    static constexpr auto name = "TTI";
    static constexpr auto stencil = halogen::box<3>(4);
    static constexpr bool remembers_previous = true;
    static constexpr int max_fused_steps = 0;
    static constexpr auto own = halogen::star<3>(0), near = halogen::star<3>(2);
    static constexpr std::tuple reads{
        halogen::read(&Medium::theta, own).in(Tilt{}),
        halogen::read(&Medium::phi, own).in(Tilt{}),
        halogen::read(&Cell::u, near).in(Slopes{}),
        halogen::read(&Cell::v, near).in(Slopes{}),
        halogen::read(&Tilt::axis, own).in(Slopes{}),
        halogen::read(&Slopes::of_u, near),
        halogen::read(&Slopes::of_v, near),
        halogen::read(&Tilt::axis, {{-2, 0, 0}, {-1, 0, 0}, {1, 0, 0}, {2, 0, 0}}).component(0),
        halogen::read(&Tilt::axis, {{0, -2, 0}, {0, -1, 0}, {0, 1, 0}, {0, 2, 0}}).component(1),
        halogen::read(&Tilt::axis, {{0, 0, -2}, {0, 0, -1}, {0, 0, 1}, {0, 0, 2}}).component(2),
        halogen::read(&Cell::u, halogen::star<3>(4)),
        halogen::read(&Cell::v, own),
        halogen::read(&Medium::vp, own),
        halogen::read(&Medium::epsilon, own),
        halogen::read(&Medium::delta, own),
        halogen::read(&Medium::damp, own)};

    std::int64_t sponge = 10;
    double frequency = 0.010;
    HALOGEN_PARAMETERS(Tti, sponge, frequency)
    static constexpr std::tuple help{
        halogen::parameter(&Tti::sponge, "Its width in cells").above(0),
        halogen::parameter(&Tti::frequency, "Of the Ricker wavelet, in kHz").above(0)};

    float inverse[3]{}, inverse_squared[3]{}, dt = 0, dt_squared = 0;

    void prepare(const halogen::GridInfo& grid) {
        for (const int i : {0, 1, 2}) {
            inverse[i] = static_cast<float>(1 / grid.spacing[i]);
            inverse_squared[i] = static_cast<float>(1 / grid.spacing[i] * (1 / grid.spacing[i]));
        }
        dt = static_cast<float>(grid.dt);
        dt_squared = static_cast<float>(grid.dt * grid.dt);
    }

    // Three flat layers, each faster and more tilted than the one before.
    Medium medium(const halogen::Site<3>& site) const {
        using halogen::math::pi;
        const double layer = std::floor(3 * (site.position.z + 0.5) / site.size.z);
        const auto width = static_cast<double>(sponge);
        double damp = 0;
        for (const int i : {0, 1, 2}) {
            const int at = site.position[i];
            const double deep = std::max(width - std::min(at, site.size[i] - 1 - at), 0.) / width;
            const double shape = deep - halogen::math::sin(2 * pi * deep) / (2 * pi);
            damp += 1.5 * halogen::math::log(1000.) / width * shape / site.spacing[i];
        }
        const auto narrow = [](double value) { return static_cast<float>(value); };
        return {narrow(1.5 + layer), narrow(0.1 * layer),  narrow(0.05 * layer),
                narrow(0.5 * layer), narrow(0.25 * layer), narrow(damp)};
    }

    HALOGEN_FN static Coord along(int axis, int cells) {
        return {axis == 0 ? cells : 0, axis == 1 ? cells : 0, axis == 2 ? cells : 0};
    }

    // Along one axis, from the values at offsets -2, -1, 1 and 2.
    HALOGEN_FN float derivative(int axis, const float (&f)[4]) const {
        constexpr auto w = halogen::stencil_weights<float, 4>(halogen::Difference::first);
        return inverse[axis] * (0 + w[1] * (f[2] - f[1]) + w[2] * (f[3] - f[0]));
    }

    HALOGEN_FN Tilt term(Tilt /*which*/, const auto& n) const {
        const Medium m = n.medium();
        const float sine = halogen::math::sin(m.theta);
        return Tilt{{sine * halogen::math::cos(m.phi), sine * halogen::math::sin(m.phi),
                     halogen::math::cos(m.theta)}};
    }

    HALOGEN_FN Slopes term(Slopes /*which*/, const auto& n) const {
        const Tilt tilt = n.term(Tilt{});
        Slopes slopes{};
        HALOGEN_UNROLL
        for (int i = 0; i < 3; ++i) {
            const Cell a = n(along(i, -2)), b = n(along(i, -1)), c = n(along(i, 1)),
                       d = n(along(i, 2));
            slopes.of_u += tilt.axis[i] * derivative(i, {a.u, b.u, c.u, d.u});
            slopes.of_v += tilt.axis[i] * derivative(i, {a.v, b.v, c.v, d.v});
        }
        return slopes;
    }

    HALOGEN_FN Cell update(const auto& n) const {
        constexpr auto w = halogen::stencil_weights<float, 8>(halogen::Difference::second);
        const Cell now = n(0, 0, 0), before = n.previous();
        float second[3], gzz_u = 0, gzz_v = 0;
        HALOGEN_UNROLL
        for (int i = 0; i < 3; ++i) {
            float around = 0, flux_u[4], flux_v[4];
            HALOGEN_UNROLL
            for (int k = 0; k < 4; ++k) {
                around += w[k + 1] * (n(along(i, k + 1)).u + n(along(i, -k - 1)).u);
                const Coord at = along(i, k < 2 ? k - 2 : k - 1);
                const float share = n.term(Tilt{}, at).axis[i];
                const Slopes slopes = n.term(Slopes{}, at);
                flux_u[k] = share * slopes.of_u;
                flux_v[k] = share * slopes.of_v;
            }
            second[i] = inverse_squared[i] * (w[0] * now.u + around);
            gzz_u += derivative(i, flux_u);
            gzz_v += derivative(i, flux_v);
        }
        const Medium m = n.medium();
        const float across = second[0] + second[1] + second[2] - gzz_u;
        const float root = std::sqrt(1 + 2 * m.delta);
        const float hu = (1 + 2 * m.epsilon) * across + root * gzz_v, hv = root * across + gzz_v;
        const float mass = 1 / (m.vp * m.vp), loss = m.damp * dt;
        return {(mass * (2 * now.u - before.u) + loss * now.u + dt_squared * hu) / (mass + loss),
                (mass * (2 * now.v - before.v) + loss * now.v + dt_squared * hv) / (mass + loss)};
    }
};

// A Ricker wavelet in the middle.
void shoot(halogen::Simulator<Tti>& sim) {
    const halogen::Geometry& grid = sim.grid();
    const double f = sim.model().frequency, steps = 2 / f / sim.dt();
    if (steps > 1e7) throw halogen::InputError("the frequency must be over 2e-7 / dt");
    halogen::Point middle;
    for (const int i : {0, 1, 2}) middle[i] = grid.origin[i] + grid.size[i] * grid.spacing[i] / 2;
    std::vector<float> samples;
    for (int step = 0; step < steps; ++step) {
        const double phase = halogen::math::pi * f * (sim.dt() * step - 1 / f);
        samples.push_back(
            static_cast<float>((1 - 2 * phase * phase) * halogen::math::exp(-phase * phase)));
    }
    sim.inject(&Tti::Cell::u, {middle}, samples);
    sim.inject(&Tti::Cell::v, {middle}, samples);
}

int main(int argc, char** argv) {
    return halogen::run<Tti>(argc, argv,
                             {.size = {160, 160, 160},
                              .steps = 400,
                              .spacing = {10},
                              .dt = 0.8,
                              .description = "Acoustic waves in tilted layers, in m, ms and km/s."},
                             {.sources = shoot});
}
