#pragma once

// The arguments of a model's functions that read cells. Each stepper supplies a Reader that
// knows where the cells are; what they mean is defined here, once.

#include <concepts>

#include <halogen/core/geometry/boundary.hpp>
#include <halogen/core/model/model_place.hpp>
#include <halogen/core/numerics/random.hpp>

namespace halogen::detail {

/// `n` in `stable_dt(n)`: a cell that a step has just given, whose neighbours are not known yet.
template <class M, class Reader>
class Alone : ModelPlace<M> {
public:
    HALOGEN_FN Alone(const Place& place, const typename M::Cell& cell, const Reader& reader)
        : ModelPlace<M>(place), cell_(cell), reader_(reader) {
        clear_fields(Traits<M>::scratch | Traits<M>::layered, cell_);
    }

    using ModelPlace<M>::coordinates;
    using ModelPlace<M>::position;
    using ModelPlace<M>::size;
    using ModelPlace<M>::spacing;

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
class TimedPlace : public ModelPlace<M> {
public:
    HALOGEN_FN explicit TimedPlace(const Place& place) : ModelPlace<M>(place) {}

    // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): a model sees only this class.
    HALOGEN_FN double time() const { return chosen() != nullptr ? chosen()->time : Place::time(); }
    HALOGEN_FN double dt() const { return chosen() != nullptr ? chosen()->dt : Place::dt(); }
    // NOLINTEND(bugprone-derived-method-shadowing-base-method)

private:
    HALOGEN_FN const ChosenStep* chosen() const {
#ifdef __CUDA_ARCH__
        if constexpr (HasStableDt<M>) return this->spacetime_.chosen;
#endif
        return nullptr;
    }
};

/// Stands for a stage where `output` and the functions of reductions are meant. They see what the
/// first stage does, and all of the stencil, whatever `reads` and `Local` say.
inline constexpr int observing = -1;

/// Who reads: one of these, or the function of the term of that number.
inline constexpr int by_update = -1, by_active = -2;

// What a Reader may have: see Neighbours.
template <class Reader>
concept ReadsNumbers = requires(const Reader& reader) { reader.template number<0>(Coord{}); };
template <class Reader>
concept StoresTerms = Reader::stores_terms;
template <class Reader>
concept CallsTerms = Reader::calls_terms;

/// Reads around another cell than `Base` does.
template <class Base>
struct ShiftedReader : Base {
    Coord by;

    HALOGEN_FN auto cell(Coord offset) const { return Base::cell(by + offset); }
    HALOGEN_FN auto medium(Coord offset) const { return Base::medium(by + offset); }
    template <int N>
    HALOGEN_FN auto number(Coord offset) const
        requires ReadsNumbers<Base>
    {
        return Base::template number<N>(by + offset);
    }
};

template <class Reader>
HALOGEN_FN ShiftedReader<Reader> shifted(const Reader& reader, Coord by) {
    return {reader, by};
}
template <class Base>
HALOGEN_FN ShiftedReader<Base> shifted(const ShiftedReader<Base>& reader, Coord by) {
    return {static_cast<const Base&>(reader), reader.by + by};
}

template <class T, class M, class N>
HALOGEN_DETAIL_CALLER T call_term(const M& model, const N& n) {
    return model.term(T{}, n);
}

/// `n` in `update(n)`, `active(n)` and `term(T, n)`.
///
/// A Reader has `cell(offset)`, `medium(offset)` and `previous()`, and says by `has_layers` whether
/// it is ever used within a layer. It may also have:
/// - `number<N>(offset)`, for one of NumbersOf without the rest of its struct;
/// - a `medium` that gives a StoredMedium;
/// - `stores_terms`, and `term<T>(offset)` to read the Terms;
/// - `calls_terms`, and `call<T>(model, n)` to compute a term in a function that is not inlined.
template <class M, int Stage, class Reader, int Role = by_update>
class Neighbours : public TimedPlace<M> {
    using TimedPlace<M>::position_, TimedPlace<M>::spacetime_, TimedPlace<M>::step_;
    using TimedPlace<M>::offset_or_own;
    using Cell = typename M::Cell;
    static constexpr int dims = Traits<M>::dims;
    static constexpr int stage = Stage == observing ? 0 : Stage;
    static constexpr FieldMask hidden = Traits<M>::masks(stage).hidden;
    static constexpr bool is_term = Role >= 0;
    static constexpr bool is_medium_term = is_term && Role < medium_term_count<M>;
    static constexpr bool sees_cells = Role != by_active && !is_medium_term;

public:
    HALOGEN_FN Neighbours(const M& model, const Place& place, const Reader& reader)
        : TimedPlace<M>(place), model_(model), reader_(reader) {}

    template <class... Offsets>
    HALOGEN_FN Cell operator()(Offsets... offsets) const {
        static_assert(sees_cells, "active and MediumTerms cannot read cells, only media.");
        const Coord offset = make_offset<dims>(offsets...);
        Cell cell = reader_.cell(offset);
        if constexpr (hidden != 0) clear_fields(hidden, cell);
        return cell;
    }

    template <class... Offsets>
    HALOGEN_FN MediumOf<M> medium(Offsets... offsets) const {
        static_assert(field_count<MediumOf<M>> > 0,
                      "n.medium() needs a struct Medium in the model.");
        return reader_.medium(offset_or_own(offsets...));
    }

