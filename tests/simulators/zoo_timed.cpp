#include "simulators/instances.hpp"

namespace {

using halogen::Coord;

/// Chooses its dt from a field that its last stage writes, one that it does not, and a medium.
template <class T, int Dims, int Stages>
struct Hurried {
    struct Cell {
        T u, lag;
        HALOGEN_FIELDS(Cell, u, lag)
    };
    struct Medium {
        float ease;
        HALOGEN_FIELDS(Medium, ease)
    };
    struct Output {
        double clock;
        HALOGEN_FIELDS(Output, clock)
    };
    static constexpr auto stencil = halogen::star<Dims>(1);
    static constexpr int stages = Stages;
    static constexpr auto stretched = "x";
    static constexpr std::tuple offsets{halogen::offset(&Cell::u, {-0.5})};
    using Writes =
        std::conditional_t<Stages == 1, void,
                           halogen::Stages<halogen::Fields<&Cell::lag>, halogen::Fields<&Cell::u>>>;

    Medium medium(const halogen::Site<Dims>& site) const {
        return {static_cast<float>(site.random())};
    }
    Cell initial(const halogen::Site<Dims>& site) const {
        return {static_cast<T>(site.random()), 0};
    }

    HALOGEN_FN double stable_dt(const auto& n) const {
        const Cell c = n(Coord{});
        return (0.1 + n.medium(Coord{-1}).ease + 1e-3 * n.position().x + n.spacing().x / 8) /
               (4 + c.u * c.u + std::abs(c.lag));
    }

    HALOGEN_FN Cell update(const auto& n, auto /*stage*/) const {
        const Cell c = n(Coord{});
        Coord far;
        far[Dims - 1] = 1;
        const auto dt = static_cast<T>(n.dt());
        return {c.u + dt * (n(Coord{-1}).u + n(far).lag - 2 * c.u),
                c.lag + dt * (n(Coord{1}).u - static_cast<T>(n.time()))};
    }

    HALOGEN_FN Cell boundary(const auto& ghost) const {
        return {ghost.inside().u * static_cast<T>(ghost.dt()), static_cast<T>(ghost.time())};
    }

    HALOGEN_FN Output output(const auto& n) const { return Output{n.time() + n.dt()}; }
};

}  // namespace

test::Zoo test::timed_models() {
    return instances(Hurried<double, 1, 1>{}, Hurried<float, 2, 2>{}, Hurried<float, 3, 1>{});
}
