#pragma once

// The arguments of a model's `update`, `output` and `boundary`. Each stepper supplies a Reader that
// knows where the cells are; what they mean is defined here, once.

#include <concepts>

#include <halogen/core/geometry/boundary.hpp>
#include <halogen/core/geometry/clock.hpp>
#include <halogen/core/geometry/geometry.hpp>
#include <halogen/core/model/reads.hpp>
#include <halogen/core/numerics/random.hpp>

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

/// Where and when a model's function is called.
class Place {
public:
    HALOGEN_FN Place(const Spacetime& spacetime, Coord position, Index step)
        : spacetime_(spacetime), position_(position), step_(step) {}

    HALOGEN_FN Coord position() const { return position_; }
    HALOGEN_FN Point coordinates() const { return spacetime_.geometry.centre(position_); }
    HALOGEN_FN Coord size() const { return spacetime_.geometry.size; }
    HALOGEN_FN Point spacing() const { return spacetime_.geometry.spacing; }
    /// Of the cells that are read; the same in all stages of a step.
    HALOGEN_FN Index step() const { return step_; }
    HALOGEN_FN double time() const { return spacetime_.clock.time_at(step_); }
    HALOGEN_FN double dt() const { return spacetime_.clock.dt; }

protected:
    const Spacetime& spacetime_;
    Coord position_;
    Index step_;
};

template <int Dims, class... Offsets>
HALOGEN_FN Coord make_offset(Offsets... offsets) {
    if constexpr ((std::is_same_v<Offsets, Coord> && ...) && sizeof...(Offsets) == 1) {
        return Coord{offsets...};
    } else {
        static_assert(sizeof...(Offsets) == Dims,
                      "A neighbour is read with one offset for each dimension of the stencil.");
        static_assert((std::is_integral_v<Offsets> && ...), "Offsets are whole numbers of cells.");
        return Coord{static_cast<int>(offsets)...};
    }
}

/// `n` in `stable_dt(n)`: a cell that a step has just given, whose neighbours are not known yet.
template <class M, class Reader>
class Alone : Place {
public:
    HALOGEN_FN Alone(const Place& place, const typename M::Cell& cell, const Reader& reader)
        : Place(place), cell_(cell), reader_(reader) {
        clear_fields(Traits<M>::scratch | Traits<M>::layered, cell_);
    }

    using Place::coordinates;
    using Place::position;
    using Place::size;
    using Place::spacing;

    template <class... Offsets>
    HALOGEN_FN typename M::Cell operator()([[maybe_unused]] Offsets... offsets) const {
        if constexpr (requires { reader_.note_own(Coord{}); })
            reader_.note_own(make_offset<Traits<M>::dims>(offsets...));
        return cell_;
    }

    template <class... Offsets>
    HALOGEN_FN MediumOf<M> medium(Offsets... offsets) const {
        if constexpr (sizeof...(Offsets) == 0)
            return reader_.medium(Coord{});
        else
            return reader_.medium(make_offset<Traits<M>::dims>(offsets...));
    }

private:
    typename M::Cell cell_;
    const Reader& reader_;
};

template <class M>
struct SomeReader {
    static constexpr bool has_layers = true;

    HALOGEN_HOST_DEVICE typename M::Cell cell(Coord /*offset*/) const { return {}; }
    HALOGEN_HOST_DEVICE MediumOf<M> medium(Coord /*offset*/) const { return {}; }
    HALOGEN_HOST_DEVICE typename M::Cell previous() const { return {}; }
};

template <class M>
concept HasStableDt = requires(const M& model, const Alone<M, SomeReader<M>>& n) {
    { model.stable_dt(n) } -> std::convertible_to<double>;
};

/// A Place in a model's step, whose dt a device may have chosen.
template <class M>
class TimedPlace : public Place {
public:
    HALOGEN_FN explicit TimedPlace(const Place& place) : Place(place) {}

    // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): a model sees only this class.
    HALOGEN_FN double time() const { return chosen() != nullptr ? chosen()->time : Place::time(); }
    HALOGEN_FN double dt() const { return chosen() != nullptr ? chosen()->dt : Place::dt(); }
    // NOLINTEND(bugprone-derived-method-shadowing-base-method)

private:
    HALOGEN_FN const ChosenStep* chosen() const {
#ifdef __CUDA_ARCH__
        if constexpr (HasStableDt<M>) return spacetime_.chosen;
#endif
        return nullptr;
    }
};

/// Stands for a stage where `output` and the functions of reductions are meant. They see what the
/// first stage does, and all of the stencil, whatever `reads` and `Local` say.
inline constexpr int observing = -1;

/// `n` in `update(n)`. A Reader has `cell(offset)`, `medium(offset)` and `previous()`, and says by
/// `has_layers` whether it is ever used within a layer.
template <class M, int Stage, class Reader>
class Neighbours : public TimedPlace<M> {
    using TimedPlace<M>::position_, TimedPlace<M>::spacetime_, TimedPlace<M>::step_;
    using Cell = typename M::Cell;
    static constexpr int dims = Traits<M>::dims;
    static constexpr int stage = Stage == observing ? 0 : Stage;
    static constexpr FieldMask hidden = Traits<M>::masks(stage).hidden;

public:
    HALOGEN_FN Neighbours(const Place& place, const Reader& reader)
        : TimedPlace<M>(place), reader_(reader) {}

