#pragma once

// The work on single tracers, on the host or the device.

#include <atomic>
#include <cmath>

#include <halogen/core/geometry/geometry.hpp>
#include <halogen/core/numerics/random.hpp>
#include <halogen/fields/memory/ops.hpp>

namespace halogen::detail {

struct Tracer {
    int point, member;
    Point at;        ///< It decides which rank has the tracer.
    Point velocity;  ///< Where it was after the last update.
    Point from;      ///< That place, while an update is under way.
};

/// The grid that tracers move in, and this rank's arrays, which have a halo of one cell.
struct TracerGrid {
    Geometry geometry;
    Coord periodic;
    Strides layout;  ///< Its offset allows for the members before this rank's first.

    HALOGEN_FN Coord cell_of(Point place) const {
        Coord cell;
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            if (axis < geometry.dims) cell[axis] = cell_at(geometry, axis, place[axis]);
        return cell;
    }
    HALOGEN_FN Index index(Coord cell, int member) const {
        return layout.index(cell) + member * layout.member;
    }

    /// Wrapped at a periodic face, and reflected at any other.
    HALOGEN_FN double inside(int axis, double place) const {
        const double low = geometry.edge(axis, 0), high = geometry.edge(axis, geometry.size[axis]);
        if (place >= low && place <= high) return place;
        const double moved = periodic[axis] != 0
                                 ? place - (high - low) * std::floor((place - low) / (high - low))
                                 : 2 * (place < low ? low : high) - place;
        return moved < low ? low : moved > high ? high : moved;
    }
};

/// One component of a field.
struct SampledNumber {
    const void* values = nullptr;
    ScalarType type{};
    Point stagger{};
    double ghosts[6][3]{};  ///< By Face, as from ghost_shares.

    /// By linear weights, or for whole numbers from the cell itself. `cell` holds the place.
    HALOGEN_FN double at(const TracerGrid& grid, Point place, Coord cell, int member) const {
        if (!is_floating(type)) return number_at(values, type, grid.index(cell, member));
        const int dims = grid.geometry.dims;
        Point lower{1, 1, 1}, upper{};
        double constant = 0;
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (axis >= dims) continue;
            const double added =
                weigh(grid, axis, place[axis], cell[axis], lower[axis], upper[axis]);
            constant = constant * (lower[axis] + upper[axis]) + added;
        }
        const auto row = [&](Index first) {
            return lower.x * number_at(values, type, first) +
                   upper.x * number_at(values, type, first + 1);
        };
        const auto slice = [&](Index first) {
            return dims < 2 ? row(first)
                            : lower.y * row(first) + upper.y * row(first + grid.layout.row);
        };
        const Index corner = grid.index(cell, member);
        if (dims < 3) return slice(corner) + constant;
        return lower.z * slice(corner) + upper.z * slice(corner + grid.layout.slice) + constant;
    }

private:
    /// Moves `cell` to the lower of the two that count. Returns what a ghost's constant adds.
    HALOGEN_FN double weigh(const TracerGrid& grid, int axis, double place, int& cell,
                            double& lower, double& upper) const {
        const auto of = [&](int i) {
            return place_of_value(grid.geometry, axis, i, stagger[axis]);
        };
        if (place < of(cell)) --cell;
        upper = (place - of(cell)) / (of(cell + 1) - of(cell));
        lower = 1 - upper;
        const bool is_low = cell < 0;
        if (grid.periodic[axis] != 0 || (!is_low && cell + 1 < grid.geometry.size[axis])) return 0;
        const int face = 2 * axis + (is_low ? 0 : 1);
        const double ghost = is_low ? lower : upper;
        const double outermost = (is_low ? upper : lower) + ghosts[face][0] * ghost;
        const double next = ghosts[face][1] * ghost;
        cell += is_low ? 1 : -1;
        lower = is_low ? outermost : next;
        upper = is_low ? next : outermost;
        return ghosts[face][2] * ghost;
    }
};

/// The parts of an update by Heun's rule. After each, a tracer may belong to another rank.
enum class TracerPhase { predict, correct, avoid, measure };

struct MoveTracer {
    Tracer* tracers;
    TracerPhase first, last;
    TracerGrid grid;
    SampledNumber velocity[3];
    const bool* active;  ///< Null if all cells are.
    double dt;
    double spread;  ///< The deviation of a random step along an axis.
    std::uint64_t seed;
    Index step;

