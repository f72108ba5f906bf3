#pragma once

// The same updates as one writes them without a framework, on padded arrays. `in` and `out` point
// at a cell's first number; `y`, `z` and `next` lead to its neighbours and to its next number.

#include "../examples/fdtd.hpp"
#include "fluids.hpp"
#include "models.hpp"

namespace bench {

template <class T, class M = T>
struct At {
    const T* in;
    T* out;
    const M* medium;
    halogen::Index y, z, next;
    halogen::Coord position{};
};

/// The rules of a step's passes through memory. Several update in place.
template <class Model>
std::tuple<Model> plain_passes(const Model& model, halogen::Index /*step*/,
                               halogen::Coord /*size*/) {
    return {model};
}

template <class T>
HALOGEN_FN void plain_update(const Heat<T, 2>& m, At<T> a) {
    const T* u = a.in;
    *a.out = u[0] + m.alpha * ((u[-1] + u[1]) + (u[-a.y] + u[a.y]) - 4 * u[0]);
}

template <class T>
HALOGEN_FN void plain_update(const Heat<T, 3>& m, At<T> a) {
    const T* u = a.in;
    *a.out =
        u[0] + m.alpha * (((u[-1] + u[1]) + (u[-a.y] + u[a.y])) + (u[-a.z] + u[a.z]) - 6 * u[0]);
}

HALOGEN_FN double cross(const double* u, halogen::Index y) {
    return (u[-1] + u[1]) + (u[-y] + u[y]);
}
HALOGEN_FN double corners(const double* u, halogen::Index y) {
    return (u[-y - 1] + u[-y + 1]) + (u[y - 1] + u[y + 1]);
}

HALOGEN_FN void plain_update(const NinePoint& m, At<double> a) {
    *a.out = m.centre * a.in[0] + m.face * cross(a.in, a.y) + m.corner * corners(a.in, a.y);
}

HALOGEN_FN void plain_update(const TwentySevenPoint& m, At<double> a) {
    const double *u = a.in, *below = u - a.z, *above = u + a.z;
    *a.out = m.centre * u[0] + m.face * (cross(u, a.y) + (below[0] + above[0])) +
             m.edge * (corners(u, a.y) + (cross(below, a.y) + cross(above, a.y))) +
             m.corner * (corners(below, a.y) + corners(above, a.y));
}

HALOGEN_FN void plain_update(const GrayScott& m, At<float> a) {
    const float *u = a.in, *v = a.in + a.next;
    const float reaction = u[0] * v[0] * v[0];
    const float next_u = u[0] + m.du * ((u[-1] + u[1]) + (u[-a.y] + u[a.y]) - 4 * u[0]) - reaction +
                         m.feed * (1 - u[0]);
    const float next_v = v[0] + m.dv * ((v[-1] + v[1]) + (v[-a.y] + v[a.y]) - 4 * v[0]) + reaction -
                         (m.feed + m.kill) * v[0];
    a.out[0] = next_u;
    a.out[a.next] = next_v;
}

HALOGEN_FN void plain_update(const Life& /*model*/, At<std::uint8_t> a) {
    const std::uint8_t *c = a.in, *below = c - a.y, *above = c + a.y;
    const auto others = static_cast<std::uint8_t>(below[-1] + below[0] + below[1] + c[-1] + c[1] +
                                                  above[-1] + above[0] + above[1]);
    *a.out = (others | c[0]) == 3 ? 1 : 0;
}

/// `out` holds the previous level.
HALOGEN_FN void plain_update(const Acoustic& /*model*/, At<float> a) {
    const float* p = a.in;
    const auto ring = [&](int k) {
        return ((p[-k] + p[k]) + (p[-k * a.y] + p[k * a.y])) + (p[-k * a.z] + p[k * a.z]);
    };
    const float laplace = -205.F / 24 * p[0] + 8.F / 5 * ring(1) + -1.F / 5 * ring(2) +
                          8.F / 315 * ring(3) + -1.F / 560 * ring(4);
    *a.out = 2 * p[0] - *a.out + *a.medium * laplace;
}

template <int Dims, class T, class M>
HALOGEN_FN void plain_update(const Fluid<Dims, T>& m, At<T, M> a) {
    using Lattice = LatticeOf<Dims>;
    T in[Lattice::size], f[Lattice::size];
    HALOGEN_UNROLL
    for (int i = 0; i < Lattice::size; ++i) {
        const halogen::Coord c = Lattice::direction(i);
        in[i] = a.in[i * a.next - c.x - c.y * a.y - c.z * a.z];
    }
    collide_stored<Lattice>(in, f, m.omega);
    const bool solid = Dims == 3 && *a.medium != 0;
    HALOGEN_UNROLL
    for (int i = 0; i < Lattice::size; ++i)
        a.out[i * a.next] = solid ? in[Lattice::opposite(i)] : f[i];
}

template <bool Electric>
struct YeePass {
    float cx, cy, cz, pulse;
    halogen::Coord antenna, last;
};

inline auto plain_passes(const Fdtd& m, halogen::Index step, halogen::Coord size) {
    const halogen::Coord antenna{size.x / 3, size.y / 3, size.z / 3},
        last = size - halogen::Coord{1, 1, 1};
    return std::tuple{YeePass<false>{m.cx, m.cy, m.cz, 0, antenna, last},
                      YeePass<true>{m.cx, m.cy, m.cz, m.current[step], antenna, last}};
}

template <bool Electric>
HALOGEN_FN void plain_update(const YeePass<Electric>& m, At<float> a) {
    float *ex = a.out, *ey = ex + a.next, *ez = ey + a.next;
    float *hx = ez + a.next, *hy = hx + a.next, *hz = hy + a.next;
    if constexpr (Electric) {
        const halogen::Coord p = a.position;
        const float kick = p == m.antenna ? m.pulse : 0;
        const float x = *ex + (m.cy * (hz[a.y] - *hz) - m.cz * (hy[a.z] - *hy) + kick);
        const float y = *ey + (m.cz * (hx[a.z] - *hx) - m.cx * (hz[1] - *hz) + kick);
        const float z = *ez + (m.cx * (hy[1] - *hy) - m.cy * (hx[a.y] - *hx) + kick);
        const int to_x = m.last.x - p.x, to_y = m.last.y - p.y, to_z = m.last.z - p.z;
        *ex = std::min(to_y, to_z) > 0 ? x : 0;
        *ey = std::min(to_x, to_z) > 0 ? y : 0;
        *ez = std::min(to_x, to_y) > 0 ? z : 0;
    } else {
        const float x = *hx - (m.cy * (*ez - ez[-a.y]) - m.cz * (*ey - ey[-a.z]));
        const float y = *hy - (m.cz * (*ex - ex[-a.z]) - m.cx * (*ez - ez[-1]));
        const float z = *hz - (m.cx * (*ey - ey[-1]) - m.cy * (*ex - ex[-a.y]));
        *hx = x;
        *hy = y;
        *hz = z;
    }
}

}  // namespace bench
