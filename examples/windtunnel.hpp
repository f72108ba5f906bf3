#pragma once

// The model of windtunnel: regularised D3Q19 lattice Boltzmann with Smagorinsky's eddy viscosity.
//
// A cell holds how far its populations are from those of the free stream. That is small, so few
// digits go a long way, and the default boundary, fixed:0, is the free stream itself.

#include <halogen/halogen.hpp>

template <class Number>
struct WindTunnel {
    static constexpr auto name = "WindTunnel";
    using Lattice = halogen::lattice::D3Q19;
    /// What is stored is so many times larger, which keeps it among a Half's normal numbers.
    static constexpr float scale = 4096;

    struct Cell {
        Number f[Lattice::size];
        HALOGEN_FIELDS(Cell, f)
    };
    struct Medium {
        std::uint16_t solid;
        HALOGEN_FIELDS(Medium, solid)
    };
    struct Output {
        float velocity[3];
        float density;
        HALOGEN_FIELDS(Output, velocity, density)
    };
    struct Monitors {
        double drag;  // As a coefficient, for a frontal area that is a disc of the diameter.
        HALOGEN_FIELDS(Monitors, drag)
    };

    static constexpr auto stencil = Lattice::stencil;
    // The outlet reads what flies upstream in its own plane.
    static constexpr std::tuple reads{Lattice::reads(&Cell::f),
                                      halogen::read(&Cell::f, {{0, 0, 0}}).component(9),
                                      halogen::read(&Cell::f, {{0, 1, 0}}).component(12),
                                      halogen::read(&Cell::f, {{0, -1, 0}}).component(13),
                                      halogen::read(&Cell::f, {{0, 0, 1}}).component(14),
                                      halogen::read(&Cell::f, {{0, 0, -1}}).component(15),
                                      halogen::read(&Medium::solid, {{0, 0, 0}})};

    float speed = 0.08F;
    double reynolds = 100;
    double diameter = 16;
    float smagorinsky = 0.1F;
    HALOGEN_PARAMETERS(WindTunnel, speed, reynolds, diameter, smagorinsky)
    static constexpr std::tuple help{
        halogen::parameter(&WindTunnel::speed, "Of the free stream, in cells a step")
            .above(0)
            .at_most(0.2),
        halogen::parameter(&WindTunnel::reynolds, "The Reynolds number").above(0),
        halogen::parameter(&WindTunnel::diameter, "Of the sphere, in cells").above(0),
        halogen::parameter(&WindTunnel::smagorinsky, "Smagorinsky's constant").at_least(0)};

    float half_time = 0, eddies = 0;

    void prepare(const halogen::GridInfo& /*grid*/) {
        half_time = static_cast<float>(0.25 + 1.5 * speed * diameter / reynolds);
        eddies = 4.5F * std::sqrt(2.F) * smagorinsky * smagorinsky / scale;
    }

    Medium medium(const halogen::Site<3>& site) const {
        double squared = 0;
        for (const int axis : {0, 1, 2}) {
            const double distance =
                site.position[axis] + 0.5 - site.size[axis] / (axis == 0 ? 3. : 2.);
            squared += distance * distance;
        }
        return {4 * squared < diameter * diameter};
    }

    /// Less the free stream's, and scaled.
    struct Moments {
        float density, momentum[3];
        float xx, yy, zz, xy, xz, yz;
    };

    // Direction 9 + i is the opposite of i: x, y, z, x+y, x-y, x+z, x-z, y+z, y-z.
    HALOGEN_FN static Moments moments_of(const float (&f)[Lattice::size]) {
        float s[9], d[9];
        HALOGEN_UNROLL
        for (int i = 0; i < 9; ++i) {
            s[i] = f[i] + f[9 + i];
            d[i] = f[i] - f[9 + i];
        }
        const float xy = s[3] + s[4], xz = s[5] + s[6], yz = s[7] + s[8];
        const float xx = s[0] + (xy + xz);
        return {(f[18] + xx) + ((s[1] + s[2]) + yz),
                {d[0] + ((d[3] + d[4]) + (d[5] + d[6])), d[1] + ((d[3] - d[4]) + (d[7] + d[8])),
                 d[2] + ((d[5] - d[6]) + (d[7] - d[8]))},
                xx,
                s[1] + (xy + yz),
                s[2] + (xz + yz),
                s[3] - s[4],
                s[5] - s[6],
                s[7] - s[8]};
    }

