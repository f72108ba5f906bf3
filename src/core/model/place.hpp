#pragma once

// Where and when a model's functions are called.

#include <halogen/core/geometry/clock.hpp>
#include <halogen/core/geometry/geometry.hpp>

namespace halogen::detail {

/// Wraps positions along one axis, or leaves them. It takes no division and no branch, so that a
/// compiler can share it among cells and move it out of loops.
class Wrapping {
public:
    Wrapping() = default;
    explicit Wrapping(unsigned period)
        : period_(period),
          inverse_(~0U / period),
          bias_(((1U << 20) + period - 1) / period * period) {}

    HALOGEN_FN int operator()(int position) const {
        const unsigned positive = position + bias_;
        // The quotient is right, or one too small.
        const unsigned rest =
            positive - static_cast<unsigned>(std::uint64_t{positive} * inverse_ >> 32) * period_;
        return static_cast<int>(rest >= period_ ? rest - period_ : rest);
    }

private:
    unsigned period_ = 0, inverse_ = 0;
    unsigned bias_ = 0;  ///< A multiple of the period, beyond any halo.
};

/// A GPU's kernel may take several members, one for each blockIdx.y. Its arguments are those of the
/// first, and this counts from there.
HALOGEN_FN int member_in_launch() {
#ifdef __CUDA_ARCH__
    return static_cast<int>(blockIdx.y);
#else
    return 0;
#endif
}

/// What is the same for every cell and step between two events.
struct Spacetime {
    Geometry geometry;
    Box inside;  ///< The grid, without end along periodic axes.
    Clock clock;
    std::uint64_t seed = 0;
    Wrapping along[3] = {wrapping(0), wrapping(1), wrapping(2)};
    const ChosenStep* chosen = nullptr;  ///< On a device. If there is one, it replaces the clock.

    /// The cell that a halo position stands for. Ghosts keep their position outside the grid.
    HALOGEN_FN Coord wrapped(Coord p) const {
        return {along[0](p.x), along[1](p.y), along[2](p.z)};
    }

private:
    Wrapping wrapping(int axis) const {
        return inside.low[axis] < 0 ? Wrapping(geometry.size[axis]) : Wrapping();
    }
};

class Place {
public:
    HALOGEN_FN Place(const Spacetime& spacetime, Coord position, Index step,
                     int member = member_in_launch())
        : spacetime_(spacetime), position_(position), step_(step), member_(member) {}

    HALOGEN_FN Coord position() const { return position_; }
    HALOGEN_FN Coord size() const { return spacetime_.geometry.size; }
    /// Of the cells that are read; the same in all stages of a step.
    HALOGEN_FN Index step() const { return step_; }
    HALOGEN_FN double time() const { return spacetime_.clock.time_at(step_); }
    HALOGEN_FN double dt() const { return spacetime_.clock.dt; }

protected:
    const Spacetime& spacetime_;
    Coord position_;
    Index step_;
    int member_;  ///< From the one whose Spacetime it has.
};

}  // namespace halogen::detail
