#pragma once

// Lattice Boltzmann with one relaxation time, on random data.

#include <cstdint>

#include <halogen/core/model/lattice.hpp>
#include <halogen/core/model/site.hpp>
#include <halogen/core/numerics/half.hpp>

namespace bench {

template <int Dims>
using LatticeOf = std::conditional_t<Dims == 2, halogen::lattice::D2Q9, halogen::lattice::D3Q19>;

/// Relaxes towards equilibrium, a pair of opposite directions at a time.
template <class L>
HALOGEN_FN void collide(float (&f)[L::size], float omega) {
    // Adding to -0 changes nothing, so the compiler drops the first sums.
    float density = f[L::rest], momentum[3] = {-0.F, -0.F, -0.F};
    HALOGEN_UNROLL
    for (int i = 0; i < L::size / 2; ++i) {
        const float forth = f[i], back = f[L::opposite(i)];
        density += forth + back;
        HALOGEN_UNROLL
        for (int axis = 0; axis < L::dims; ++axis)
            if (L::direction(i)[axis] != 0)
                momentum[axis] += static_cast<float>(L::direction(i)[axis]) * (forth - back);
    }
    const float inverse = 1 / density;
    const float u[3] = {momentum[0] * inverse, momentum[1] * inverse, momentum[2] * inverse};
    const float base = 1 - 1.5F * (u[0] * u[0] + u[1] * u[1] + (L::dims == 3 ? u[2] * u[2] : -0.F));
    f[L::rest] =
        (1 - omega) * f[L::rest] + omega * L::template weight<float>(L::rest) * density * base;
    HALOGEN_UNROLL
    for (int i = 0; i < L::size / 2; ++i) {
        float along = -0.F;
        HALOGEN_UNROLL
        for (int axis = 0; axis < L::dims; ++axis)
            if (L::direction(i)[axis] != 0)
                along += static_cast<float>(L::direction(i)[axis]) * u[axis];
        const float scale = omega * L::template weight<float>(i) * density;
        const float even = scale * (base + 4.5F * along * along), odd = 3 * scale * along;
        f[i] = (1 - omega) * f[i] + (even + odd);
        f[L::opposite(i)] = (1 - omega) * f[L::opposite(i)] + (even - odd);
    }
}

/// The same for stored populations. A Half holds their excess over rest, which saves its digits.
template <class L, class Number>
HALOGEN_FN void collide_stored(const Number (&in)[L::size], Number (&out)[L::size], float omega) {
    constexpr bool shifted = std::is_same_v<Number, halogen::Half>;
    float f[L::size];
    HALOGEN_UNROLL
    for (int i = 0; i < L::size; ++i)
        f[i] = shifted ? in[i] + L::template weight<float>(i) : static_cast<float>(in[i]);
    collide<L>(f, omega);
    HALOGEN_UNROLL
    for (int i = 0; i < L::size; ++i) out[i] = shifted ? f[i] - L::template weight<float>(i) : f[i];
}

template <int Dims, class Number = float>
struct Fluid {
    using Lattice = LatticeOf<Dims>;
    struct Cell {
        Number f[Lattice::size];
        HALOGEN_FIELDS(Cell, f)
    };
    static constexpr auto stencil = Lattice::stencil;
    static constexpr auto reads = Lattice::reads(&Cell::f);
    float omega = 1.2F;

    Cell initial(const halogen::Site<Dims>& site) const {
        const double density = (std::is_same_v<Number, float> ? 0.95 : -0.05) + 0.1 * site.random();
        Cell cell{};
        for (int i = 0; i < Lattice::size; ++i)
            cell.f[i] = static_cast<float>(Lattice::weight(i) * density);
        return cell;
    }

    HALOGEN_FN Cell update(const auto& n) const {
        Cell cell;
        collide_stored<Lattice>(streamed(n).f, cell.f, omega);
        return cell;
    }

    HALOGEN_FN static Cell streamed(const auto& n) {
        Cell cell{};
        HALOGEN_UNROLL
        for (int i = 0; i < Lattice::size; ++i)
            cell.f[i] = n(halogen::Coord{} - Lattice::direction(i)).f[i];
        return cell;
    }
};

/// D3Q19 among obstacles, which turn back what streams into them.
template <class Number>
struct PorousFluid : Fluid<3, Number> {
    using Base = Fluid<3, Number>;
    using typename Base::Cell;
    using typename Base::Lattice;
    struct Medium {
        std::uint8_t solid;
        HALOGEN_FIELDS(Medium, solid)
    };
    static constexpr std::tuple reads{Base::reads, halogen::read(&Medium::solid, {{0, 0, 0}})};

    Medium medium(const halogen::Site<3>& site) const { return {site.random() < 0.05}; }

    HALOGEN_FN Cell update(const auto& n) const {
        const Cell in = Base::streamed(n);
        Cell cell;
        collide_stored<Lattice>(in.f, cell.f, this->omega);
        const bool solid = n.medium().solid != 0;
        HALOGEN_UNROLL
        for (int i = 0; i < Lattice::size; ++i)
            cell.f[i] = solid ? in.f[Lattice::opposite(i)] : cell.f[i];
        return cell;
    }
};

}  // namespace bench