    HALOGEN_FN Cell update(const auto& n) const {
        const bool outlet = !n.inside(1, 0, 0), solid = n.medium().solid != 0;
        float f[Lattice::size];
        HALOGEN_UNROLL
        for (int i = 0; i < Lattice::size; ++i) {
            const halogen::Coord from = halogen::Coord{} - Lattice::direction(i);
            const float behind = n(from).f[i], level = n(0, from.y, from.z).f[i];
            f[i] = from.x > 0 && outlet ? level : behind;
        }
        const Moments m = moments_of(f);

        // The flux of momentum in equilibrium, without the pressure, and how far the cell's is off.
        const float jx = m.momentum[0], jy = m.momentum[1], jz = m.momentum[2];
        const float u = std::fma(jx, 1 / scale, speed), pressure = m.density * (1.F / 3);
        const float even[] = {
            jx * (u + speed), jy * jy * (1 / scale), jz * jz * (1 / scale), jy * u,
            jz * u,           jy * jz * (1 / scale)};
        const float off[] = {m.xx - pressure - even[0],
                             m.yy - pressure - even[1],
                             m.zz - pressure - even[2],
                             m.xy - even[3],
                             m.xz - even[4],
                             m.yz - even[5]};
        const auto squares = [&](int i) {
            return std::fma(off[i], off[i],
                            std::fma(off[i + 1], off[i + 1], off[i + 2] * off[i + 2]));
        };
        // The tiny term keeps still air off the square root's slow path.
        const float stress = std::sqrt(std::fma(2.F, squares(3), squares(0)) + 1e-20F);
        const float time = half_time + std::sqrt(std::fma(eddies, stress, half_time * half_time));
        const float kept = 1 - 1 / time;
        float p[6];
        HALOGEN_UNROLL
        for (int i = 0; i < 6; ++i) p[i] = std::fma(kept, off[i], even[i]);

        const float isotropic = std::fma(-1.5F, p[0] + p[1] + p[2], m.density);
        const float xy = p[0] + p[1], xz = p[0] + p[2], yz = p[1] + p[2];
        const float flux[] = {p[0],
                              p[1],
                              p[2],
                              std::fma(2.F, p[3], xy),
                              std::fma(-2.F, p[3], xy),
                              std::fma(2.F, p[4], xz),
                              std::fma(-2.F, p[4], xz),
                              std::fma(2.F, p[5], yz),
                              std::fma(-2.F, p[5], yz)};
        const float along[] = {jx, jy, jz, jx + jy, jx - jy, jx + jz, jx - jz, jy + jz, jy - jz};

        // A solid cell sends everything back the way it came, the free stream's part too.
        Cell out;
        out.f[18] = solid ? f[18] : isotropic * (1.F / 3);
        HALOGEN_UNROLL
        for (int i = 0; i < 9; ++i) {
            const float weight = Lattice::weight<float>(i);
            const float both = std::fma(4.5F * weight, flux[i], weight * isotropic);
            const bool streams = Lattice::direction(i).x != 0;
            const float stream = 6 * weight * scale * speed;
            const float forth = streams ? f[i] + stream : f[i],
                        back = streams ? f[9 + i] - stream : f[9 + i];
            out.f[i] = solid ? back : std::fma(3 * weight, along[i], both);
            out.f[9 + i] = solid ? forth : std::fma(-3 * weight, along[i], both);
        }
        return out;
    }

    HALOGEN_FN Output output(const auto& n) const {
        const Cell cell = n(0, 0, 0);
        float f[Lattice::size];
        HALOGEN_UNROLL
        for (int i = 0; i < Lattice::size; ++i) f[i] = cell.f[i];
        const Moments m = moments_of(f);
        if (n.medium().solid != 0) return {{}, 1};
        return {{speed + m.momentum[0] / scale, m.momentum[1] / scale, m.momentum[2] / scale},
                1 + m.density / scale};
    }

    /// The momentum along x that the air gives a solid cell in a step.
    struct Push {
        double speed;

        HALOGEN_FN double operator()(const auto& n) const {
            double sum = 0;
            HALOGEN_UNROLL
            for (int i = 0; i < Lattice::size; ++i) {
                const halogen::Coord c = Lattice::direction(i), from = halogen::Coord{} - c;
                if (c.x == 0) continue;
                const double stream = 3 * Lattice::weight(i) * speed * (c.x + speed);
                const double arriving = stream + n(from).f[i] / scale;
                sum += n.medium(from).solid == 0 ? 2 * c.x * arriving : 0;
            }
            return n.medium().solid != 0 ? sum : 0;
        }
    };

    Monitors monitors(auto& sim) const {
        const double area = halogen::math::pi / 4 * diameter * diameter;
        return {sim.sum(Push{speed}) / (0.5 * speed * speed * area)};
    }
};
