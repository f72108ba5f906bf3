#pragma once

// What a model declares, with the defaults for what it leaves out.

#include <limits>
#include <string_view>
#include <tuple>

#include <boost/mp11/algorithm.hpp>

#include <halogen/core/geometry/stencil.hpp>
#include <halogen/core/model/layers.hpp>

namespace halogen::detail {

// Each gives the model's declaration, or else the default.
#define HALOGEN_DETAIL_OPTIONAL_TYPE(Name, Default) \
    template <class M>                              \
    struct Declared##Name {                         \
        using Type = Default;                       \
    };                                              \
    template <class M>                              \
        requires requires { typename M::Name; }     \
    struct Declared##Name<M> {                      \
        using Type = typename M::Name;              \
    };
#define HALOGEN_DETAIL_OPTIONAL_VALUE(name, fallback) \
    template <class M>                                \
    constexpr auto declared_##name() {                \
        if constexpr (requires { M::name; })          \
            return M::name;                           \
        else                                          \
            return fallback;                          \
    }

HALOGEN_DETAIL_OPTIONAL_TYPE(Medium, NoFields)
HALOGEN_DETAIL_OPTIONAL_TYPE(Output, NoFields)
HALOGEN_DETAIL_OPTIONAL_TYPE(Writes, void)
HALOGEN_DETAIL_OPTIONAL_TYPE(Scratch, Fields<>)
HALOGEN_DETAIL_OPTIONAL_TYPE(Local, Fields<>)
HALOGEN_DETAIL_OPTIONAL_TYPE(Layers, NoFields)
HALOGEN_DETAIL_OPTIONAL_TYPE(Terms, std::tuple<>)
HALOGEN_DETAIL_OPTIONAL_TYPE(MediumTerms, std::tuple<>)
HALOGEN_DETAIL_OPTIONAL_VALUE(stages, 1)
HALOGEN_DETAIL_OPTIONAL_VALUE(remembers_previous, false)
HALOGEN_DETAIL_OPTIONAL_VALUE(max_fused_steps, std::numeric_limits<int>::max())

#undef HALOGEN_DETAIL_OPTIONAL_TYPE
#undef HALOGEN_DETAIL_OPTIONAL_VALUE

template <class M>
using MediumOf = typename DeclaredMedium<M>::Type;
template <class M>
using OutputOf = typename DeclaredOutput<M>::Type;

/// Terms are numbered in this order: MediumTerms, and then Terms.
template <class M>
using TermsOf =
    boost::mp11::mp_append<boost::mp11::mp_list<>, typename DeclaredMediumTerms<M>::Type,
                           typename DeclaredTerms<M>::Type>;
template <class M, int Term>
using TermAt = boost::mp11::mp_at_c<TermsOf<M>, Term>;
template <class M>
inline constexpr int term_count = boost::mp11::mp_size<TermsOf<M>>::value;
template <class M>
inline constexpr int medium_term_count =
    boost::mp11::mp_size<typename DeclaredMediumTerms<M>::Type>::value;
/// `term_count` for a struct that is no term of the model.
template <class M, class T>
inline constexpr int term_number = boost::mp11::mp_find<TermsOf<M>, T>::value;

/// What the arrays hold that steps do not change: the Medium, and then the MediumTerms.
template <class M>
using StoredMedium = std::conditional_t<
    medium_term_count<M> == 0, MediumOf<M>,
    boost::mp11::mp_append<Joined<MediumOf<M>>, typename DeclaredMediumTerms<M>::Type>>;

/// A *number* is a component of a field in the arrays: Cell's, and then StoredMedium's.
template <class M>
using NumbersOf = boost::mp11::mp_append<SlotsOf<typename M::Cell>, SlotsOf<StoredMedium<M>>>;
template <class M, int N>
using NumberAt = boost::mp11::mp_at_c<NumbersOf<M>, N>;

template <class Cell, class... Lists>
constexpr FieldMask written_in(int stage, Stages<Lists...>* /*writes*/) {
    return std::array<FieldMask, sizeof...(Lists)>{mask_of<Cell>(Lists{})...}[stage];
}

template <class Cell>
constexpr FieldMask written_in(int /*stage*/, void* /*writes*/) {
    return all_fields;
}

/// A bit for each axis that the model's `stretched` names.
template <class M>
constexpr int stretched_axes() {
    int axes = 0;
    if constexpr (requires { typename std::bool_constant<std::string_view(M::stretched).empty()>; })
        for (const char letter : std::string_view(M::stretched))
            if (const auto axis = std::string_view("xyzXYZ").find(letter); axis < 6)
                axes |= 1 << axis % 3;
    return axes;
}

/// What a stage does with each field of the cell.
struct StageMasks {
    FieldMask written;  ///< Takes the value that `update` returns.
    FieldMask stored;   ///< Goes to a new buffer.
    FieldMask hidden;   ///< Reads as zero: scratch that this step has not yet written.
};

template <class M>
struct Traits {
    using Cell = typename M::Cell;
    using Medium = StoredMedium<M>;

    static constexpr int dims = M::stencil.dims;
    static constexpr int radius = M::stencil.radius;
    static constexpr bool diagonals = M::stencil.diagonals && dims > 1;
    static constexpr int stretched = stretched_axes<M>();
    static constexpr int stages = declared_stages<M>();
    static constexpr bool remembers = declared_remembers_previous<M>();
    static constexpr FieldMask scratch = mask_of<Cell>(typename DeclaredScratch<M>::Type{});
    static constexpr FieldMask local = mask_of<Cell>(typename DeclaredLocal<M>::Type{});
    static constexpr auto layers =
        layer_rules<Cell>(std::add_pointer_t<typename DeclaredLayers<M>::Type>{});
    static constexpr FieldMask layered = [] {
        FieldMask all = 0;
        for (const LayerRule& rule : layers) all |= rule.fields;
        return all;
    }();

    /// Which of `layers` has a field that is in one.
    static constexpr int layer_of(int field) {
        int layer = 0;
        while (!has_field(layers[layer].fields, field)) ++layer;
        return layer;
    }

    static constexpr StageMasks masks(int stage) {
        constexpr typename DeclaredWrites<M>::Type* writes = nullptr;
        const FieldMask written = written_in<Cell>(stage, writes);
        StageMasks masks{written, written, scratch};
        for (int before = 0; before < stage; ++before)
            masks.hidden &= ~written_in<Cell>(before, writes);
        // The level that `previous` will read must not share a buffer with the current one.
        if (remembers && stage == 0) masks.stored |= ~scratch;
        if (stage == stages - 1) masks.stored &= ~scratch;
        return masks;
    }
};

/// Calls `visit` with each of the model's LayerRules, as a constant.
template <class M, class Visit>
HALOGEN_FN void for_each_layer(Visit visit) {
    for_each_index<0, Traits<M>::layers.size()>([&](auto i) {
        constexpr LayerRule rule = Traits<M>::layers[i];
        visit(rule);
    });
}

}  // namespace halogen::detail
