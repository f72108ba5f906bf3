// What a dielectric body scatters of a plane pulse that travels along z, with E along x: Maxwell's
// equations on Yee's grid, for the scattered field alone, in cells and with light's speed as 1.
// Spectra give the fields at one wavelength, and so the power that leaves: the monitor
// `cross_section` is that over the incident intensity.
//
//   scatter3d --radius 10 --wavelength 40
//   scatter3d --init permittivity=body.npy

#include "absorber.hpp"

using halogen::Coord;
using halogen::offset;
using halogen::read;

struct Scatter3d {
    struct Cell {
        float ex, ey, ez, hx, hy, hz;
        float ax[2], ay[2], az[2], bx[2], by[2], bz[2];  // The layers' memories of E and of H.
        HALOGEN_FIELDS(Cell, ex, ey, ez, hx, hy, hz, ax, ay, az, bx, by, bz)
    };
    struct Medium {
        float permittivity;
        HALOGEN_FIELDS(Medium, permittivity)
    };
    struct Monitors {
        double cross_section;
        HALOGEN_FIELDS(Monitors, cross_section)
    };
    using C = Cell;
    static constexpr auto stencil = halogen::star<3>(1);
    static constexpr int stages = 2;
    using Writes = halogen::Stages<halogen::Fields<&C::hx, &C::hy, &C::hz, &C::ax, &C::ay, &C::az>,
                                   halogen::Fields<&C::ex, &C::ey, &C::ez, &C::bx, &C::by, &C::bz>>;
    using Layers = std::tuple<Absorbing<&C::ax, &C::bx, 0>, Absorbing<&C::ay, &C::by, 1>,
                              Absorbing<&C::az, &C::bz, 2>>;
    static constexpr std::tuple offsets{offset(&C::ex, {0.5, 0, 0}), offset(&C::hx, {0, 0.5, 0.5}),
                                        offset(&C::ey, {0, 0.5, 0}), offset(&C::hy, {0.5, 0, 0.5}),
                                        offset(&C::ez, {0, 0, 0.5}), offset(&C::hz, {0.5, 0.5, 0})};

    static constexpr auto own = [](int stage, auto... fields) {
        return std::tuple{read(fields, {{0, 0, 0}}).stage(stage)...};
    };
    static constexpr auto curled = [](int stage, auto field, int axis) {
        const int side = stage == 0 ? 1 : -1;
        return read(field, {{}, along((axis + 1) % 3, side), along((axis + 2) % 3, side)})
            .stage(stage);
    };
    static constexpr std::tuple reads{
        own(0, &C::hx, &C::hy, &C::hz, &C::ax, &C::ay, &C::az),
        curled(0, &C::ex, 0),
        curled(0, &C::ey, 1),
        curled(0, &C::ez, 2),
        own(1, &C::ex, &C::ey, &C::ez, &C::bx, &C::by, &C::bz),
        curled(1, &C::hx, 0),
        curled(1, &C::hy, 1),
        curled(1, &C::hz, 2),
        read(&Medium::permittivity, {{}, along(0, 1), along(1, 1), along(2, 1)}).stage(1)};

    double radius = 10, refraction = 1.5;
    double wavelength = 40;
    HALOGEN_PARAMETERS(Scatter3d, radius, refraction, wavelength)
    static constexpr std::tuple help{
        halogen::parameter(&Scatter3d::radius, "Of a sphere in the middle"),
        halogen::parameter(&Scatter3d::refraction, "The sphere's index").at_least(1),
        halogen::parameter(&Scatter3d::wavelength, "In cells").at_least(4).at_most(1000)};

    Absorber absorber{};
    halogen::Table<float> rise{};  // Of the incident E in a step, by step and then z.
    float dt = 0;

    // The slope of a Gaussian, whose spectrum peaks at the wavelength.
    double spread() const { return wavelength / (std::sqrt(2.) * halogen::math::pi); }
    double incident(double time) const {
        const double s = time / spread() - 5;
        return s * halogen::math::exp(-s * s);
    }

    void prepare(const halogen::GridInfo& grid) {
        if (!(grid.spacing == halogen::Point{1, 1, 1}) || grid.dt > 0.57 || grid.dt < 0.01)
            throw halogen::InputError("the spacing must be 1, and dt from 0.01 to 0.57");
        dt = static_cast<float>(grid.dt);
        absorber.prepare(grid.dt, 0.2 * grid.dt / wavelength);
        std::vector<float> values;
        for (int step = 0; step * grid.dt < 10 * spread() + grid.size.z; ++step)
            for (int z = 0; z < grid.size.z; ++z)
                values.push_back(static_cast<float>(incident((step + 1) * grid.dt - z) -
                                                    incident(step * grid.dt - z)));
        rise = values;
    }

    // The mean over the cell, near enough.
    Medium medium(const halogen::Site<3>& site) const {
        double squared = 0;
        for (const int axis : {0, 1, 2}) {
            const double distance = site.position[axis] + 0.5 - 0.5 * site.size[axis];
            squared += distance * distance;
        }
        const double filled = std::clamp(radius + 0.5 - std::sqrt(squared), 0., 1.);
        return {static_cast<float>(1 + filled * (refraction * refraction - 1))};
    }