    /// What the model's `term(T{}, n)` gives in the cell at that offset.
    template <class T, class... Offsets>
    HALOGEN_FN T term(T /*which*/, Offsets... offsets) const {
        constexpr int which = term_number<M, T>;
        static_assert(which < term_count<M>,
                      "n.term needs a struct that the model lists in Terms or MediumTerms.");
        static_assert(which < (is_term      ? Role
                               : sees_cells ? term_count<M>
                                            : medium_term_count<M>),
                      "A term can read only those listed before it, and MediumTerms come first. "
                      "active can read only MediumTerms.");
        const Coord offset = offset_or_own(offsets...);
        if constexpr (Stage != observing && !is_medium_term &&
                      std::is_base_of_v<T, decltype(reader_.medium(offset))>) {
            return reader_.medium(offset);
        } else if constexpr (StoresTerms<Reader>) {
            return reader_.template term<T>(offset);
        } else {
            auto there = shifted(reader_, offset);
            const Place place(spacetime_, spacetime_.wrapped(position_ + offset), step_);
            const Neighbours<M, Stage, decltype(there), which> n(model_, place, there);
            if constexpr (CallsTerms<Reader>)
                return Reader::template call<T>(model_, n);
            else
                return call_term<T>(model_, n);
        }
    }

    /// For the Python package, whose models compile faster if they ask for each number alone.
    template <int N, class... Offsets>
    HALOGEN_FN auto number(Offsets... offsets) const {
        using Number = NumberAt<M, N>;
        const Coord offset = make_offset<dims>(offsets...);
        if constexpr (N < slot_count<Cell> && has_field(hidden, Number::field)) {
            return typename Number::Type{};
        } else if constexpr (!Reader::has_layers && ReadsNumbers<Reader>) {
            return reader_.template number<N>(offset);
        } else if constexpr (N < slot_count<Cell>) {
            const Cell cell = reader_.cell(offset);
            return Number::of(cell);
        } else {
            const auto medium = reader_.medium(offset);
            return Number::of(medium);
        }
    }

    HALOGEN_FN Cell previous() const {
        static_assert(Traits<M>::remembers,
                      "n.previous() needs 'static constexpr bool remembers_previous = true'.");
        static_assert(Role == by_update, "active and terms cannot read n.previous().");
        Cell cell = reader_.previous();
        if constexpr (Traits<M>::scratch != 0) clear_fields(Traits<M>::scratch, cell);
        return cell;
    }

    // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): a model sees only this class.
    HALOGEN_FN Index step() const {
        static_assert(sees_cells, "active and MediumTerms cannot depend on the step.");
        return step_;
    }
    HALOGEN_FN double time() const {
        static_assert(sees_cells, "active and MediumTerms cannot depend on the time.");
        return TimedPlace<M>::time();
    }
    HALOGEN_FN double dt() const {
        static_assert(sees_cells || !HasStableDt<M>,
                      "active and MediumTerms cannot depend on a dt that stable_dt chooses.");
        return TimedPlace<M>::dt();
    }
    // NOLINTEND(bugprone-derived-method-shadowing-base-method)

    /// False where that neighbour is a ghost.
    template <class... Offsets>
    HALOGEN_FN bool inside(Offsets... offsets) const {
        const Coord offset = make_offset<dims>(offsets...);
        if constexpr (is_term) {  // Its own cell may be a ghost.
            const Box& box = spacetime_.inside;
            const Coord at = position_ + offset;
            return (at.x >= box.low.x) & (at.x < box.high.x) & (at.y >= box.low.y) &
                   (at.y < box.high.y) & (at.z >= box.low.z) & (at.z < box.high.z);
        }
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
        static_assert(Role == by_update, "active and terms cannot ask n.has.");
        const int field = index_of(member, FieldsOf<Cell>{});
        bool found = true;
        for_each_layer<M>([&](const LayerRule& rule) {
            if (has_field(rule.fields, field))
                found = Reader::has_layers && rule.holds(spacetime_.inside, position_);
        });
        return found;
    }

    /// Uniform in [0, 1). Each `draw` is an independent number, new in every stage and step.
    HALOGEN_FN double random(int draw) const { return uniform(key(step_, stage), draw); }
    HALOGEN_FN double random() const { return random(unnumbered(0)); }
    /// Normal, with mean 0 and variance 1.
    HALOGEN_FN double normal(int draw) const { return detail::normal(key(step_, stage), draw); }
    HALOGEN_FN double normal() const { return normal(unnumbered(1)); }
    /// For an adjoint: what this cell draws in another step and stage.
    HALOGEN_FN double random_at(Index other_step, int other_stage, int draw) const {
        return uniform(key(other_step, other_stage), draw);
    }
    HALOGEN_FN double normal_at(Index other_step, int other_stage, int draw) const {
        return detail::normal(key(other_step, other_stage), draw);
    }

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

    HALOGEN_FN RandomKey key(Index of_step, int of_stage) const {
        static_assert(Role == by_update, "active and terms cannot draw random numbers.");
        return {spacetime_.seed + this->member_, of_step, of_stage,
                index_in(spacetime_.geometry.box(), position_)};
    }

    // A draw without a number is draw 0. Counting the calls instead would depend on the order of
    // evaluation, which differs between compilers.
    HALOGEN_FN int unnumbered([[maybe_unused]] int kind) const {
        if constexpr (requires { reader_.note_draw(kind); }) reader_.note_draw(kind);
        return 0;
    }

    const M& model_;
    const Reader& reader_;
};

template <class M>
concept HasActive = requires(const M& model, const Neighbours<M, 0, SomeReader<M>, by_active>& n) {
    { model.active(n) } -> std::same_as<bool>;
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
