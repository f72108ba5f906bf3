// Models with `active`, and wide ones without terms.

#include "simulators/instances.hpp"

namespace masked {

using halogen::Coord;

/// Idle in blocks, and in single cells between those.
template <int Dims>
struct Rocks {
    struct Medium {
        bool is_open;
        HALOGEN_FIELDS(Medium, is_open)
    };

    Medium medium(const halogen::Site<Dims>& site) const {
        const Coord p = site.position;
        return {(p.x / 21 + p.y / 4 + p.z / 3) % 3 != 1 && site.random() < 0.8};
    }
    HALOGEN_FN bool active(const auto& n) const { return n.medium().is_open; }
};

/// `gate` is updated in place.
struct Seeping : Rocks<3> {
    struct Cell {
        float f[2];
        double gate;
        HALOGEN_FIELDS(Cell, f, gate)
    };
    static constexpr auto stencil = halogen::box<3>(1);
    static constexpr int max_fused_steps = 2;
    static constexpr std::tuple reads{halogen::read(&Cell::f, {{-1, 1, 0}}).component(0),
                                      halogen::read(&Cell::f, {{1, 0, -1}}).component(1),
                                      halogen::read(&Medium::is_open, {{0, 0, 0}, {0, -1, 0}})};

    Cell initial(const halogen::Site<3>& site) const {
        return {{static_cast<float>(site.random(0)), static_cast<float>(site.random(1))},
                site.random(2)};
    }
    HALOGEN_FN Cell update(const auto& n) const {
        const float a = n(-1, 1, 0).f[0], b = n(1, 0, -1).f[1];
        const float share = n.medium(0, -1, 0).is_open ? 0.25F : 0.75F;
        return {{share * a + 0.5F * b, a - share * b}, 0.5 * n(0, 0, 0).gate + a};
    }
};

/// It lists no reads, and has stages, scratch, a previous level and a layer.
struct Ringing : Rocks<2> {
    struct Cell {
        float u, bend, lost;
        HALOGEN_FIELDS(Cell, u, bend, lost)
    };
    static constexpr auto stencil = halogen::star<2>(1);
    static constexpr int stages = 2, max_fused_steps = 1;
    static constexpr bool remembers_previous = true;
    using Writes =
        halogen::Stages<halogen::Fields<&Cell::bend>, halogen::Fields<&Cell::u, &Cell::lost>>;
    using Scratch = halogen::Fields<&Cell::bend>;
    using Layers = halogen::Layer<halogen::Fields<&Cell::lost>, 2, halogen::Face::y_low>;

    Cell initial(const halogen::Site<2>& site) const {
        return {static_cast<float>(site.random()), 0, 1};
    }
    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        Cell cell = n(0, 0);
        if constexpr (stage == 0) {
            cell.bend = n(-1, 0).u + n(0, 1).u - 2 * cell.u;
        } else {
            cell.lost = 0.5F * cell.lost + cell.u;
            cell.u +=
                0.25F * (n(1, 0).bend + n(0, -1).bend - n.previous().u) - 0.125F * n(0, 0).lost;
        }
        return cell;
    }
};

/// The cells that are not active have limits too.
struct Hurrying : Rocks<2> {
    struct Cell {
        double u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::star<2>(1);

    Cell initial(const halogen::Site<2>& site) const { return {site.random()}; }
    HALOGEN_FN double stable_dt(const auto& n) const { return 0.25 / (1 + n(0, 0).u * n(0, 0).u); }
    HALOGEN_FN Cell update(const auto& n) const {
        return Cell{n(0, 0).u + n.dt() * (n(1, 0).u + n(0, -1).u - 2 * n(0, 0).u)};
    }
};

/// Many numbers of several sizes, read far away, and no list.
struct Wide {
    struct Cell {
        double a;
        float b[3];
        halogen::Half c;
        HALOGEN_FIELDS(Cell, a, b, c)
    };
    static constexpr auto stencil = halogen::box<3>(2);
    static constexpr int stages = 2;

    Cell initial(const halogen::Site<3>& site) const {
        const auto draw = [&](int k) { return static_cast<float>(site.random(k)); };
        return {site.random(0), {draw(1), draw(2), draw(3)}, draw(4)};
    }
    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        constexpr int s = stage == 0 ? 1 : -1;
        return {0.5 * (n(2 * s, -2, 1).a + n(0, 0, 0).b[2]),
                {n(-2, s, 2).b[1], 0.5F * (n(1, 2, -2 * s).b[0] - n(-s, 0, 0).c),
                 static_cast<float>(n(0, 0, -2).a)},
                0.5F * (n(2, 2, 2).c + n(-2, -2, -2).b[2])};
    }
};

}  // namespace masked

test::Zoo test::masked_models() {
    using namespace masked;
    return instances(Seeping{}, Ringing{}, Hurrying{}, Wide{});
}