    template <int Axis, int High, auto Field>
    HALOGEN_FN float slope(const auto& n, float& memory) const {
        const int place = 2 * n.position()[Axis] + 1 + High;
        return absorber.stretch(n(along(Axis, High)).*Field - n(along(Axis, High - 1)).*Field,
                                memory,
                                n.has(Axis == 0   ? &C::ax
                                      : Axis == 1 ? &C::ay
                                                  : &C::az),
                                place, 2 * n.size()[Axis] - place);
    }

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        Cell c = n(0, 0, 0);
        if constexpr (stage == 0) {
            c.hx -= dt * (slope<1, 1, &C::ez>(n, c.ay[0]) - slope<2, 1, &C::ey>(n, c.az[1]));
            c.hy -= dt * (slope<2, 1, &C::ex>(n, c.az[0]) - slope<0, 1, &C::ez>(n, c.ax[1]));
            c.hz -= dt * (slope<0, 1, &C::ey>(n, c.ax[0]) - slope<1, 1, &C::ex>(n, c.ay[1]));
        } else {
            // E runs from one cell to the next, through both in series.
            const auto inverse = [&](int axis) {
                const float here = n.medium().permittivity,
                            next = n.medium(along(axis, 1)).permittivity;
                return 0.5F * (here + next) / (here * next);
            };
            const float driven = (1 - inverse(0)) * rise[n.step() * n.size().z + n.position().z];
            c.ex += dt * inverse(0) *
                        (slope<1, 0, &C::hz>(n, c.by[0]) - slope<2, 0, &C::hy>(n, c.bz[1])) -
                    driven;
            c.ey += dt * inverse(1) *
                    (slope<2, 0, &C::hx>(n, c.bz[0]) - slope<0, 0, &C::hz>(n, c.bx[1]));
            c.ez += dt * inverse(2) *
                    (slope<0, 0, &C::hy>(n, c.bx[0]) - slope<1, 0, &C::hx>(n, c.by[1]));
        }
        return c;
    }

    Monitors monitors(auto& sim) const { return Monitors{sim.value("cross_section")}; }
};

// The power through the faces of a box of that size, less its first cells. Yee's grid conserves it
// exactly if E on a face is taken with H half a cell before.
double cross_section(const halogen::Spectra& spectra, Coord size, const Scatter3d& model) {
    const double pi = halogen::math::pi,
                 lag = pi * model.dt / model.wavelength;  // H is half a step late.
    const auto index = [&](Coord p) { return p.x + size.x * (p.y + halogen::Index{size.y} * p.z); };
    double power = 0;
    for (int pair = 0; pair < 6; ++pair) {
        const int axis = pair / 2, of_e = (axis + 1 + pair % 2) % 3, of_h = 3 - axis - of_e;
        const auto e = spectra.values({'e', "xyz"[of_e]}), h = spectra.values({'h', "xyz"[of_h]});
        const auto flow = [&](Coord p) {
            const auto product = e[index(p)] * std::conj(h[index(p - along(axis, 1))]);
            return product.real() * halogen::math::cos(lag) +
                   product.imag() * halogen::math::sin(lag);
        };
        for (int i = 1; i < size[of_e] - 1; ++i) {
            for (int j = 1; j < size[of_h] - 1; ++j) {
                const Coord p = along(of_e, i) + along(of_h, j);
                power += (pair % 2 == 0 ? 1 : -1) *
                         (flow(p + along(axis, size[axis] - 1)) - flow(p + along(axis, 1)));
            }
        }
    }
    return power / (model.spread() * model.spread() * pi / 2 * halogen::math::exp(-1.));
}

int main(int argc, char** argv) {
    std::string file;
    const auto events = [&](halogen::Simulator<Scatter3d>& sim) {
        const Coord margin{Absorber::width + 1, Absorber::width + 1, Absorber::width + 1};
        const halogen::Box box{margin, sim.grid().size - margin};
        if (!(sim.min(&Scatter3d::Medium::permittivity) >= 1))
            throw halogen::InputError("the permittivity must be at least 1");
        const halogen::Spectra spectra(
            file, {1 / sim.model().wavelength},
            {.fields = {"ex", "ey", "ez", "hx", "hy", "hz"}, .box = box});
        sim.every(halogen::Time{sim.model().wavelength / 10}, spectra);
        sim.every(100, [=](auto& s) {
            s.value("cross_section") = cross_section(spectra, box.size(), s.model());
        });
    };
    return halogen::run<Scatter3d>(
        argc, argv,
        {.size = {56, 56, 56},
         .steps = 600,
         .dt = 0.5,
         .probe_fields = {"ex", "ey", "ez"},
         .snapshots = {.fields = {"ex", "ey", "ez", "hx", "hy", "hz"}},
         .description =
             "A body's cross-section for scattering light. Keep it 15 cells from the faces."},
        {.configure =
             [&](const Scatter3d& /*model*/, halogen::RunOptions& options) {
                 options.spacing = {1};  // Lengths are in cells, whatever a file's coordinates are.
                 if (options.output != "none") file = options.output + "/spectra.hdf";
             },
         .events = events});
}
