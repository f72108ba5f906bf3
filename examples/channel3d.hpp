#pragma once

// The model of channel3d: D3Q19 lattice Boltzmann with two relaxation times, walls and a force.

#include <halogen/halogen.hpp>

struct Channel3d {
    // Direction 9 + i is the opposite of i, and 18 stays.
    using Lattice = halogen::lattice::D3Q19;
    struct Cell {
        float f[Lattice::size];  // Less their values at rest, which would use up a float's digits.
        HALOGEN_FIELDS(Cell, f)
    };
    struct Medium {
        int solid;
        HALOGEN_FIELDS(Medium, solid)
    };
    struct Output {
        float velocity[3];
        float density;
        HALOGEN_FIELDS(Output, velocity, density)
    };
    static constexpr auto stencil = Lattice::stencil;
    static constexpr std::tuple reads{Lattice::reads(&Cell::f),
                                      halogen::read(&Medium::solid, {{0, 0, 0}})};

    float viscosity = 0.1F;
    float force = 1e-5F;
    double radius = 0;
    HALOGEN_PARAMETERS(Channel3d, viscosity, force, radius)
    static constexpr std::tuple help{
        halogen::parameter(&Channel3d::viscosity, "In cells and steps").above(0),
        halogen::parameter(&Channel3d::force, "That drives the flow"),
        halogen::parameter(&Channel3d::radius, "Of a sphere in the middle")};

    float even_rate = 0, odd_rate = 0;

    // With this pair of rates, the place of a wall does not depend on the viscosity.
    void prepare(const halogen::GridInfo& /*grid*/) {
        even_rate = 1 / (0.5F + 3 * viscosity);
        odd_rate = 1 / (0.5F + 1 / (16 * viscosity));
    }

    Medium medium(const halogen::Site<3>& site) const {
        double squared = 0;
        for (const int axis : {0, 1, 2}) {
            const double distance = site.position[axis] + 0.5 - 0.5 * site.size[axis];
            squared += distance * distance;
        }
        const bool wall = site.position.y == 0 || site.position.y == site.size.y - 1;
        return {wall || squared < radius * radius};
    }

    struct Flow {
        float excess;  // The density less 1.
        float u[3];
    };

    HALOGEN_FN static Flow flow_of(const Cell& cell) {
        Flow flow{cell.f[18], {}};
        HALOGEN_UNROLL
        for (int i = 0; i < 9; ++i) {
            flow.excess += cell.f[i] + cell.f[9 + i];
            HALOGEN_UNROLL
            for (int axis = 0; axis < 3; ++axis)
                if (const int c = Lattice::direction(i)[axis]; c != 0)
                    flow.u[axis] += static_cast<float>(c) * (cell.f[i] - cell.f[9 + i]);
        }
        return flow;
    }

    HALOGEN_FN Cell update(const auto& n) const {
        Cell in, out;
        in.f[18] = n(0, 0, 0).f[18];
        HALOGEN_UNROLL
        for (int i = 0; i < 9; ++i) {
            in.f[i] = n(halogen::Coord{} - Lattice::direction(i)).f[i];
            in.f[9 + i] = n(Lattice::direction(i)).f[9 + i];
        }
        const Flow flow = flow_of(in);
        const float x = flow.u[0], y = flow.u[1], z = flow.u[2];
        const float along[] = {x, y, z, x + y, x - y, x + z, x - z, y + z, y - z};
        const float isotropic = flow.excess - 1.5F * (x * x + y * y + z * z);

        // A solid cell sends everything back the way it came.
        const bool solid = n.medium().solid != 0;
        const float rest = in.f[18] + even_rate * (isotropic * (1.F / 3) - in.f[18]);
        out.f[18] = solid ? in.f[18] : rest;
        HALOGEN_UNROLL
        for (int i = 0; i < 9; ++i) {
            const float weight = Lattice::weight<float>(i), u = along[i];
            const float forth = in.f[i], back = in.f[9 + i];
            const float even =
                even_rate * (weight * (isotropic + 4.5F * u * u) - 0.5F * (forth + back));
            float odd = odd_rate * (3 * weight * u - 0.5F * (forth - back));
            if (Lattice::direction(i).x != 0) odd += 3 * weight * force;
            out.f[i] = solid ? back : forth + (even + odd);
            out.f[9 + i] = solid ? forth : back + (even - odd);
        }
        return out;
    }

    // The cell has had a whole step of the force, and the fluid's velocity is that after half.
    HALOGEN_FN Output output(const auto& n) const {
        const Flow flow = flow_of(n(0, 0, 0));
        if (n.medium().solid != 0) return {{}, 1};
        return {{flow.u[0] - 0.5F * force, flow.u[1], flow.u[2]}, 1 + flow.excess};
    }
};
