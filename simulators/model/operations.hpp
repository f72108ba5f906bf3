#pragma once

// What a kernel computes for one cell. Shared by all back ends.

#include <halogen/core/model/model_checks.hpp>

namespace halogen::detail {

// See unlisted_reads.hpp.
#ifdef HALOGEN_TRUST_READS
inline constexpr bool trusts_reads = true;
#else
inline constexpr bool trusts_reads = false;
#endif

struct NoFunction {};

/// One stage of the model. Fields that it does not write keep their value.
template <class M, int Stage>
struct Update {
    using Model = M;
    using Function = NoFunction;
    using Result = typename M::Cell;
    static constexpr bool is_update = true, in_layers = false, trusts_list = true;
    /// Whether a kernel that can should keep the Terms of a tile, and not compute them when read.
    static constexpr bool stores_terms = medium_term_count<M> < term_count<M>;
    static constexpr int stage = Stage;
    static constexpr FieldMask written = Traits<M>::masks(Stage).written;
    static constexpr FieldMask stored = Traits<M>::masks(Stage).stored;
    static constexpr FieldMask overwritten = may_overwrite<M>(Stage);

    /// It has no branch, so that a loop over cells can be vectorised.
    template <class Reader>
    HALOGEN_FN static Result apply(const M& model, const Function& /*unused*/, const Place& place,
                                   const Reader& reader) {
        Result result = changed(model, place, reader);
        if constexpr (HasActive<M>) {
            const bool changes = is_active(model, place, reader);
            const Result old = kept(reader);
            for_each_slot<Result>([&](auto slot) {
                const auto now = slot.of(result), before = slot.of(old);
                slot.of(result) = changes ? now : before;
            });
        }
        return result;
    }

    /// The result of a cell that is active.
    template <class Reader>
    HALOGEN_FN static Result changed(const M& model, const Place& place, const Reader& reader) {
        Result result = call(model, Neighbours<M, Stage, Reader>(model, place, reader));
        if constexpr (written != all_fields) copy_fields(~written, result, reader.cell(Coord{}));
        return result;
    }

    template <class Reader>
    HALOGEN_DETAIL_CALLER static bool is_active(const M& model, const Place& place,
                                                const Reader& reader) {
        return model.active(Neighbours<M, Stage, Reader, by_active>(model, place, reader));
    }

    /// The result of a cell that is not active.
    template <class Reader>
    HALOGEN_FN static Result kept(const Reader& reader) {
        constexpr FieldMask hidden = Traits<M>::masks(Stage).hidden;
        Result cell = reader.cell(Coord{});
        clear_fields(hidden, cell);
        return cell;
    }

private:
    template <class N>
    HALOGEN_DETAIL_CALLER static Result call(const M& model, const N& n) {
        if constexpr (UpdatesInStages<M>)
            return model.update(n, std::integral_constant<int, Stage>{});
        else
            return model.update(n);
    }
};

/// The same where layers may be near.
template <class Op>
struct InLayers : Op {
    static constexpr bool in_layers = true;
};

/// The same for a model whose list of reads cannot be trusted: no term is stored, and each is a
/// function of its own, which compiles quickly.
template <class Op>
struct ByDefinition : Op {
    using M = typename Op::Model;
    static constexpr bool in_layers = Traits<M>::layered != 0, trusts_list = false;

    template <class Base>
    struct Reader : Base {
        static constexpr bool calls_terms = true;

        HALOGEN_FN MediumOf<M> medium(Coord offset) const { return Base::medium(offset); }

        template <class T, class N>
        HALOGEN_HOST_DEVICE __attribute__((noinline)) static T call(const M& model, const N& n) {
            return call_term<T>(model, n);
        }
    };

    template <class Base>
    HALOGEN_FN static auto apply(const M& model, const NoFunction& none, const Place& place,
                                 const Base& reader) {
        return Op::apply(model, none, place, Reader<Base>{reader});
    }
};

/// One of the MediumTerms or Terms, as a stage sees it.
template <class M, int Term, int Stage = 0>
struct ComputeTerm {
    using Model = M;
    using Function = NoFunction;
    using Result = TermAt<M, Term>;
    static constexpr bool is_update = false, in_layers = false;
    static constexpr FieldMask stored = all_fields, overwritten = 0;

    template <class Reader>
    HALOGEN_FN static Result apply(const M& model, const Function& /*unused*/, const Place& place,
                                   const Reader& reader) {
        return call_term<Result>(model, Neighbours<M, Stage, Reader, Term>(model, place, reader));
    }
};

/// Whether a cell is active, for those who count such cells.
template <class M>
struct ComputeActive {
    using Model = M;
    using Function = NoFunction;
    struct Result {
        bool value;
        HALOGEN_FIELDS(Result, value)
    };
    static constexpr bool is_update = false, in_layers = false;
    static constexpr FieldMask stored = all_fields, overwritten = 0;

    template <class Reader>
    HALOGEN_DETAIL_CALLER static Result apply(const M& model, const Function& /*unused*/,
                                              const Place& place, const Reader& reader) {
        return Result{
            model.active(Neighbours<M, observing, Reader, by_active>(model, place, reader))};
    }
};

template <class M>
struct ComputeOutput {
    using Model = M;
    using Function = NoFunction;
    using Result = OutputOf<M>;
    static constexpr bool is_update = false, in_layers = Traits<M>::layered != 0;
    static constexpr FieldMask stored = all_fields, overwritten = 0;

    template <class Reader>
    HALOGEN_FN static Result apply(const M& model, const Function& /*unused*/, const Place& place,
                                   const Reader& reader) {
        return call(model, Neighbours<M, observing, Reader>(model, place, reader));
    }

private:
    template <class N>
    HALOGEN_DETAIL_CALLER static Result call(const M& model, const N& n) {
        return model.output(n);
    }
};

template <class T>
struct FunctionValue {
    T value;
    HALOGEN_FIELDS(FunctionValue, value)
};

/// `T` is a double for a reduction, and the field's type for `assign`.
template <class M, class F, class T>
struct ComputeFunction {
    using Model = M;
    using Function = F;
    using Result = FunctionValue<T>;
    static constexpr bool is_update = false, in_layers = Traits<M>::layered != 0;
    static constexpr FieldMask stored = all_fields, overwritten = 0;

    template <class Reader>
    HALOGEN_FN static Result apply(const M& model, const F& function, const Place& place,
                                   const Reader& reader) {
        return call(function, Neighbours<M, observing, Reader>(model, place, reader));
    }

private:
    template <class N>
    HALOGEN_DETAIL_CALLER static Result call(const F& function, const N& n) {
        using Number = typename Shape<T>::Scalar;
        const auto value = function(n);
        Result result{};
        for_each_slot<Result>([&](auto slot) {
            if constexpr (Shape<T>::is_array)
                slot.of(result) = static_cast<Number>(value[slot.component]);
            else
                slot.of(result) = static_cast<Number>(value);
        });
        return result;
    }
};

/// A cell's `stable_dt`.
template <class M, class Reader>
HALOGEN_DETAIL_CALLER double call_stable_dt(const M& model, const Alone<M, Reader>& n) {
    return model.stable_dt(n);
}

}  // namespace halogen::detail
