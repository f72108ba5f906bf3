#include <halogen/core/numerics/math.hpp>

#include "simulators/instances.hpp"

namespace {

using halogen::Coord;

template <int Dims>
HALOGEN_FN Coord cut(int x, int y, int z) {
    return {x, Dims > 1 ? y : 0, Dims > 2 ? z : 0};
}

/// One stage, with a previous level, a medium, a table, a clock and a boundary of its own.
template <int Dims, int Radius>
struct Leapfrog {
    struct Cell {
        float u;
        HALOGEN_FIELDS(Cell, u)
    };
    struct Medium {
        float speed;
        HALOGEN_FIELDS(Medium, speed)
    };
    static constexpr auto stencil = halogen::star<Dims>(Radius);
    static constexpr bool remembers_previous = true;
    static constexpr int max_fused_steps = 3;
    static constexpr auto stretched = std::array{"x", "y", "xz"}[Dims - 1];

    halogen::Table<float> source;

    void prepare(const halogen::GridInfo& grid) {
        source = {1.F, static_cast<float>(grid.size.x), static_cast<float>(grid.dt), -2.F, 5.F};
    }
    Medium medium(const halogen::Site<Dims>& site) const {
        return {static_cast<float>(site.random())};
    }
    Cell initial(const halogen::Site<Dims, Medium>& site) const {
        return {site.medium.speed + static_cast<float>(site.normal())};
    }

    HALOGEN_FN Cell boundary(const auto& ghost) const {
        return Cell{0.5F * ghost.inside(Radius - ghost.depth()).u - ghost.medium().speed +
                    static_cast<float>(ghost.time() + static_cast<int>(ghost.face()))};
    }

    HALOGEN_FN Cell update(const auto& n) const {
        float around = 0;
        HALOGEN_UNROLL
        for (int axis = 0; axis < Dims; ++axis) {
            const Coord up{axis == 0 ? Radius : 0, axis == 1 ? Radius : 0, axis == 2 ? Radius : 0};
            around =
                around * 0.5F + n(up).u * n.medium(Coord{} - up).speed - 0.25F * n(Coord{} - up).u;
        }
        const bool centre = n.position() == Coord{n.size().x / 2, n.size().y / 2, n.size().z / 2};
        return Cell{0.5F * n(Coord{}).u - 0.4F * n.previous().u +
                    0.3F * around *
                        static_cast<float>(n.spacing(cut<Dims>(1, -1, 1))[Dims - 1] /
                                           n.spacing()[Dims - 1]) +
                    (centre ? source[n.step() % 7] : 0)};
    }
};

/// Stages that write different fields, with scratch, local and array fields of mixed types,
/// corners, random numbers and outputs.
template <int Dims, bool Remembers>
struct Staged {
    struct Cell {
        float flux;
        float v[2];
        std::int16_t age;
        HALOGEN_FIELDS(Cell, flux, v, age)
    };
    struct Medium {
        std::uint8_t kind;
        HALOGEN_FIELDS(Medium, kind)
    };
    struct Output {
        double slope[2];
        HALOGEN_FIELDS(Output, slope)
    };
    static constexpr auto stencil = halogen::box<Dims>(1);
    static constexpr int stages = 2;
    static constexpr bool remembers_previous = Remembers;
    static constexpr int max_fused_steps = 2;
    using Writes =
        halogen::Stages<halogen::Fields<&Cell::flux, &Cell::age>, halogen::Fields<&Cell::v>>;
    static constexpr std::tuple offsets{halogen::offset(&Cell::flux, {0.5, -0.5}),
                                        halogen::offset(&Cell::v, {-0.5, 0.5})};
    using Scratch = halogen::Fields<&Cell::flux>;
    using Local = halogen::Fields<&Cell::age>;

    Medium medium(const halogen::Site<Dims>& site) const {
        return {static_cast<std::uint8_t>(4 * site.random())};
    }
    Cell initial(const halogen::Site<Dims>& site) const {
        return {9, {static_cast<float>(site.random()), static_cast<float>(site.coordinates.y)}, 1};
    }
    Cell initial_previous(const halogen::Site<Dims>& site) const {
        return {8, {static_cast<float>(site.position.x), 2}, 3};
    }

    HALOGEN_FN Cell boundary(const auto& ghost) const {
        const Cell in = ghost.inside(), next = ghost.inside(1);
        const Coord p = ghost.position();
        return Cell{in.flux + static_cast<float>(ghost.stage()),
                    {-in.v[1] + 0.01F * static_cast<float>(p.x + 2 * p.y + 3 * p.z + ghost.step()),
                     next.v[0] + static_cast<float>(ghost.medium().kind + in.age + ghost.axis())},
                    5};
    }

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        const Cell own = n(Coord{}), a = n(cut<Dims>(1, -1, 1)), b = n(cut<Dims>(-1, 1, 0));
        Cell next{77, {77, 77}, 77};  // What a stage does not write must not show.
        if constexpr (stage == 0) {
            next.flux = a.flux + 0.3F * a.v[0] - 0.2F * n(cut<Dims>(-1, -1, -1)).v[1];
            if (n.medium(cut<Dims>(1, 1, -1)).kind == 2) next.flux += 0.1F * b.v[0];
            next.age = static_cast<std::int16_t>(own.age + (n.inside(cut<Dims>(1, -1, 1)) ? 1 : 2));
        } else {
            next.v[0] = 0.5F * own.v[1] + b.flux + 0.01F * static_cast<float>(own.age);
            next.v[1] = 0.4F * a.v[0] - n(cut<Dims>(0, 1, 1)).flux;
            if constexpr (Remembers) next.v[1] += 0.1F * n.previous().v[0] + n.previous().flux;
        }
        return next;
    }

