#pragma once

// The benchmarks' models: ordinary ones, on random data.

#include <cstdint>

#include <halogen/core/geometry/stencil.hpp>
#include <halogen/core/model/field_lists.hpp>
#include <halogen/core/model/site.hpp>

namespace bench {

template <class T, int Dims>
struct Heat {
    struct Cell {
        T u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::star<Dims>(1);
    T alpha = 0.125;

    Cell initial(const halogen::Site<Dims>& site) const { return {static_cast<T>(site.random())}; }

    HALOGEN_FN Cell update(const auto& n) const {
        if constexpr (Dims == 2) {
            const T around = (n(-1, 0).u + n(1, 0).u) + (n(0, -1).u + n(0, 1).u);
            return Cell{n(0, 0).u + alpha * (around - 4 * n(0, 0).u)};
        } else {
            const T around = ((n(-1, 0, 0).u + n(1, 0, 0).u) + (n(0, -1, 0).u + n(0, 1, 0).u)) +
                             (n(0, 0, -1).u + n(0, 0, 1).u);
            return Cell{n(0, 0, 0).u + alpha * (around - 6 * n(0, 0, 0).u)};
        }
    }
};

/// Diffusion with the isotropic nine-point Laplacian.
struct NinePoint {
    struct Cell {
        double u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::box<2>(1);
    double centre = 0.5, face = 0.1, corner = 0.025;

    Cell initial(const halogen::Site<2>& site) const { return {site.random()}; }

    HALOGEN_FN Cell update(const auto& n) const {
        const auto sides = [&](int dy) { return n(-1, dy).u + n(1, dy).u; };
        return Cell{centre * n(0, 0).u + face * (sides(0) + (n(0, -1).u + n(0, 1).u)) +
                    corner * (sides(-1) + sides(1))};
    }
};

struct TwentySevenPoint {
    struct Cell {
        double u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::box<3>(1);
    double centre = 0.38, face = 0.05, edge = 0.02, corner = 0.01;

    Cell initial(const halogen::Site<3>& site) const { return {site.random()}; }

    HALOGEN_FN Cell update(const auto& n) const {
        const auto sides = [&](int dy, int dz) { return n(-1, dy, dz).u + n(1, dy, dz).u; };
        const auto cross = [&](int dz) { return sides(0, dz) + (n(0, -1, dz).u + n(0, 1, dz).u); };
        const auto corners = [&](int dz) { return sides(-1, dz) + sides(1, dz); };
        return Cell{centre * n(0, 0, 0).u + face * (cross(0) + (n(0, 0, -1).u + n(0, 0, 1).u)) +
                    edge * (corners(0) + (cross(-1) + cross(1))) +
                    corner * (corners(-1) + corners(1))};
    }
};

struct GrayScott {
    struct Cell {
        float u, v;
        HALOGEN_FIELDS(Cell, u, v)
    };
    static constexpr auto stencil = halogen::star<2>(1);
    float du = 0.16F, dv = 0.08F, feed = 0.035F, kill = 0.06F;

    Cell initial(const halogen::Site<2>& site) const {
        return {static_cast<float>(site.random(0)), static_cast<float>(site.random(1) / 2)};
    }

    HALOGEN_FN Cell update(const auto& n) const {
        const auto laplace = [&](float Cell::* f) {
            return (n(-1, 0).*f + n(1, 0).*f) + (n(0, -1).*f + n(0, 1).*f) - 4 * (n(0, 0).*f);
        };
        const float u = n(0, 0).u, v = n(0, 0).v, reaction = u * v * v;
        return Cell{u + du * laplace(&Cell::u) - reaction + feed * (1 - u),
                    v + dv * laplace(&Cell::v) + reaction - (feed + kill) * v};
    }
};

struct Life {
    struct Cell {
        std::uint8_t alive;
        HALOGEN_FIELDS(Cell, alive)
    };
    static constexpr auto stencil = halogen::box<2>(1);

    Cell initial(const halogen::Site<2>& site) const { return {site.random() < 0.4}; }

    HALOGEN_FN Cell update(const auto& n) const {
        const auto column = [&](int dx) {
            return n(dx, -1).alive + n(dx, 0).alive + n(dx, 1).alive;
        };
        const int own = n(0, 0).alive;
        const auto others = static_cast<std::uint8_t>(column(-1) + column(0) + column(1) - own);
        return Cell{(others | own) == 3};
    }
};

/// The wave equation, to eighth order in space.
struct Acoustic {
    struct Cell {
        float p;
        HALOGEN_FIELDS(Cell, p)
    };
    struct Medium {
        float courant2;
        HALOGEN_FIELDS(Medium, courant2)
    };
    static constexpr auto stencil = halogen::star<3>(4);
    static constexpr bool remembers_previous = true;

    Medium medium(const halogen::Site<3>& site) const {
        return {static_cast<float>(0.05 + 0.05 * site.random())};
    }
    Cell initial(const halogen::Site<3>& site) const { return {static_cast<float>(site.random())}; }

    HALOGEN_FN Cell update(const auto& n) const {
        constexpr float weight[] = {-205.F / 24, 8.F / 5, -1.F / 5, 8.F / 315, -1.F / 560};
        float laplace = weight[0] * n(0, 0, 0).p;
        HALOGEN_UNROLL
        for (int k = 1; k <= 4; ++k)
            laplace +=
                weight[k] * (((n(-k, 0, 0).p + n(k, 0, 0).p) + (n(0, -k, 0).p + n(0, k, 0).p)) +
                             (n(0, 0, -k).p + n(0, 0, k).p));
        return Cell{2 * n(0, 0, 0).p - n.previous().p + n.medium().courant2 * laplace};
    }
};

}  // namespace bench
