// Models with terms, whose offsets a seed chooses.

#include "simulators/instances.hpp"

namespace {

using halogen::Coord;

/// An offset of at most one cell along each axis.
HALOGEN_FN constexpr Coord hop(int dims, unsigned key) {
    const unsigned bits = (key * 2654435761U ^ key * key * 40503U) >> 7;
    return {static_cast<int>(bits % 3) - 1, dims > 1 ? static_cast<int>(bits / 3 % 3) - 1 : 0,
            dims > 2 ? static_cast<int>(bits / 9 % 3) - 1 : 0};
}

struct TermedCell {
    float u[2];
    double halfway;
    std::uint8_t tag;
    HALOGEN_FIELDS(TermedCell, u, halfway, tag)
};

struct TermedMedium {
    float gain;
    HALOGEN_FIELDS(TermedMedium, gain)
};

/// Each function reads the terms before it one cell away, so together they reach three.
template <int Dims, int Stages, unsigned Seed>
struct Termed {
    using Cell = TermedCell;
    using Medium = TermedMedium;
    struct Tilt {
        float slope;
        bool is_steep;
        HALOGEN_FIELDS(Tilt, slope, is_steep)
    };
    struct Bend {
        double curve;
        HALOGEN_FIELDS(Bend, curve)
    };
    struct Flux {
        std::uint8_t parity;
        float flow[2];
        HALOGEN_FIELDS(Flux, parity, flow)
    };
    struct Force {
        double pull;
        HALOGEN_FIELDS(Force, pull)
    };
    struct Output {
        double tension;
        HALOGEN_FIELDS(Output, tension)
    };
    using MediumTerms = std::tuple<Tilt, Bend>;
    using Terms = std::tuple<Flux, Force>;
    using Scratch =
        std::conditional_t<Stages == 1, halogen::Fields<>, halogen::Fields<&Cell::halfway>>;
    static constexpr auto stencil = halogen::box<Dims>(3);
    static constexpr int stages = Stages;
    static constexpr int max_fused_steps = Dims == 2 && Stages == 1 ? 2 : 0;
    static constexpr bool remembers_previous = Seed % 2 == 1;

    template <unsigned K>
    HALOGEN_FN static constexpr Coord at() {
        constexpr Coord offset = hop(Dims, Seed + K);
        return offset;
    }

    static constexpr std::tuple reads{
        halogen::read(&Medium::gain, {{}, hop(Dims, Seed)}).in(Tilt{}),
        halogen::read(&Tilt::slope, {hop(Dims, Seed + 1)}).in(Bend{}),
        halogen::read(&Cell::u, {{}, hop(Dims, Seed + 2), hop(Dims, Seed + 3)}).in(Flux{}),
        halogen::read(&Cell::tag,
                      {{}, hop(Dims, Seed + 4), hop(Dims, Seed + 5), hop(Dims, Seed + 6)})
            .in(Flux{}),
        halogen::read(&Tilt::is_steep, {{}}).in(Flux{}),
        halogen::read(&Flux::flow, {hop(Dims, Seed + 7), hop(Dims, Seed + 8)}).in(Force{}),
        halogen::read(&Cell::halfway, {hop(Dims, Seed + 9)}).in(Force{}),
        halogen::read(&Force::pull, {hop(Dims, Seed + 10), hop(Dims, Seed + 11)}).stage(Stages - 1),
        halogen::read(&Flux::parity, {hop(Dims, Seed + 12)}),
        halogen::read(&Flux::flow, {hop(Dims, Seed + 13)}).component(1),
        halogen::read(&Bend::curve, {hop(Dims, Seed + 14)}),
        halogen::read(&Cell::u, {{}})};

    float stiffness = 0.25F;
    HALOGEN_PARAMETERS(Termed, stiffness)

    Medium medium(const halogen::Site<Dims>& site) const {
        return {static_cast<float>(site.random())};
    }
    Cell initial(const halogen::Site<Dims>& site) const {
        const auto draw = [&](int k) { return static_cast<float>(site.random(k)); };
        return {{draw(0), draw(1)}, site.random(2), static_cast<std::uint8_t>(200 * draw(3))};
    }
    HALOGEN_FN Cell boundary(const auto& ghost) const {
        const Cell in = ghost.inside(2);
        return Cell{{in.u[1], ghost.medium().gain}, in.halfway, ghost.inside().tag};
    }

    HALOGEN_FN Tilt term(Tilt /*which*/, const auto& n) const {
        const float slope = stiffness * (n.medium(at<0>()).gain - n.medium().gain);
        return {slope + 0.001F * static_cast<float>(n.position().x - n.position().y), slope > 0};
    }
    HALOGEN_FN Bend term(Bend /*which*/, const auto& n) const {
        return Bend{n.dt() * n.term(Tilt{}, at<1>()).slope};
    }
    HALOGEN_FN Flux term(Flux /*which*/, const auto& n) const {
        const Cell own = n(Coord{}), ahead = n(at<2>()), behind = n(at<3>());
        const float weight = n.term(Tilt{}).is_steep ? 0.5F : 0.25F;
        const float wall = n.inside(at<2>()) ? 0 : 0.125F;
        return {
            static_cast<std::uint8_t>(own.tag + n(at<4>()).tag + n(at<5>()).tag * n(at<6>()).tag),
            {weight * (ahead.u[0] - behind.u[1]) + wall,
             0.5F * (own.u[0] + own.u[1]) - 0.25F * (ahead.u[1] + behind.u[0])}};
    }
    HALOGEN_FN Force term(Force /*which*/, const auto& n) const {
        const Flux a = n.term(Flux{}, at<7>()), b = n.term(Flux{}, at<8>());
        return Force{0.25 * (a.flow[0] - b.flow[1] + n(at<9>()).halfway) +
                     0.001 * (n.time() + n.coordinates().z)};
    }

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        double pull = n.term(Bend{}, at<14>()).curve;
        if constexpr (stage == Stages - 1)
            pull += n.term(Force{}, at<10>()).pull - 0.5 * n.term(Force{}, at<11>()).pull;
        float drift = n.term(Flux{}, at<13>()).flow[1];
        if constexpr (remembers_previous) drift -= 0.25F * n.previous().u[0];
        const Cell own = n(Coord{});
        return {{0.5F * own.u[1] + static_cast<float>(pull), 0.25F * own.u[0] + drift},
                0.5 * pull + drift,
                n.term(Flux{}, at<12>()).parity};
    }

    HALOGEN_FN Output output(const auto& n) const {
        return Output{n.term(Force{}, at<15>()).pull + n.term(Bend{}).curve};
    }
};

/// The same, with idle blocks and idle single cells.
template <int Dims, int Stages, unsigned Seed>
struct MaskedTermed : Termed<Dims, Stages, Seed> {
    using Base = Termed<Dims, Stages, Seed>;
    static constexpr std::tuple reads{Base::reads, halogen::read(&Base::Tilt::slope, {{}})};

    HALOGEN_FN bool active(const auto& n) const {
        const Coord p = n.position();
        return ((p.x / 37 + p.y / 9 + p.z / 5) % 2 == 0) &
               (n.term(typename Base::Tilt{}).slope > -0.1F);
    }
};

}  // namespace

test::Zoo test::termed_models() {
    return instances(MaskedTermed<1, 1, 6>{}, Termed<2, 1, 21>{}, MaskedTermed<2, 2, 130>{},
                     Termed<3, 1, 57>{}, MaskedTermed<3, 2, 88>{});
}
