#pragma once

// Elastic waves as velocity and stress on a staggered grid, to fourth order, with and without a
// convolutional perfectly matched layer.

#include <halogen/core/model/reads.hpp>
#include <halogen/core/model/site.hpp>
#include <halogen/core/model/table.hpp>
#include <halogen/core/numerics/math.hpp>
#include <halogen/core/numerics/stencil_weights.hpp>

namespace bench {

struct Rock {
    float buoyancy, lambda, mu;  ///< Each times the step, over the spacing.
    HALOGEN_FIELDS(Rock, buoyancy, lambda, mu)
};

/// Where the difference along an axis reads that lies half a cell ahead (1) or behind (0).
template <class Member>
constexpr auto across(Member member, int axis, int ahead) {
    const auto at = [&](int k) {
        return halogen::Coord{axis == 0 ? k : 0, axis == 1 ? k : 0, axis == 2 ? k : 0};
    };
    return halogen::read(member, {at(ahead - 2), at(ahead - 1), at(ahead), at(ahead + 1)});
}

/// `CellType` has the velocity `v`, the stress `normal` (xx, yy, zz) and `shear` (yz, xz, xy).
template <class CellType>
struct ElasticWaves {
    using Cell = CellType;
    using Medium = Rock;
    static constexpr auto stencil = halogen::star<3>(2);
    static constexpr int stages = 2;

    static constexpr std::tuple reads{
        halogen::read(&Cell::v, {{0, 0, 0}}),
        halogen::read(&Cell::normal, {{0, 0, 0}}).stage(1),
        halogen::read(&Cell::shear, {{0, 0, 0}}).stage(1),
        halogen::read(&Rock::buoyancy, {{0, 0, 0}}).stage(0),
        halogen::read(&Rock::lambda, {{0, 0, 0}}).stage(1),
        halogen::read(&Rock::mu, {{0, 0, 0}}).stage(1),
        []<int... A>(std::integer_sequence<int, A...>) {
            return std::tuple{
                std::tuple{across(&Cell::normal, A, 1).component(A).stage(0),
                           across(&Cell::shear, (A + 1) % 3, 0).component(A).stage(0),
                           across(&Cell::shear, (A + 2) % 3, 0).component(A).stage(0),
                           across(&Cell::v, A, 0).component(A).stage(1),
                           across(&Cell::v, (A + 1) % 3, 1).component(A).stage(1),
                           across(&Cell::v, (A + 2) % 3, 1).component(A).stage(1)}...};
        }(std::integer_sequence<int, 0, 1, 2>{})};

    Rock medium(const halogen::Site<3>& site) const {
        const auto near = [&](double mean, int draw) {
            return static_cast<float>(mean * (0.9 + 0.2 * site.random(draw)));
        };
        return {near(0.3, 0), near(0.1, 1), near(0.1, 2)};
    }
    Cell initial(const halogen::Site<3>& site) const {
        Cell cell{};
        cell.v[0] = static_cast<float>(site.random(3) - 0.5);
        return cell;
    }

    /// `stretch(cell, axis, i, ahead, slope)` may change the i-th slope along an axis.
    HALOGEN_FN static Cell step(const auto& n, auto stage, auto stretch) {
        constexpr auto w = halogen::stencil_weights<float, 4>(halogen::Difference::staggered);
        Cell cell = n(0, 0, 0);
        float slopes[3][3];  // By axis, then by component.
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            HALOGEN_UNROLL
            for (int i = 0; i < 3; ++i) {
                const int ahead = (stage == 0) == (i == axis) ? 1 : 0;
                const auto at = [&](int k) {
                    const Cell there = n(axis == 0 ? k : 0, axis == 1 ? k : 0, axis == 2 ? k : 0);
                    return stage == 1  ? there.v[i]
                           : i == axis ? there.normal[i]
                                       : there.shear[(6 - i - axis) % 3];
                };
                const float slope = std::fma(w[1], at(ahead) - at(ahead - 1),
                                             w[2] * (at(ahead + 1) - at(ahead - 2)));
                slopes[axis][i] = stretch(cell, axis, i, ahead, slope);
            }
        }
        const Rock rock = n.medium();
        const float swelling = rock.lambda * (slopes[0][0] + slopes[1][1] + slopes[2][2]);
        HALOGEN_UNROLL
        for (int i = 0; i < 3; ++i) {
            const int j = (i + 1) % 3, k = (i + 2) % 3;
            if constexpr (stage == 0) {
                cell.v[i] =
                    std::fma(rock.buoyancy, slopes[0][i] + slopes[1][i] + slopes[2][i], cell.v[i]);
            } else {
                cell.normal[i] += std::fma(2 * rock.mu, slopes[i][i], swelling);
                cell.shear[i] = std::fma(rock.mu, slopes[j][k] + slopes[k][j], cell.shear[i]);
            }
        }
        return cell;
    }
};

