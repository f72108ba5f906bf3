// Models with Half fields and Layers.

#include "simulators/instances.hpp"

namespace {

using halogen::Coord;
using halogen::Face;
using halogen::Fields;
using halogen::Half;
using halogen::Layer;

struct CoatedCell {
    Half u[2];
    float memory[2];
    Half skin;
    double flux;
    HALOGEN_FIELDS(CoatedCell, u, memory, skin, flux)
};

struct CoatedMedium {
    Half gain;
    HALOGEN_FIELDS(CoatedMedium, gain)
};

/// Layers that overlap, one with scratch, read beside the cell and by everything that can read.
template <int Dims, bool Remembers>
struct Coated {
    using Cell = CoatedCell;
    using Medium = CoatedMedium;
    struct Output {
        Half seen;
        HALOGEN_FIELDS(Output, seen)
    };
    static constexpr auto stencil = halogen::star<Dims>(1);
    static constexpr int stages = 2, max_fused_steps = Dims == 3 ? 1 : 2;
    static constexpr bool remembers_previous = Remembers;
    using Writes =
        halogen::Stages<Fields<&Cell::flux, &Cell::memory>, Fields<&Cell::u, &Cell::skin>>;
    using Scratch = Fields<&Cell::flux>;

    static constexpr auto last_low = static_cast<Face>(2 * Dims - 2),
                          last_high = static_cast<Face>(2 * Dims - 1);
    using Layers = std::tuple<Layer<Fields<&Cell::memory, &Cell::flux>, 3, Face::x_low, last_high>,
                              Layer<Fields<&Cell::skin>, 2, Face::x_high, last_low>>;

    HALOGEN_FN static constexpr Coord up(int by) { return {Dims == 1 ? by : 0, Dims > 1 ? by : 0}; }
    HALOGEN_FN static constexpr Coord on(int by) { return Dims == 3 ? Coord{0, 0, by} : up(by); }

    static constexpr std::tuple reads{
        halogen::read(&Cell::u, {{-1}, up(1), on(-1)}), halogen::read(&Cell::memory, {{0}, {1}}),
        halogen::read(&Cell::skin, {on(1)}).stage(1), halogen::read(&Cell::flux, {up(-1)}).stage(1),
        halogen::read(&Medium::gain, {{1}})};

    Medium medium(const halogen::Site<Dims>& site) const {
        return {static_cast<float>(site.random())};
    }
    Cell initial(const halogen::Site<Dims>& site) const {
        const auto draw = [&](int k) { return static_cast<float>(site.random(k)); };
        return {{draw(0), 1e-5F * draw(1)}, {draw(2), 1}, draw(3), 5};
    }

    HALOGEN_FN Cell boundary(const auto& ghost) const {
        const Cell in = ghost.inside();
        return Cell{{in.u[1] + in.skin, -in.u[0]}, {1, 2}, 3, 4};
    }
    HALOGEN_FN Output output(const auto& n) const {
        return Output{n(Coord{-1}).memory[1] + n(on(1)).skin + n(Coord{}).u[0]};
    }

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        const float left = n(Coord{-1}).u[0], above = n(up(1)).u[1], behind = n(on(-1)).u[0];
        const float own = n(Coord{}).memory[0], right = n(Coord{1}).memory[1];
        Cell next{{7, 7}, {0.5F * (right + left), 0.25F * own + above}, 7, behind - own};
        if constexpr (stage == 1) {
            const auto place =
                static_cast<float>(n.position().x + 2 * n.position().y + 3 * n.position().z);
            next.u[0] = 0.25F * (above + behind + own) + static_cast<float>(n(up(-1)).flux) / 8;
            next.u[1] = n.medium(Coord{1}).gain * left - 0.25F * n(on(1)).skin +
                        (n.has(&Cell::skin) ? 0.5F : 0) +
                        (n.has(&Cell::memory) ? 0.001F * place : 0);
            next.skin = 0.5F * right - above;
            if constexpr (Remembers) next.skin += 0.25F * (n.previous().skin + n.previous().u[1]);
        }
        return next;
    }
};

/// A layer at every face, updated in place, as absorbing layers are.
template <int Width>
struct Sponge {
    struct Cell {
        float p, v, memory;
        HALOGEN_FIELDS(Cell, p, v, memory)
    };
    static constexpr auto stencil = halogen::star<3>(1);
    static constexpr int stages = 2, max_fused_steps = 2;
    using Writes = halogen::Stages<Fields<&Cell::v, &Cell::memory>, Fields<&Cell::p>>;
    using Layers = Layer<Fields<&Cell::memory>, Width, Face::x_low, Face::x_high, Face::y_low,
                         Face::y_high, Face::z_low, Face::z_high>;
    static constexpr std::tuple reads{
        halogen::read(&Cell::p, {{0, 0, 0}}), halogen::read(&Cell::v, {{0, 0, 0}}),
        halogen::read(&Cell::memory, {{0, 0, 0}}),
        halogen::read(&Cell::p, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}).stage(0),
        halogen::read(&Cell::v, {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}).stage(1)};

    Cell initial(const halogen::Site<3>& site) const {
        return {static_cast<float>(site.random()), 0, 1};
    }

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        Cell cell = n(0, 0, 0);
        if constexpr (stage == 0) {
            const float slope = n(1, 0, 0).p + 0.5F * n(0, 1, 0).p - 0.75F * n(0, 0, 1).p;
            cell.v = 0.5F * (cell.v + slope) + 0.1F * cell.memory;
            cell.memory = 0.9F * cell.memory - slope;
        } else {
            cell.p = 0.5F * (cell.p - n(-1, 0, 0).v) + 0.25F * (n(0, -1, 0).v - n(0, 0, -1).v) +
                     0.1F * cell.memory;
        }
        return cell;
    }
};

/// Half through the kernels for light cells, down into its subnormal numbers.
struct Fading {
    struct Cell {
        Half u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::star<2>(1);
    static constexpr int max_fused_steps = 2;

    Cell initial(const halogen::Site<2>& site) const { return {static_cast<float>(site.normal())}; }
    HALOGEN_FN Cell update(const auto& n) const {
        return Cell{0.3F * n(-1, 0).u - 0.1F * n(0, 1).u};
    }
};

}  // namespace

test::Zoo test::layered_models() {
    return instances(Coated<1, false>{}, Coated<2, true>{}, Coated<3, false>{}, Sponge<2>{},
                     Fading{});
}
