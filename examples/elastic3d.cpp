// Elastic waves from a point force: velocity and stress on a staggered grid, to fourth order in
// space. Depth is z, under a free surface, and the other faces absorb. Units are SI.
//
//   elastic3d --probe 900,600,0 --probe-interpolation sinc
//   elastic3d --init vp=vp.npy --init vs=vs.npy --init density=rho.npy --probe-file stations.csv

#include "absorber.hpp"
#include "ricker.hpp"

using halogen::offset;
using halogen::read;

struct Elastic3d {
    struct Cell {
        float vx, vy, vz, xx, yy, zz, yz, xz, xy;
        float sx[3], sy[3], sz[3], mx[3], my[3],
            mz[3];  // The layers' memories of stress and motion.
        HALOGEN_FIELDS(Cell, vx, vy, vz, xx, yy, zz, yz, xz, xy, sx, sy, sz, mx, my, mz)
    };
    struct Medium {
        float vp, vs, density;
        HALOGEN_FIELDS(Medium, vp, vs, density)
    };
    using C = Cell;
    static constexpr auto stencil = halogen::star<3>(2);
    static constexpr int stages = 2;
    using Writes = halogen::Stages<
        halogen::Fields<&C::vx, &C::vy, &C::vz, &C::sx, &C::sy, &C::sz>,
        halogen::Fields<&C::xx, &C::yy, &C::zz, &C::yz, &C::xz, &C::xy, &C::mx, &C::my, &C::mz>>;
    using Layers = std::tuple<Absorbing<&C::sx, &C::mx, 0>, Absorbing<&C::sy, &C::my, 1>,
                              Absorbing<&C::sz, &C::mz, 2>>;

    // The first cells have vz, yz and xz on the surface.
    static constexpr std::tuple offsets{
        offset(&C::vx, {0.5, 0, 0}),    offset(&C::vy, {0, 0.5, 0}),
        offset(&C::vz, {0, 0, -0.5}),   offset(&C::yz, {0, 0.5, -0.5}),
        offset(&C::xz, {0.5, 0, -0.5}), offset(&C::xy, {0.5, 0.5, 0})};

    // A difference takes two cells to each side of a face: the cell's high one (1), or its low one.
    static constexpr auto across = [](int stage, auto field, int axis, int high) {
        return read(field, {along(axis, high - 2), along(axis, high - 1), along(axis, high),
                            along(axis, high + 1)})
            .stage(stage);
    };
    static constexpr auto own = [](int stage, auto... fields) {
        return std::tuple{read(fields, {{0, 0, 0}}).stage(stage)...};
    };
    static constexpr std::tuple reads{
        own(0, &C::vx, &C::vy, &C::vz, &C::sx, &C::sy, &C::sz, &Medium::density),
        across(0, &C::xx, 0, 1),
        across(0, &C::xy, 1, 0),
        across(0, &C::xz, 2, 1),
        across(0, &C::xy, 0, 0),
        across(0, &C::yy, 1, 1),
        across(0, &C::yz, 2, 1),
        across(0, &C::xz, 0, 0),
        across(0, &C::yz, 1, 0),
        across(0, &C::zz, 2, 0),
        own(1, &C::xx, &C::yy, &C::zz, &C::yz, &C::xz, &C::xy, &C::mx, &C::my, &C::mz),
        own(1, &Medium::vp, &Medium::vs, &Medium::density),
        across(1, &C::vx, 0, 0),
        across(1, &C::vx, 1, 1),
        across(1, &C::vx, 2, 0),
        across(1, &C::vy, 0, 1),
        across(1, &C::vy, 1, 0),
        across(1, &C::vy, 2, 0),
        across(1, &C::vz, 0, 1),
        across(1, &C::vz, 1, 1),
        across(1, &C::vz, 2, 1)};

    float p_speed = 3000, s_speed = 1732.05F, rock_density = 2500;
    double frequency = 10;
    double force_x = 0, force_y = 0, force_z = 1e9;
    double source_x = 600, source_y = 600, source_z = 50;
    bool free_surface = true;
    HALOGEN_PARAMETERS(Elastic3d, p_speed, s_speed, rock_density, frequency, force_x, force_y,
                       force_z, source_x, source_y, source_z, free_surface)
    static constexpr std::tuple help{
        halogen::parameter(&Elastic3d::p_speed, "Unless --init fills vp"),
        halogen::parameter(&Elastic3d::s_speed, "Unless --init fills vs"),
        halogen::parameter(&Elastic3d::rock_density, "Unless --init fills density"),
        halogen::parameter(&Elastic3d::frequency, "The source's peak").above(0),
        halogen::parameter(&Elastic3d::force_x, "The source's force"),
        halogen::parameter(&Elastic3d::force_y, "Likewise"),
        halogen::parameter(&Elastic3d::force_z, "Likewise"),
        halogen::parameter(&Elastic3d::source_x, "The source's place"),
        halogen::parameter(&Elastic3d::source_y, "Likewise"),
        halogen::parameter(&Elastic3d::source_z, "Likewise"),
        halogen::parameter(&Elastic3d::free_surface, "At z = 0, in place of a layer")};

    static constexpr double stable = 0.49;  // The cells that a wave may go in a step.
    Absorber absorber{};
    float dt_over_dx = 0;

    void prepare(const halogen::GridInfo& grid) {
        if (grid.spacing.y != grid.spacing.x || grid.spacing.z != grid.spacing.x)
            throw halogen::InputError("the cells must be cubes");
        dt_over_dx = static_cast<float>(grid.dt / grid.spacing.x);
        absorber.prepare(stable, frequency * grid.dt);
    }

