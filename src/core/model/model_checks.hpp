#pragma once

// Turns mistakes in a model into one sentence at compile time.

#include <bit>

#include <halogen/core/model/neighbours.hpp>
#include <halogen/core/model/site.hpp>
#include <halogen/core/model/table.hpp>
#include <halogen/core/numerics/half.hpp>

namespace halogen::detail {

// C++20 cannot list a struct's members, but can ask whether it takes so many initialisers.
template <class T>
inline constexpr bool is_table = false;
template <class T>
inline constexpr bool is_table<Table<T>> = true;

struct Anything {
    template <class T>
    operator T() const;
};

template <class T>
inline constexpr bool is_number =
    std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Half>;

struct AnyScalar {
    template <class T>
        requires is_number<T>
    operator T() const;
};

struct AnyDeviceValue {
    template <class T>
        requires(is_table<T> || (std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                                 (std::is_empty_v<T> || !std::is_aggregate_v<T>)))
    operator T() const;
};

template <class T, std::size_t>
using Repeat = T;

template <class T, class Each, class Last, std::size_t... I>
constexpr bool takes(std::index_sequence<I...> /*count*/) {
    return requires { T{Repeat<Each, I>{}..., Last{}}; };
}

/// Whether, after the values that a device can hold, or those like `Value`, T has no member left.
template <class T, class Value = AnyDeviceValue, std::size_t Count = 0>
constexpr bool only_device_values() {
    constexpr std::size_t enough = 96;
    constexpr std::make_index_sequence<Count> count;
    if constexpr (!std::is_aggregate_v<T>)
        return std::is_trivially_copyable_v<T>;
    else if constexpr (Count == enough)
        return true;
    else if constexpr (takes<T, Value, Value>(count))
        return only_device_values<T, Value, Count + 1>();
    else
        return !takes<T, Value, Anything>(count);
}

template <class T>
inline constexpr bool is_storable = sizeof(T) <= 8 && is_number<T>;

template <auto... Members>
constexpr bool all_storable(Fields<Members...> /*list*/) {
    return (is_storable<typename MemberShape<decltype(Members)>::Scalar> && ...);
}

template <auto... Members>
constexpr bool all_single_numbers(Fields<Members...> list) {
    return all_storable(list) &&
           ((std::is_arithmetic_v<typename MemberShape<decltype(Members)>::Scalar> &&
             !MemberShape<decltype(Members)>::is_array) &&
            ...);
}

template <auto... Members>
constexpr bool all_members(Fields<Members...> /*list*/) {
    return (std::is_member_object_pointer_v<decltype(Members)> && ...);
}

template <class A, class B>
constexpr bool share_a_name(const A& names, const B& others) {
    for (const std::string_view name : names)
        for (const std::string_view other : others)
            if (name == other) return true;
    return false;
}

/// Names that the file format uses at its top level.
inline constexpr std::array<std::string_view, 6> reserved_names{"x",       "y",          "z",
                                                                "halogen", "parameters", "VTKHDF"};

// Once a check fails the rest are skipped, so that its sentence is the only error.
#define HALOGEN_DETAIL_DEMAND(sentence, ...)    \
    if constexpr (!(__VA_ARGS__)) {             \
        static_assert((__VA_ARGS__), sentence); \
        return false;                           \
    } else

template <class T>
constexpr bool check_fields() {
    // clang-format off
    HALOGEN_DETAIL_DEMAND("Cell, Medium and Output each need HALOGEN_FIELDS(Type, member, ...).",
                          HasFields<T>)
    HALOGEN_DETAIL_DEMAND("A field must be a number, an enum, or a one-dimensional array of them.",
                          all_storable(FieldsOf<T>{}))
    HALOGEN_DETAIL_DEMAND("A member of the struct is missing from its HALOGEN_FIELDS.",
                          !takes<T, AnyScalar, Anything>(std::make_index_sequence<slot_count<T>>{}))
    HALOGEN_DETAIL_DEMAND("A field cannot be named x, y, z, halogen, parameters or VTKHDF, as the files use those names.",
                          !share_a_name(T::halogen_field_names(), reserved_names))
    return true;
    // clang-format on
}

template <class M>
using SomeNeighbours = Neighbours<M, 0, SomeReader<M>>;
template <class M>
using InitialSite = Site<Traits<M>::dims, MediumOf<M>>;

template <class M>
concept UpdatesInStages = requires(const M& model, const SomeNeighbours<M>& n) {
    { model.update(n, std::integral_constant<int, 0>{}) } -> std::same_as<typename M::Cell>;
};
template <class M>
concept Updates = requires(const M& model, const SomeNeighbours<M>& n) {
    { model.update(n) } -> std::same_as<typename M::Cell>;
};
template <class M>
concept HasOutput = requires(const M& model, const SomeNeighbours<M>& n) {
    { model.output(n) } -> std::same_as<OutputOf<M>>;
};
template <class M>
concept CallsItOutput = requires(const M& model, const SomeNeighbours<M>& n) { model.output(n); };
template <class M>
concept HasBoundary = requires(const M& model, const Ghost<M, SomeReader<M>>& ghost) {
    { model.boundary(ghost) } -> std::same_as<typename M::Cell>;
};
template <class M>
concept HasInitial = requires(const M& model, const InitialSite<M>& site) {
    { model.initial(site) } -> std::same_as<typename M::Cell>;
};
template <class M>
concept HasInitialPrevious = requires(const M& model, const InitialSite<M>& site) {
    { model.initial_previous(site) } -> std::same_as<typename M::Cell>;
};
template <class M>
concept HasMedium = requires(const M& model, const Site<Traits<M>::dims>& site) {
    { model.medium(site) } -> std::same_as<MediumOf<M>>;
};
template <class M>
concept HasPrepare = requires(M& model, const GridInfo& grid) { model.prepare(grid); };
template <class M>
concept HasParameters = requires { M::halogen_parameters(); };

// A name that both bases have is ambiguous, whatever its signature. That finds a function that was
// meant to be used and would otherwise be ignored in silence.
struct OptionalNames {
    int initial, initial_previous, medium, boundary, prepare;
};
template <class M>
struct BothBases : M, OptionalNames {};
template <class M>
using NameProbe = std::conditional_t<std::is_final_v<M>, OptionalNames, BothBases<M>>;

template <class M>
constexpr bool parameters_are_members() {
    if constexpr (HasParameters<M>) return all_members(M::halogen_parameters());
    return true;
}

template <class M>
concept LacksStatic = std::is_member_object_pointer_v<decltype(&M::stencil)> ||
                      std::is_member_object_pointer_v<decltype(&M::stages)> ||
                      std::is_member_object_pointer_v<decltype(&M::remembers_previous)> ||
                      std::is_member_object_pointer_v<decltype(&M::max_fused_steps)>;

template <class M>
constexpr bool parameters_are_numbers() {
    if constexpr (HasParameters<M>) return all_single_numbers(M::halogen_parameters());
    return true;
}

template <class M>
constexpr bool writes_fit_stages() {
    using Writes = typename DeclaredWrites<M>::Type;
    if constexpr (std::is_void_v<Writes>)
        return true;
    else
        return boost::mp11::mp_size<Writes>::value == declared_stages<M>();
}

template <class M>
concept ReadsLackStatic = DeclaresReads<M> && std::is_member_object_pointer_v<decltype(&M::reads)>;

constexpr bool names_a_field(const DeclaredRead& one) { return one.field >= 0; }

template <class M>
constexpr bool is_in_range(const DeclaredRead& one) {
    return one.stage >= each_one && one.stage < declared_stages<M>() && one.component >= each_one &&
           one.component < one.components;
}

template <class M>
constexpr bool is_in_stencil(const DeclaredRead& one) {
    return M::stencil.contains(one.offset);
}

template <class M>
constexpr bool layers_lie_at_faces() {
    for (const LayerRule& rule : Traits<M>::layers)
        if (rule.fields == 0 || rule.width < 1 || rule.width > 1 << 15 || rule.faces == 0 ||
            rule.faces >> 2 * Traits<M>::dims != 0)
            return false;
    return true;
}

template <class M>
constexpr bool layers_are_apart() {
    int listed = 0;
    for (const LayerRule& rule : Traits<M>::layers) listed += std::popcount(rule.fields);
    return listed == std::popcount(Traits<M>::layered);
}

template <class M>
constexpr bool names_are_distinct() {
    constexpr auto cell = M::Cell::halogen_field_names();
    constexpr auto medium = MediumOf<M>::halogen_field_names();
    constexpr auto output = OutputOf<M>::halogen_field_names();
    return !share_a_name(cell, medium) && !share_a_name(cell, output) &&
           !share_a_name(medium, output);
}

template <class M>
constexpr bool check_model() {
    // clang-format off
    HALOGEN_DETAIL_DEMAND("A model needs a nested struct Cell.", requires { typename M::Cell; })
    HALOGEN_DETAIL_DEMAND("stencil, stages, remembers_previous and max_fused_steps must each be 'static constexpr'.", !LacksStatic<M>)
    HALOGEN_DETAIL_DEMAND("A model needs 'static constexpr auto stencil = halogen::star<2>(1)', or the like.",
                          requires { requires M::stencil.radius >= 0; })
    if constexpr (!(check_fields<typename M::Cell>() && check_fields<MediumOf<M>>() && check_fields<OutputOf<M>>())) {
        return false;
    } else
    HALOGEN_DETAIL_DEMAND("Two fields of Cell, Medium and Output have the same name.", names_are_distinct<M>())
    HALOGEN_DETAIL_DEMAND("A model has from 1 to 64 stages.", declared_stages<M>() >= 1 && declared_stages<M>() <= 64)
    HALOGEN_DETAIL_DEMAND("Writes needs one Fields list for each stage.", writes_fit_stages<M>())
    HALOGEN_DETAIL_DEMAND("A Layer needs fields, a width of 1 to 32,768 cells, and faces that the model's grid has.", layers_lie_at_faces<M>())
    HALOGEN_DETAIL_DEMAND("A field can be in only one Layer: give that one all its faces.", layers_are_apart<M>())
    HALOGEN_DETAIL_DEMAND("reads must be 'static constexpr'.", !ReadsLackStatic<M>)
    HALOGEN_DETAIL_DEMAND("reads may list only members of the model's Cell and Medium.", all_reads<M>(names_a_field))
    HALOGEN_DETAIL_DEMAND("reads names a stage or a component that the model does not have.", all_reads<M>(is_in_range<M>))
    HALOGEN_DETAIL_DEMAND("reads lists an offset outside the model's stencil.", all_reads<M>(is_in_stencil<M>))
    HALOGEN_DETAIL_DEMAND("A model with stages needs 'HALOGEN_FN Cell update(const auto& n, auto stage) const'.",
                          Traits<M>::stages == 1 || UpdatesInStages<M>)
    HALOGEN_DETAIL_DEMAND("A model needs 'HALOGEN_FN Cell update(const auto& n) const'.", Updates<M> || UpdatesInStages<M>)
    HALOGEN_DETAIL_DEMAND("A member of the model cannot go to the device: use numbers, plain structs and halogen::Table, not containers or pointers.",
                          only_device_values<M>())
    HALOGEN_DETAIL_DEMAND("A model lists its own members with HALOGEN_PARAMETERS, not HALOGEN_FIELDS.", !HasFields<M>)
    HALOGEN_DETAIL_DEMAND("A parameter cannot be static: make it a plain member, with its default.", parameters_are_members<M>())
    HALOGEN_DETAIL_DEMAND("A parameter must be a single number or a bool.", parameters_are_numbers<M>())
    HALOGEN_DETAIL_DEMAND("A model with an Output needs 'HALOGEN_FN Output output(const auto& n) const'.",
                          field_count<OutputOf<M>> == 0 || HasOutput<M>)
    HALOGEN_DETAIL_DEMAND("output must return a nested struct Output, with HALOGEN_FIELDS(Output, member, ...).",
                          field_count<OutputOf<M>> > 0 || !CallsItOutput<M>)
    HALOGEN_DETAIL_DEMAND("A model with stable_dt cannot have remembers_previous, as that level lies one fixed dt back.",
                          !HasStableDt<M> || !Traits<M>::remembers)
    HALOGEN_DETAIL_DEMAND("initial must be 'Cell initial(const halogen::Site<DIMS>& site) const', with the stencil's DIMS.",
                          HasInitial<M> || requires { &NameProbe<M>::initial; })
    HALOGEN_DETAIL_DEMAND("initial_previous must be 'Cell initial_previous(const halogen::Site<DIMS>& site) const', with the stencil's DIMS.",
                          HasInitialPrevious<M> || requires { &NameProbe<M>::initial_previous; })
    HALOGEN_DETAIL_DEMAND("medium must be 'Medium medium(const halogen::Site<DIMS>& site) const', with the stencil's DIMS.",
                          HasMedium<M> || requires { &NameProbe<M>::medium; })
    HALOGEN_DETAIL_DEMAND("boundary must be 'HALOGEN_FN Cell boundary(const auto& ghost) const'.",
                          HasBoundary<M> || requires { &NameProbe<M>::boundary; })
    HALOGEN_DETAIL_DEMAND("prepare must be 'void prepare(const halogen::GridInfo& grid)'.",
                          HasPrepare<M> || requires { &NameProbe<M>::prepare; })
    return true;
    // clang-format on
}

#undef HALOGEN_DETAIL_DEMAND

/// False only together with a compile error that says why.
template <class M>
inline constexpr bool is_model = check_model<M>();

}  // namespace halogen::detail
