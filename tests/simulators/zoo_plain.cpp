#include "simulators/instances.hpp"

namespace {

using halogen::Coord;

/// Gives each neighbour its own weight, and reads half of them only for some values of the cell.
template <class T, int Dims, int Radius, bool Diagonals>
struct Lopsided {
    struct Cell {
        T u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil =
        Diagonals ? halogen::box<Dims>(Radius) : halogen::star<Dims>(Radius);

    Cell initial(const halogen::Site<Dims>& site) const {
        return {static_cast<T>(100 * site.random())};
    }

    HALOGEN_FN Cell update(const auto& n) const {
        constexpr int side = 2 * Radius + 1;
        constexpr int count = Diagonals ? side * side * (Dims > 2 ? side : 1) : side * Dims;
        const T own = n(Coord{}).u;
        const bool odd = static_cast<int>(own * 8) % 3 == 1;
        T sum = own;
        HALOGEN_UNROLL
        for (int i = 0; i < count; ++i) {
            const int along = i % side - Radius, axis = i / side;
            const Coord offset =
                Diagonals
                    ? Coord{along, axis % side - Radius, Dims > 2 ? axis / side - Radius : 0}
                    : Coord{axis == 0 ? along : 0, axis == 1 ? along : 0, axis == 2 ? along : 0};
            if (i % 4 < 2 && !odd) continue;
            if constexpr (std::is_integral_v<T>)
                sum = static_cast<T>(sum * 3 + n(offset).u + i);
            else
                sum += (n(offset).u - sum) * (T{1} / static_cast<T>(5 + i % 11));
        }
        return {sum};
    }
};

/// The pattern that g++'s vectoriser turns into a fused multiply-add, against the flags.
struct Rotation {
    struct Cell {
        double re, im;
        HALOGEN_FIELDS(Cell, re, im)
    };
    static constexpr auto stencil = halogen::star<2>(1);
    static constexpr std::tuple offsets{halogen::offset(&Cell::im, {-0.5, 0.5})};
    double turn = 0.3;

    Cell initial(const halogen::Site<2>& site) const {
        const double a = site.random(0), b = site.random(1);
        return {a * turn - b, b * turn + a};
    }

    HALOGEN_FN Cell update(const auto& n) const {
        const Cell a = n(1, 0), b = n(0, -1);
        return {a.re * turn - b.im, a.im * turn + b.re};
    }
};

/// Too heavy for registers.
struct Heavy {
    struct Cell {
        float f[27];
        HALOGEN_FIELDS(Cell, f)
    };
    static constexpr auto stencil = halogen::box<3>(1);

    Cell initial(const halogen::Site<3>& site) const {
        Cell cell{};
        for (int i = 0; i < 27; ++i) cell.f[i] = static_cast<float>(site.random(i));
        return cell;
    }

    HALOGEN_FN Cell update(const auto& n) const {
        Cell next{};
        HALOGEN_UNROLL
        for (int i = 0; i < 27; ++i)
            next.f[i] =
                0.75F * n(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1).f[i] + 0.3F * n(0, 0, 0).f[26 - i];
        return next;
    }
};

/// Reads no neighbour at all.
struct Pointwise {
    struct Cell {
        std::uint64_t state;
        bool odd;
        HALOGEN_FIELDS(Cell, state, odd)
    };
    static constexpr auto stencil = halogen::star<2>(0);
    static constexpr int max_fused_steps = 3;

    HALOGEN_FN Cell update(const auto& n) const {
        return {n(0, 0).state * 6364136223846793005U + n.position().x + 7 * n.position().y,
                !n(0, 0).odd};
    }
};

/// Light enough for the CPU to compute two slices at once, each with its own position.
struct Placed {
    struct Cell {
        std::uint32_t state;
        HALOGEN_FIELDS(Cell, state)
    };
    static constexpr auto stencil = halogen::star<3>(1);
    static constexpr int max_fused_steps = 0;

    HALOGEN_FN Cell update(const auto& n) const {
        const Coord at = n.position();
        return Cell{3 * n(0, 0, -1).state + 5 * n(0, 1, 0).state + at.x + 7 * at.y + 61 * at.z};
    }
};

/// Computes its offsets from the cell's value, so that none is a constant.
struct Upwind {
    struct Cell {
        float u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::box<2>(1);
    static constexpr int max_fused_steps = 2;

    Cell initial(const halogen::Site<2>& site) const { return {static_cast<float>(site.random())}; }

    HALOGEN_FN Cell update(const auto& n) const {
        const float own = n(0, 0).u;
        const int way = static_cast<int>(1000 * own * own) % 9;
        return Cell{0.25F * own + 0.75F * n(way % 3 - 1, way / 3 - 1).u};
    }
};

}  // namespace

test::Zoo test::plain_models() {
    return instances(Lopsided<double, 1, 3, false>{}, Lopsided<double, 2, 1, false>{},
                     Lopsided<float, 2, 4, false>{}, Lopsided<std::uint8_t, 2, 1, true>{},
                     Lopsided<float, 3, 1, false>{}, Lopsided<double, 3, 2, false>{},
                     Lopsided<double, 3, 1, true>{}, Rotation{}, Heavy{}, Pointwise{}, Placed{},
                     Upwind{});
}