    Medium medium(const halogen::Site<3>& /*site*/) const {
        return {p_speed, s_speed, rock_density};
    }

    // The surface: above it, motion is the image of that below, and traction is its negative.
    HALOGEN_FN Cell boundary(const auto& ghost) const {
        Cell c = ghost.inside(ghost.depth());
        const Cell on_face = ghost.inside(ghost.depth() + 1);
        c.zz = -c.zz;
        c.vz = on_face.vz;
        c.xz = -on_face.xz;
        c.yz = -on_face.yz;
        return c;
    }

    template <int Axis, int High, auto Field>
    HALOGEN_FN float slope(const auto& n, float& memory) const {
        constexpr auto w = halogen::stencil_weights<float, 4>(halogen::Difference::staggered);
        const auto at = [&](int k) { return n(along(Axis, High + k)).*Field; };
        const int place = 2 * n.position()[Axis] + High + (Axis < 2 ? 1 : 0);
        const int surface = Axis == 2 && free_surface ? 2 * Absorber::width : 0;
        return absorber.stretch(w[1] * (at(0) - at(-1)) + w[2] * (at(1) - at(-2)), memory,
                                n.has(Axis == 0   ? &C::sx
                                      : Axis == 1 ? &C::sy
                                                  : &C::sz),
                                place + surface, 2 * n.size()[Axis] - place);
    }

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        Cell c = n(0, 0, 0);
        const Medium rock = n.medium();
        if constexpr (stage == 0) {
            const float b = dt_over_dx / rock.density;
            c.vx += b * (slope<0, 1, &C::xx>(n, c.sx[0]) + slope<1, 0, &C::xy>(n, c.sy[0]) +
                         slope<2, 1, &C::xz>(n, c.sz[0]));
            c.vy += b * (slope<0, 0, &C::xy>(n, c.sx[1]) + slope<1, 1, &C::yy>(n, c.sy[1]) +
                         slope<2, 1, &C::yz>(n, c.sz[1]));
            c.vz += b * (slope<0, 0, &C::xz>(n, c.sx[2]) + slope<1, 0, &C::yz>(n, c.sy[2]) +
                         slope<2, 0, &C::zz>(n, c.sz[2]));
        } else {
            const float mass = dt_over_dx * rock.density, mu = mass * rock.vs * rock.vs;
            const float x = slope<0, 0, &C::vx>(n, c.mx[0]), y = slope<1, 0, &C::vy>(n, c.my[1]),
                        z = slope<2, 1, &C::vz>(n, c.mz[2]);
            const float swelling = (mass * rock.vp * rock.vp - 2 * mu) * (x + y + z);
            const float below = n.position().z + (free_surface ? 0 : 1) > 0 ? 1 : 0;
            c.xx += swelling + 2 * mu * x;
            c.yy += swelling + 2 * mu * y;
            c.zz += swelling + 2 * mu * z;
            c.yz +=
                below * mu * (slope<2, 0, &C::vy>(n, c.mz[1]) + slope<1, 1, &C::vz>(n, c.my[2]));
            c.xz +=
                below * mu * (slope<2, 0, &C::vx>(n, c.mz[0]) + slope<0, 1, &C::vz>(n, c.mx[2]));
            c.xy += mu * (slope<1, 1, &C::vx>(n, c.my[0]) + slope<0, 1, &C::vy>(n, c.mx[1]));
        }
        return c;
    }
};

void push(halogen::Simulator<Elastic3d>& sim) {
    using Medium = Elastic3d::Medium;
    const Elastic3d& m = sim.model();
    const halogen::Geometry& grid = sim.grid();
    const double dx = grid.spacing.x;
    if (!(sim.min(&Medium::density) > 0)) throw halogen::InputError("the density must be positive");
    if (sim.norm_max(&Medium::vp) * sim.dt() > Elastic3d::stable * dx)
        throw halogen::InputError(
            "the time step is unstable: give a --dt of at most 0.49 of the spacing over the "
            "highest vp");

    const halogen::Point at = grid.origin + halogen::Point{m.source_x, m.source_y, m.source_z};
    halogen::Coord cell;
    for (const int axis : {0, 1, 2})
        cell[axis] = static_cast<int>(
            std::clamp((at[axis] - grid.origin[axis]) / dx, 0., grid.size[axis] - 1.));
    const double mass =
        sim.read(&Medium::density, {cell, cell + halogen::Coord{1, 1, 1}})[0] * dx * dx * dx;
    // The velocity moves on by the force half a step before its own time.
    const auto kicks = [&](double force) {
        return ricker(m.frequency, sim.dt(), force * sim.dt() / mass, sim.dt() / 2);
    };
    sim.inject(&Elastic3d::Cell::vx, {at}, kicks(m.force_x));
    sim.inject(&Elastic3d::Cell::vy, {at}, kicks(m.force_y));
    sim.inject(&Elastic3d::Cell::vz, {at}, kicks(m.force_z));
}

int main(int argc, char** argv) {
    return halogen::run<Elastic3d>(
        argc, argv,
        {.size = {120, 120, 80},
         .steps = 400,
         .spacing = {10},
         .dt = 0.001,
         .probe_fields = {"vx", "vy", "vz"},
         .snapshots = {.fields = {"vx", "vy", "vz"}},
         .description =
             "Elastic waves from a point force, whose place is measured from the low corner.",
         .length_unit = "m"},
        {.configure =
             [](const Elastic3d& model, halogen::RunOptions& options) {
                 options.boundary = model.free_surface ? "fixed:0,z-=model" : "fixed:0,no-model";
             },
         .sources = push});
}