struct ElasticCell {
    float v[3], normal[3], shear[3];
    HALOGEN_FIELDS(ElasticCell, v, normal, shear)
};

struct Elastic : ElasticWaves<ElasticCell> {
    using Writes =
        halogen::Stages<halogen::Fields<&Cell::v>, halogen::Fields<&Cell::normal, &Cell::shear>>;

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        return step(n, stage, [](Cell&, int, int, int, float slope) { return slope; });
    }
};

/// With the memory of each slope along each axis: of the stress, and of the velocity.
struct AbsorbingCell {
    float v[3], normal[3], shear[3];
    float sx[3], sy[3], sz[3], vx[3], vy[3], vz[3];
    HALOGEN_FIELDS(AbsorbingCell, v, normal, shear, sx, sy, sz, vx, vy, vz)
};

struct AbsorbingElastic : ElasticWaves<AbsorbingCell> {
    using Face = halogen::Face;
    static constexpr int width = 20;
    using Writes = halogen::Stages<
        halogen::Fields<&Cell::v, &Cell::sx, &Cell::sy, &Cell::sz>,
        halogen::Fields<&Cell::normal, &Cell::shear, &Cell::vx, &Cell::vy, &Cell::vz>>;
    using Layers = std::tuple<
        halogen::Layer<halogen::Fields<&Cell::sx, &Cell::vx>, width, Face::x_low, Face::x_high>,
        halogen::Layer<halogen::Fields<&Cell::sy, &Cell::vy>, width, Face::y_low, Face::y_high>,
        halogen::Layer<halogen::Fields<&Cell::sz, &Cell::vz>, width, Face::z_low, Face::z_high>>;
    static constexpr std::tuple reads{ElasticWaves::reads,
                                      halogen::read(&Cell::sx, {{0, 0, 0}}).stage(0),
                                      halogen::read(&Cell::vx, {{0, 0, 0}}).stage(1),
                                      halogen::read(&Cell::sy, {{0, 0, 0}}).stage(0),
                                      halogen::read(&Cell::vy, {{0, 0, 0}}).stage(1),
                                      halogen::read(&Cell::sz, {{0, 0, 0}}).stage(0),
                                      halogen::read(&Cell::vz, {{0, 0, 0}}).stage(1)};

    halogen::Table<float> kept{};  ///< Of a memory in a step, by half cells from the face.

    void prepare(const halogen::GridInfo& /*grid*/) {
        std::vector<float> values;
        for (int i = 0; i <= 2 * width; ++i) {
            const double depth = 1 - i / (2.0 * width);
            values.push_back(static_cast<float>(halogen::math::exp(-0.2 * depth * depth)));
        }
        kept = values;
    }

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        return step(n, stage, [&](Cell& cell, int axis, int i, int ahead, float slope) {
            float& memory = stage == 0 ? (axis == 0   ? cell.sx
                                          : axis == 1 ? cell.sy
                                                      : cell.sz)[i]
                                       : (axis == 0   ? cell.vx
                                          : axis == 1 ? cell.vy
                                                      : cell.vz)[i];
            const bool absorbs = axis == 0   ? n.has(&Cell::sx)
                                 : axis == 1 ? n.has(&Cell::sy)
                                             : n.has(&Cell::sz);
            const int place = 2 * n.position()[axis] + 1 + ahead;
            const int rest = 2 * n.size()[axis] - place;
            const float b = kept[place < rest ? place : rest];
            memory = std::fma(b, memory + slope, -slope);
            return absorbs ? slope + memory : slope;
        });
    }
};

}  // namespace bench
