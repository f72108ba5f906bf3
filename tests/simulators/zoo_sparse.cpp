// Models that list their reads, which a seed chooses.

#include "simulators/instances.hpp"

namespace {

using halogen::Coord;
using halogen::Stencil;

/// Some offset of the stencil, which depends on nothing but the key.
HALOGEN_FN constexpr Coord pick(Stencil stencil, unsigned key) {
    const unsigned bits = (key * 2654435761U ^ key * key * 40503U) >> 7;
    const unsigned side = 2 * stencil.radius + 1;
    Coord offset;
    for (unsigned axis = 0, rest = bits / 3; axis < 3; ++axis, rest /= side)
        if (static_cast<int>(axis) < stencil.dims &&
            (stencil.diagonals || bits % stencil.dims == axis))
            offset[static_cast<int>(axis)] = static_cast<int>(rest % side) - stencil.radius;
    return offset;
}

struct SparseCell {
    float f[3];
    std::uint16_t tag;
    HALOGEN_FIELDS(SparseCell, f, tag)
};

struct SparseMedium {
    float gain;
    HALOGEN_FIELDS(SparseMedium, gain)
};

/// Where a stage makes its k-th read. With an even seed, it reads what it writes in its own cell
/// only, so that a model of two stages is updated in place.
HALOGEN_FN constexpr Coord place_of(Stencil stencil, unsigned seed, int stage, unsigned k) {
    const bool of_written = stage == 0 ? k == 4 : k < 4;
    return seed % 2 == 0 && of_written ? Coord{} : pick(stencil, seed + 8 * stage + k);
}

constexpr auto reads_of_stage(Stencil stencil, unsigned seed, int stage) {
    const auto at = [&](unsigned k) { return place_of(stencil, seed, stage, k); };
    return std::tuple{halogen::read(&SparseCell::f, {at(0), at(1)}).component(0).stage(stage),
                      halogen::read(&SparseCell::f, {at(2)}).component(1).stage(stage),
                      halogen::read(&SparseCell::f, {at(3)}).component(2).stage(stage),
                      halogen::read(&SparseCell::tag, {at(4)}).stage(stage),
                      halogen::read(&SparseMedium::gain, {at(5)}).stage(stage)};
}

template <int Dims, int Radius, bool Diagonals, int Stages, unsigned Seed, int MostFused = 2>
struct Sparse {
    using Cell = SparseCell;
    using Medium = SparseMedium;
    struct Output {
        float across;
        HALOGEN_FIELDS(Output, across)
    };
    static constexpr Stencil stencil{Dims, Radius, Diagonals};
    static constexpr int stages = Stages;
    static constexpr bool remembers_previous = Radius > 1 && Seed % 2 == 1;
    static constexpr int max_fused_steps = MostFused;
    using Writes =
        std::conditional_t<Stages == 1, halogen::Stages<halogen::Fields<&Cell::f, &Cell::tag>>,
                           halogen::Stages<halogen::Fields<&Cell::tag>, halogen::Fields<&Cell::f>>>;
    static constexpr std::tuple reads{reads_of_stage(stencil, Seed, 0),
                                      reads_of_stage(stencil, Seed, Stages - 1)};

    Medium medium(const halogen::Site<Dims>& site) const {
        return {static_cast<float>(site.random())};
    }
    Cell initial(const halogen::Site<Dims>& site) const {
        const auto draw = [&](int k) { return static_cast<float>(site.random(k)); };
        return {{draw(0), draw(1), draw(2)}, static_cast<std::uint16_t>(1000 * draw(3))};
    }

    // Neither this nor `output` is bound by the list.
    HALOGEN_FN Cell boundary(const auto& ghost) const {
        const Cell in = ghost.inside(Radius);
        return Cell{{in.f[1], in.f[2] + ghost.medium().gain, in.f[0]}, ghost.inside().tag};
    }
    HALOGEN_FN Output output(const auto& n) const {
        constexpr Coord up{0, Radius}, left{-Radius};
        return Output{n(up).f[0] + n(left).f[1] + n(Coord{} - up).f[2] * n.medium(up).gain};
    }

    template <int Stage, unsigned K>
    HALOGEN_FN static Coord at() {
        constexpr Coord offset = place_of({Dims, Radius, Diagonals}, Seed, Stage, K);
        return offset;
    }

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        constexpr int s = stage;
        const float a = n(at<s, 0>()).f[0], b = n(at<s, 1>()).f[0], c = n(at<s, 2>()).f[1];
        float d = n(at<s, 3>()).f[2] * n.medium(at<s, 5>()).gain;
        if constexpr (remembers_previous) d -= 0.25F * n.previous().f[0];
        const unsigned tag = n(at<s, 4>()).tag;
        return Cell{
            {0.5F * (c + d), 0.5F * (a - b) + 0.01F * static_cast<float>(tag % 7), 0.5F * a},
            static_cast<std::uint16_t>(3 * tag + (a < b ? 1 : 0) + (c < d ? 2 : 0))};
    }
};

}  // namespace

test::Zoo test::sparse_models() {
    // Seed 1105 reads other rows only of the slice before. With seed 7, the first stage reads the
    // row before and the second the row after, so a tile has no rows before those that it yields.
    return instances(Sparse<2, 1, true, 1, 11>{}, Sparse<2, 2, false, 2, 37>{},
                     Sparse<3, 1, true, 1, 101>{}, Sparse<3, 1, true, 2, 64>{},
                     Sparse<2, 2, true, 2, 210>{}, Sparse<3, 2, false, 1, 15>{},
                     Sparse<3, 1, true, 2, 1105>{}, Sparse<3, 1, false, 2, 7, 1>{});
}