    template <class... Offsets>
    HALOGEN_FN Cell operator()(Offsets... offsets) const {
        const Coord offset = make_offset<dims>(offsets...);
        Cell cell = reader_.cell(offset);
        if constexpr (hidden != 0) clear_fields(hidden, cell);
        return cell;
    }

    template <class... Offsets>
    HALOGEN_FN MediumOf<M> medium(Offsets... offsets) const {
        static_assert(field_count<MediumOf<M>> > 0,
                      "n.medium() needs a struct Medium in the model.");
        if constexpr (sizeof...(Offsets) == 0)
            return reader_.medium(Coord{});
        else
            return reader_.medium(make_offset<dims>(offsets...));
    }

    HALOGEN_FN Cell previous() const {
        static_assert(Traits<M>::remembers,
                      "n.previous() needs 'static constexpr bool remembers_previous = true'.");
        Cell cell = reader_.previous();
        if constexpr (Traits<M>::scratch != 0) clear_fields(Traits<M>::scratch, cell);
        return cell;
    }

    /// False where that neighbour is a ghost.
    template <class... Offsets>
    HALOGEN_FN bool inside(Offsets... offsets) const {
        const Coord offset = make_offset<dims>(offsets...);
#ifndef __CUDA_ARCH__
        // g++ 12 does not vectorise a choice by two conditions that hold for a whole row.
        if (offset.y != 0 && offset.z != 0)
            return inside_on(0, offset.x) & ((margin(1, offset.y) | margin(2, offset.z)) >= 0);
#endif
        return inside_on(0, offset.x) & inside_on(1, offset.y) & inside_on(2, offset.z);
    }

    /// Whether this cell has that field: false only for one of `Layers`, outside its layer.
    template <class T>
    HALOGEN_FN bool has(T Cell::* member) const {
        const int field = index_of(member, FieldsOf<Cell>{});
        bool found = true;
        for_each_layer<M>([&](const LayerRule& rule) {
            if (has_field(rule.fields, field))
                found = Reader::has_layers && rule.holds(spacetime_.inside, position_);
        });
        return found;
    }

    /// Uniform in [0, 1). Each `draw` is an independent number, new in every stage and step.
    HALOGEN_FN double random(int draw) const { return uniform(key(), draw); }
    HALOGEN_FN double random() const { return random(unnumbered(0)); }
    /// Normal, with mean 0 and variance 1.
    HALOGEN_FN double normal(int draw) const { return detail::normal(key(), draw); }
    HALOGEN_FN double normal() const { return normal(unnumbered(1)); }

private:
    HALOGEN_FN int inside_on(int axis, int offset) const {
        if (offset == 0) return 1;
        return offset < 0 ? position_[axis] >= spacetime_.inside.low[axis] - offset
                          : position_[axis] < spacetime_.inside.high[axis] - offset;
    }

    /// Negative where that neighbour is outside.
    HALOGEN_FN Index margin(int axis, int offset) const {
        const Index at = Index{position_[axis]} + offset;
        return offset < 0 ? at - spacetime_.inside.low[axis]
                          : spacetime_.inside.high[axis] - 1 - at;
    }

    HALOGEN_FN RandomKey key() const {
        return {spacetime_.seed, step_, stage, index_in(spacetime_.geometry.box(), position_)};
    }

    // A draw without a number is draw 0. Counting the calls instead would depend on the order of
    // evaluation, which differs between compilers.
    HALOGEN_FN int unnumbered([[maybe_unused]] int kind) const {
        if constexpr (requires { reader_.note_draw(kind); }) reader_.note_draw(kind);
        return 0;
    }

    const Reader& reader_;
};

/// `ghost` in `boundary(ghost)`. The Reader is centred on the ghost.
template <class M, class Reader>
class Ghost : public TimedPlace<M> {
    using TimedPlace<M>::position_;

public:
    HALOGEN_FN Ghost(const Place& place, const Reader& reader, Face face, int stage,
                     FieldMask hidden)
        : TimedPlace<M>(place), reader_(reader), face_(face), stage_(stage), hidden_(hidden) {}

    HALOGEN_FN Face face() const { return face_; }
    HALOGEN_FN int axis() const { return static_cast<int>(face_) / 2; }
    HALOGEN_FN int stage() const { return stage_; }

    /// 0 for the ghost that touches the face.
    HALOGEN_FN int depth() const {
        return is_low() ? -1 - position_[axis()] : position_[axis()] - this->size()[axis()];
    }

    /// The cell `k` cells in from the face, for k up to the radius; the last one on a shorter axis.
    HALOGEN_FN typename M::Cell inside(int k = 0) const {
        if constexpr (requires { reader_.note_inside(k); }) reader_.note_inside(k);
        const int inward = depth() + 1 + (k < this->size()[axis()] ? k : this->size()[axis()] - 1);
        const int along = is_low() ? inward : -inward;
        auto cell = reader_.cell(
            {axis() == 0 ? along : 0, axis() == 1 ? along : 0, axis() == 2 ? along : 0});
        clear_fields(hidden_ | Traits<M>::layered, cell);
        return cell;
    }

    HALOGEN_FN MediumOf<M> medium() const { return reader_.medium(Coord{}); }

private:
    HALOGEN_FN bool is_low() const { return static_cast<int>(face_) % 2 == 0; }

    const Reader& reader_;
    Face face_;
    int stage_;
    FieldMask hidden_;
};

}  // namespace halogen::detail