    HALOGEN_FN void operator()(Index i) const {
        Tracer tracer = tracers[i];
        const auto takes = [&](TracerPhase phase) { return first <= phase && phase <= last; };
        const Point jump = first <= TracerPhase::correct ? random_step(tracer) : Point{};
        if (takes(TracerPhase::predict)) {
            tracer.from = tracer.at;
            tracer.at = moved(tracer, tracer.velocity, jump);
        }
        if (takes(TracerPhase::correct)) {
            const Point sum = tracer.velocity + velocity_at(tracer);
            tracer.at = moved(tracer, {sum.x / 2, sum.y / 2, sum.z / 2}, jump);
        }
        if (takes(TracerPhase::avoid) && active != nullptr) tracer.at = admitted(tracer);
        if (takes(TracerPhase::measure)) tracer.velocity = velocity_at(tracer);
        tracers[i] = tracer;
    }

private:
    HALOGEN_FN Point random_step(const Tracer& tracer) const {
        Point jump;
        for (int axis = 0; spread > 0 && axis < grid.geometry.dims; ++axis)
            jump[axis] =
                spread * normal({seed + tracer.member, step, tracer_stage, tracer.point}, axis);
        return jump;
    }

    HALOGEN_FN Point moved(const Tracer& tracer, Point speed, Point jump) const {
        Point to;
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            if (axis < grid.geometry.dims)
                to[axis] = grid.inside(axis, tracer.from[axis] + (dt * speed[axis] + jump[axis]));
        return to;
    }

    HALOGEN_FN Point velocity_at(const Tracer& tracer) const {
        const Coord cell = grid.cell_of(tracer.at);
        Point found;
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            if (axis < grid.geometry.dims)
                found[axis] = velocity[axis].at(grid, tracer.at, cell, tracer.member);
        return found;
    }

    /// One that would enter an idle cell gives up its move along an axis, and so slides along the
    /// wall. If none will do, it stays where it was.
    HALOGEN_FN Point admitted(const Tracer& tracer) const {
        const Coord cell = grid.cell_of(tracer.at), start = grid.cell_of(tracer.from);
        if (active[grid.index(cell, tracer.member)]) return tracer.at;
        for (int axis = 0; axis < grid.geometry.dims; ++axis) {
            int back = start[axis] - cell[axis];
            if (grid.periodic[axis] != 0) back = wrap(back + 1, grid.geometry.size[axis]) - 1;
            Coord beside = cell;
            beside[axis] += back;
            if (back < -1 || back > 1 || !active[grid.index(beside, tracer.member)]) continue;
            Point place = tracer.at;
            place[axis] = tracer.from[axis];
            return place;
        }
        return tracer.from;
    }
};

struct SampleAtTracer {
    const Tracer* tracers;
    TracerGrid grid;
    SampledNumber number;
    double* out;

    HALOGEN_FN void operator()(Index i) const {
        const Tracer& tracer = tracers[i];
        out[i] = number.at(grid, tracer.at, grid.cell_of(tracer.at), tracer.member);
    }
};

/// One pass of a counting sort. A *bin* is a cube of this rank's cells, and one more is for all
/// other cells. Each tracer adds 1 to its bin's counter, and goes to that place in `out`, if there
/// is one.
struct BinTracer {
    const Tracer* tracers;
    TracerGrid grid;
    Box owned;  ///< In the stack.
    int shift;  ///< A cube is 2 to that power wide.
    Coord bins;
    unsigned* counters;
    Tracer* out;

    HALOGEN_FN void operator()(Index i) const {
        const Tracer tracer = tracers[i];
        const Coord cell =
            grid.cell_of(tracer.at) + Coord{0, 0, tracer.member * grid.geometry.size.z};
        const Coord own = cell - owned.low;
        const int bin =
            owned.contains(cell)
                ? ((own.z >> shift) * bins.y + (own.y >> shift)) * bins.x + (own.x >> shift)
                : bins.x * bins.y * bins.z;
#ifdef __CUDA_ARCH__
        const unsigned place = atomicAdd(counters + bin, 1);
#else
        const unsigned place =
            std::atomic_ref(counters[bin]).fetch_add(1, std::memory_order_relaxed);
#endif
        if (out != nullptr) out[place] = tracer;
    }
};

}  // namespace halogen::detail