    HALOGEN_FN Output output(const auto& n) const {
        return {{n(cut<Dims>(1, 1, 1)).v[0] - n(cut<Dims>(-1, -1, -1)).v[0] + n(Coord{}).flux,
                 n.medium(cut<Dims>(-1, 1, 0)).kind * n.coordinates().x}};
    }
};

/// Random numbers and every function of halogen::math.
struct Noisy {
    struct Cell {
        double u;
        float w;
        HALOGEN_FIELDS(Cell, u, w)
    };
    static constexpr auto stencil = halogen::star<2>(1);
    static constexpr int max_fused_steps = 0;

    HALOGEN_FN Cell update(const auto& n) const {
        namespace math = halogen::math;
        const double u = n(-1, 0).u + n.normal(0) * n.random(1);
        const float w = n(0, 1).w + static_cast<float>(n.random(0));
        return Cell{math::tanh(u) + math::sin(40 * u) * math::exp(-u * u) +
                        math::atan2(u, math::log(2 + math::cos(u))) + std::sqrt(1 + u * u) / 3 +
                        math::cbrt(u) + math::sin(math::pow(std::abs(u), 5.5)),
                    math::tanh(w) + math::sin(40 * w) * math::exp(-w * w) +
                        math::atan2(w, math::log(2 + math::cos(w))) + std::sqrt(1 + w * w) / 3 +
                        math::cbrt(w) + math::sin(math::pow(std::abs(w), 5.5F))};
    }
};

/// A halo cell that is computed again must draw its owner's numbers.
struct Walk {
    struct Cell {
        float u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::star<2>(1);
    static constexpr int max_fused_steps = 2;

    HALOGEN_FN Cell update(const auto& n) const {
        const auto draw = static_cast<float>(n.random());
        return Cell{draw < 0.5F ? n(1, 0).u + draw : n(0, -1).u - draw};
    }
};

/// Enums of several widths, scoped and not, in every kind of field.
template <int Reach>
struct Forest {
    enum class State : std::uint8_t { bare, tree, fire };
    enum class Wind : std::int16_t { west = -1, calm, east };
    enum class Soil : bool { dry, wet };
    enum class Tag : std::uint64_t {};
    enum Age { young, old = 7, poison = 0xFFFFFFFF };  // Its range must hold what unused halos do.

    struct Cell {
        State state;
        Wind wind[2];
        Tag tag;
        Age age;
        HALOGEN_FIELDS(Cell, state, wind, tag, age)
    };
    struct Medium {
        Soil soil;
        HALOGEN_FIELDS(Medium, soil)
    };
    struct Output {
        std::array<Wind, 2> upwind;
        HALOGEN_FIELDS(Output, upwind)
    };
    static constexpr auto stencil = halogen::star<2>(Reach);
    static constexpr int max_fused_steps = 2;
    using Local = halogen::Fields<&Cell::age>;

    Medium medium(const halogen::Site<2>& site) const { return {Soil{site.random() < 0.2}}; }
    Cell initial(const halogen::Site<2>& site) const {
        const auto pick = [&](int draw) { return static_cast<int>(3 * site.random(draw)); };
        return {static_cast<State>(pick(0)),
                {static_cast<Wind>(pick(1) - 1), static_cast<Wind>(pick(2) - 1)},
                static_cast<Tag>(0x1p63 * site.random(3)),
                young};
    }

    HALOGEN_FN Cell update(const auto& n) const {
        const Cell own = n(0, 0), left = n(-1, 0), right = n(1, 0);
        const State upwind = own.wind[0] < Wind::calm ? right.state : left.state;
        const bool lit = upwind == State::fire && n.medium(1, 0).soil == Soil::dry;
        const State grown = n(0, 1).state == State::bare ? State::bare : State::tree;
        const auto tag = 3 * static_cast<std::uint64_t>(left.tag) + own.age;
        return Cell{lit ? State::fire : grown,
                    {left.wind[1], n(0, -1).wind[0]},
                    Tag{tag},
                    static_cast<Age>(lit ? young : (own.age + 1) & old)};
    }

    HALOGEN_FN Output output(const auto& n) const { return {{n(-1, 0).wind[0], n(0, 1).wind[1]}}; }
};

}  // namespace

test::Zoo test::rich_models() {
    return instances(Leapfrog<1, 2>{}, Leapfrog<2, 2>{}, Leapfrog<3, 1>{}, Leapfrog<3, 3>{},
                     Staged<2, true>{}, Staged<2, false>{}, Staged<3, false>{}, Noisy{}, Walk{},
                     Forest<1>{});
}
