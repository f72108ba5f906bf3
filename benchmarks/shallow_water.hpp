#pragma once

// Shallow water by finite volumes, with MUSCL slopes and HLL fluxes, in two forms of the same bits.

#include <algorithm>
#include <cmath>

#include <halogen/core/model/reads.hpp>
#include <halogen/core/model/site.hpp>

namespace bench {

struct WaterRules {
    static constexpr auto stencil = halogen::star<2>(2);
    float gravity = 1, courant = 0.1F;

    struct Flux {
        float of[3];
    };

    /// Through the face that lies after the cell `first` along an axis. `q` is depth and discharge.
    HALOGEN_FN Flux flux(const auto& n, int axis, int first) const {
        const auto q = [&](int k, int i) {
            return n(axis == 0 ? first + k : 0, axis == 1 ? first + k : 0).q[i];
        };
        const auto minmod = [](float a, float b) {
            return std::max(std::min(a, b), std::min(std::max(a, b), 0.F));
        };
        float side[2][3], flow[2][3], speed[2], wave[2];
        HALOGEN_UNROLL
        for (int s = 0; s < 2; ++s) {
            HALOGEN_UNROLL
            for (int i = 0; i < 3; ++i)
                side[s][i] = q(s, i) + (s == 0 ? 0.5F : -0.5F) *
                                           minmod(q(s, i) - q(s - 1, i), q(s + 1, i) - q(s, i));
            const float depth = std::max(side[s][0], 1e-6F);
            speed[s] = side[s][1 + axis] * (1 / depth);
            wave[s] = std::sqrt(gravity * depth);
            HALOGEN_UNROLL
            for (int i = 0; i < 3; ++i) flow[s][i] = speed[s] * side[s][i];
            flow[s][1 + axis] += 0.5F * gravity * depth * depth;
        }
        const float low = std::min(std::min(speed[0] - wave[0], speed[1] - wave[1]), 0.F);
        const float high = std::max(std::max(speed[0] + wave[0], speed[1] + wave[1]), 0.F);
        const float inverse = 1 / (high - low);
        Flux result{};
        HALOGEN_UNROLL
        for (int i = 0; i < 3; ++i)
            result.of[i] = inverse * (high * flow[0][i] - low * flow[1][i] +
                                      low * high * (side[1][i] - side[0][i]));
        return result;
    }

    static float first_depth(const halogen::Site<2>& site) {
        return static_cast<float>(1 + 0.1 * site.random());
    }
};

/// Each cell computes the fluxes through all of its four faces.
struct Water : WaterRules {
    struct Cell {
        float q[3];
        HALOGEN_FIELDS(Cell, q)
    };

    Cell initial(const halogen::Site<2>& site) const { return {{first_depth(site), 0, 0}}; }

    HALOGEN_FN Cell update(const auto& n) const {
        const Flux east = flux(n, 0, 0), west = flux(n, 0, -1);
        const Flux north = flux(n, 1, 0), south = flux(n, 1, -1);
        Cell cell = n(0, 0);
        HALOGEN_UNROLL
        for (int i = 0; i < 3; ++i) {
            const float from_west = n.inside(-1, 0) ? west.of[i] : east.of[i];
            const float from_south = n.inside(0, -1) ? south.of[i] : north.of[i];
            cell.q[i] -= courant * ((east.of[i] - from_west) + (north.of[i] - from_south));
        }
        return cell;
    }
};

/// The first stage computes each face's flux once.
struct StagedWater : WaterRules {
    struct Cell {
        float q[3], east[3], north[3];
        HALOGEN_FIELDS(Cell, q, east, north)
    };
    static constexpr int stages = 2;
    using Writes =
        halogen::Stages<halogen::Fields<&Cell::east, &Cell::north>, halogen::Fields<&Cell::q>>;
    using Scratch = halogen::Fields<&Cell::east, &Cell::north>;
    static constexpr std::tuple reads{
        halogen::read(&Cell::q, {{0, 0}}),
        halogen::read(&Cell::q, {{-1, 0}, {1, 0}, {2, 0}, {0, -1}, {0, 1}, {0, 2}}).stage(0),
        halogen::read(&Cell::east, {{0, 0}, {-1, 0}}).stage(1),
        halogen::read(&Cell::north, {{0, 0}, {0, -1}}).stage(1)};

    Cell initial(const halogen::Site<2>& site) const { return {{first_depth(site), 0, 0}, {}, {}}; }

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        Cell cell = n(0, 0);
        if constexpr (stage == 0) {
            const Flux east = flux(n, 0, 0), north = flux(n, 1, 0);
            HALOGEN_UNROLL
            for (int i = 0; i < 3; ++i) {
                cell.east[i] = east.of[i];
                cell.north[i] = north.of[i];
            }
        } else {
            const Cell west = n(-1, 0), south = n(0, -1);
            HALOGEN_UNROLL
            for (int i = 0; i < 3; ++i) {
                const float from_west = n.inside(-1, 0) ? west.east[i] : cell.east[i];
                const float from_south = n.inside(0, -1) ? south.north[i] : cell.north[i];
                cell.q[i] -= courant * ((cell.east[i] - from_west) + (cell.north[i] - from_south));
            }
        }
        return cell;
    }
};

}  // namespace bench
