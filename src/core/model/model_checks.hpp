#pragma once

// Turns mistakes in a model into one sentence at compile time.

#include <bit>
#include <string>

#include <boost/preprocessor/seq/for_each.hpp>

#include <halogen/core/model/aggregates.hpp>
#include <halogen/core/model/hooks.hpp>
#include <halogen/core/model/parameter_help.hpp>

namespace halogen::detail {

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
    HALOGEN_DETAIL_DEMAND("Cell, Medium, Output and terms each need HALOGEN_FIELDS(Type, member, ...).",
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

// Finds out whether a model has a member of some name, whatever its kind, signature or access: the
// name is then ambiguous in a class that derives from both the model and OptionalNames.
struct OptionalNames {
    int initial, initial_previous, medium, boundary, prepare, stable_dt, output, monitors,
        converged, active;
    int name, stages, remembers_previous, max_fused_steps, reads, offsets, help;
    int Writes, Scratch, Local, Layers, Terms, MediumTerms;
};
template <class M>
struct BothBases : M, OptionalNames {};
template <class M>
using NameProbe = std::conditional_t<std::is_final_v<M>, OptionalNames, BothBases<M>>;

/// A parameter may have any name, since checkpoints hold it by that name.
template <class M>
constexpr bool is_parameter([[maybe_unused]] std::string_view name) {
    if constexpr (HasParameters<M>)
        return share_a_name(M::halogen_parameter_names(), std::array{name});
    return false;
}

#define HALOGEN_DETAIL_HAS(member)                                            \
    ((                                                                        \
         !requires { &NameProbe<M>::member; } || requires { &M::member; }) && \
     !is_parameter<M>(#member))
#define HALOGEN_DETAIL_HAS_FUNCTION(member) \
    (HALOGEN_DETAIL_HAS(member) && !requires { requires points_to_data<decltype(&M::member)>; })
#define HALOGEN_DETAIL_IS_CONSTANT(member) \
    (!HALOGEN_DETAIL_HAS(member) || requires { typename std::integral_constant<int, M::member>; })

template <class Pointer>
inline constexpr bool points_to_data =
    std::is_member_object_pointer_v<Pointer> ||
    (std::is_pointer_v<Pointer> && std::is_object_v<std::remove_pointer_t<Pointer>>);

template <class T>
inline constexpr bool is_field_list = false;
template <auto... Members>
inline constexpr bool is_field_list<Fields<Members...>> = true;

template <class T>
inline constexpr bool is_stage_list = false;
template <class... Lists>
inline constexpr bool is_stage_list<Stages<Lists...>> = (is_field_list<Lists> && ...);

template <class T>
inline constexpr bool is_layer = false;
template <class List, int Width, Face... Faces>
inline constexpr bool is_layer<Layer<List, Width, Faces...>> = is_field_list<List>;
template <class T>
inline constexpr bool is_layer_list = is_layer<T>;
template <class... Each>
inline constexpr bool is_layer_list<std::tuple<Each...>> = (is_layer<Each> && ...);

template <class T>
inline constexpr bool is_term_list = false;
template <class... Each>
inline constexpr bool is_term_list<std::tuple<Each...>> = (std::is_class_v<Each> && ...);

template <class T>
inline constexpr bool is_offset_list = false;
template <class... Members>
inline constexpr bool is_offset_list<const std::tuple<Offset<Members>...>> = true;

template <class T>
inline constexpr bool is_constant_read_list = is_read_list<std::remove_cv_t<T>>;

template <class Pointer>
inline constexpr bool is_static = !std::is_member_pointer_v<Pointer>;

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

constexpr bool names_a_field(const DeclaredRead& one) { return one.field >= 0; }

template <class M>
constexpr bool is_in_range(const DeclaredRead& one) {
    return one.stage >= each_one && one.stage < declared_stages<M>() && one.component >= each_one &&
           one.component < one.components;
}

/// Whether a term may make that read: see Neighbours.
template <class M>
constexpr bool suits_reader(const DeclaredRead& one) {
    return one.reader == by_update ||
           (one.reader < term_count<M> && term_with<M>(one.field) < one.reader &&
            one.stage == each_one &&
            (one.reader >= medium_term_count<M> || one.field >= field_count<typename M::Cell>));
}

template <class M>
constexpr bool reads_lie_in_stencil() {
    bool all = true;
    for_each_index<0, (term_count<M> > 0 ? Traits<M>::stages : 0)>(
        [&](auto stage) { all = all && term_places<M, stage>.are_in_bounds; });
    for_each_read<M>(
        [&](const DeclaredRead& one) { all = all && M::stencil.contains(one.offset); });
    return all;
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

/// The static members and types that a model may declare.
template <class M>
constexpr bool check_declarations() {
    // clang-format off
    HALOGEN_DETAIL_DEMAND("stages and max_fused_steps must each be a 'static constexpr int', and remembers_previous a 'static constexpr bool'.",
                          HALOGEN_DETAIL_IS_CONSTANT(stages) && HALOGEN_DETAIL_IS_CONSTANT(max_fused_steps) && HALOGEN_DETAIL_IS_CONSTANT(remembers_previous))
    HALOGEN_DETAIL_DEMAND("name must be text, as in 'static constexpr auto name = \"heat\"'.",
                          !HALOGEN_DETAIL_HAS(name) || requires { std::string(M::name); requires is_static<decltype(&M::name)>; })
    HALOGEN_DETAIL_DEMAND("reads must be 'static constexpr std::tuple reads{halogen::read(...), ...}'. Give anything else another name.",
                          !HALOGEN_DETAIL_HAS(reads) || requires { requires DeclaresReads<M> && is_static<decltype(&M::reads)>; })
    HALOGEN_DETAIL_DEMAND("offsets must be 'static constexpr std::tuple offsets{halogen::offset(...), ...}'. Give anything else another name.",
                          !HALOGEN_DETAIL_HAS(offsets) || requires { requires is_offset_list<decltype(M::offsets)> && is_static<decltype(&M::offsets)>; })
    HALOGEN_DETAIL_DEMAND("help must be 'static constexpr std::tuple help{halogen::parameter(...), ...}'. Give anything else another name.",
                          !HALOGEN_DETAIL_HAS(help) || requires { requires HasHelp<M> && is_static<decltype(&M::help)>; })
    HALOGEN_DETAIL_DEMAND("Writes must be 'using Writes = halogen::Stages<halogen::Fields<...>, ...>'.",
                          !HALOGEN_DETAIL_HAS(Writes) || is_stage_list<typename DeclaredWrites<M>::Type>)
    HALOGEN_DETAIL_DEMAND("Scratch must be 'using Scratch = halogen::Fields<...>'.",
                          !HALOGEN_DETAIL_HAS(Scratch) || requires { requires is_field_list<typename M::Scratch>; })
    HALOGEN_DETAIL_DEMAND("Local must be 'using Local = halogen::Fields<...>'.",
                          !HALOGEN_DETAIL_HAS(Local) || requires { requires is_field_list<typename M::Local>; })
    HALOGEN_DETAIL_DEMAND("Terms and MediumTerms must each be a std::tuple of structs. Give anything else another name.",
                          (!HALOGEN_DETAIL_HAS(Terms) || requires { requires is_term_list<typename M::Terms>; }) && (!HALOGEN_DETAIL_HAS(MediumTerms) || requires { requires is_term_list<typename M::MediumTerms>; }))
    // A model may itself be called Layers.
    HALOGEN_DETAIL_DEMAND("Layers must be 'using Layers = halogen::Layer<...>', or a std::tuple of those. Give anything else another name.",
                          !HALOGEN_DETAIL_HAS(Layers) || requires { requires is_layer_list<typename M::Layers> || std::is_base_of_v<typename M::Layers, M>; })
    return true;
    // clang-format on
}

template <class M, int... Term>
constexpr bool check_terms(std::integer_sequence<int, Term...> /*all*/) {
    // clang-format off
    if constexpr (!(check_fields<TermAt<M, Term>>() && ...)) {
        return false;
    } else
    HALOGEN_DETAIL_DEMAND("Each term needs a struct of its own, which is neither Cell nor Medium.",
                          boost::mp11::mp_size<boost::mp11::mp_unique<boost::mp11::mp_list<typename M::Cell, MediumOf<M>, TermAt<M, Term>...>>>::value == 2 + term_count<M>)
    HALOGEN_DETAIL_DEMAND("Each term T needs 'HALOGEN_FN T term(T, const auto& n) const'.", (DefinesTerm<M, Term> && ...))
    HALOGEN_DETAIL_DEMAND("A model with terms needs a list of reads, for update and for each term.", HALOGEN_DETAIL_HAS(reads))
    HALOGEN_DETAIL_DEMAND("Medium and MediumTerms together can have up to 64 fields.", field_count<StoredMedium<M>> <= 64)
    HALOGEN_DETAIL_DEMAND("A model with terms cannot have Local, as its reads say the same.", Traits<M>::local == 0)
    return true;
    // clang-format on
}

template <class M>
constexpr bool check_terms() {
    if constexpr (term_count<M> > 0)
        return check_terms<M>(std::make_integer_sequence<int, term_count<M>>{});
    return true;
}

// A near name is refused only where the model lacks the right one, and the member would fit there.
#define HALOGEN_DETAIL_TAKES(unused, Argument, near) \
    || requires(M& model, const Argument& argument) { model.near(argument); }
// NOLINTBEGIN(bugprone-macro-parentheses): `test` names a template.
#define HALOGEN_DETAIL_IS_TYPE(unused, test, near) || requires { requires test<typename M::near>; }
#define HALOGEN_DETAIL_IS_VALUE(unused, test, near) \
    || requires { requires test<decltype(M::near)>; }
// NOLINTEND(bugprone-macro-parentheses)
#define HALOGEN_DETAIL_NEAR(right, fits, with, ...)              \
    HALOGEN_DETAIL_DEMAND(                                       \
        "The model has a member named like one of " #__VA_ARGS__ \
        ", which Halogen would not use: "                        \
        "name it " #right ".",                                   \
        HALOGEN_DETAIL_HAS(right) || std::is_final_v<M> ||       \
            !(false BOOST_PP_SEQ_FOR_EACH(fits, with, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))))

template <class M>
using SomeGhost = Ghost<M, SomeReader<M>>;
template <class M>
using SomeCell = Alone<M, SomeReader<M>>;

template <class M>
constexpr bool check_near_names() {
    // clang-format off
    HALOGEN_DETAIL_NEAR(initial, HALOGEN_DETAIL_TAKES, InitialSite<M>, init, Initial, intial, initialize, initialise, initial_condition, initial_state)
    HALOGEN_DETAIL_NEAR(initial_previous, HALOGEN_DETAIL_TAKES, InitialSite<M>, initial_prev, initialPrevious, init_previous, previous_initial)
    HALOGEN_DETAIL_NEAR(medium, HALOGEN_DETAIL_TAKES, InitialSite<M>, media, init_medium, initial_medium)
    HALOGEN_DETAIL_NEAR(boundary, HALOGEN_DETAIL_TAKES, SomeGhost<M>, boundaries, Boundary, boundry, boundary_condition, boundary_conditions)
    HALOGEN_DETAIL_NEAR(stable_dt, HALOGEN_DETAIL_TAKES, SomeCell<M>, stabledt, stableDt, dt_stable, stable_step, stable_timestep, stable_time_step)
    HALOGEN_DETAIL_NEAR(prepare, HALOGEN_DETAIL_TAKES, GridInfo, Prepare, prep, setup, set_up)
    HALOGEN_DETAIL_NEAR(Writes, HALOGEN_DETAIL_IS_TYPE, is_stage_list, writes, Write, Stages)
    HALOGEN_DETAIL_NEAR(Scratch, HALOGEN_DETAIL_IS_TYPE, is_field_list, scratch)
    HALOGEN_DETAIL_NEAR(Local, HALOGEN_DETAIL_IS_TYPE, is_field_list, local, Locals)
    HALOGEN_DETAIL_NEAR(Layers, HALOGEN_DETAIL_IS_TYPE, is_layer_list, layers, Layer)
    HALOGEN_DETAIL_NEAR(reads, HALOGEN_DETAIL_IS_VALUE, is_constant_read_list, read, Reads)
    HALOGEN_DETAIL_NEAR(offsets, HALOGEN_DETAIL_IS_VALUE, is_offset_list, offset, Offsets)
    HALOGEN_DETAIL_NEAR(help, HALOGEN_DETAIL_IS_VALUE, is_help_list, helps, Help)
    return true;
    // clang-format on
}

/// What only `run` uses. A program that has its own loop may give these names other meanings.
template <class M>
constexpr bool check_monitor_names() {
    // clang-format off
    if constexpr (requires { typename M::Monitors; }) {
        HALOGEN_DETAIL_DEMAND("converged must be 'bool converged(const Monitors& now) const'.",
                              !HALOGEN_DETAIL_HAS_FUNCTION(converged) || requires(const M& model, const typename M::Monitors& now) { { model.converged(now) } -> std::convertible_to<bool>; })
        HALOGEN_DETAIL_NEAR(converged, HALOGEN_DETAIL_TAKES, typename M::Monitors, Converged, converge, convergence, is_converged, has_converged)
        return true;
    } else
    HALOGEN_DETAIL_DEMAND("monitors must return a nested struct Monitors, with HALOGEN_FIELDS(Monitors, member, ...).",
                          !HALOGEN_DETAIL_HAS_FUNCTION(monitors))
    HALOGEN_DETAIL_DEMAND("converged needs a nested struct Monitors, and 'Monitors monitors(auto& sim) const'.", !HALOGEN_DETAIL_HAS_FUNCTION(converged))
    return true;
    // clang-format on
}

template <class M>
constexpr bool check_model() {
    // clang-format off
    HALOGEN_DETAIL_DEMAND("A model needs a nested struct Cell.", requires { typename M::Cell; })
    HALOGEN_DETAIL_DEMAND("stencil, stages, remembers_previous and max_fused_steps must each be 'static constexpr'.", !LacksStatic<M>)
    HALOGEN_DETAIL_DEMAND("A model needs 'static constexpr auto stencil = halogen::star<2>(1)', or the like.",
                          requires { requires M::stencil.radius >= 0; })
    if constexpr (!(check_fields<typename M::Cell>() && check_fields<MediumOf<M>>() && check_fields<OutputOf<M>>())) {  // NOLINT(bugprone-branch-clone): the next check needs sound fields.
        return false;
    } else if constexpr (!check_declarations<M>()) {
        return false;
    } else if constexpr (!check_terms<M>()) {
        return false;
    } else
    HALOGEN_DETAIL_DEMAND("Two fields of Cell, Medium and Output have the same name.", names_are_distinct<M>())
    HALOGEN_DETAIL_DEMAND("A model has from 1 to 64 stages.", declared_stages<M>() >= 1 && declared_stages<M>() <= 64)
    HALOGEN_DETAIL_DEMAND("Writes needs one Fields list for each stage.", writes_fit_stages<M>())
    HALOGEN_DETAIL_DEMAND("A Layer needs fields, a width of 1 to 32,768 cells, and faces that the model's grid has.", layers_lie_at_faces<M>())
    HALOGEN_DETAIL_DEMAND("A field can be in only one Layer: give that one all its faces.", layers_are_apart<M>())
    HALOGEN_DETAIL_DEMAND("reads may list only members of the model's Cell, Medium and terms.", all_listed<M>(names_a_field))
    HALOGEN_DETAIL_DEMAND("reads names a stage or a component that the model does not have.", all_listed<M>(is_in_range<M>))
    HALOGEN_DETAIL_DEMAND("An entry of reads with .in(T{}) is for a term T, in all stages. A term can read only those listed before it, and MediumTerms no cells.",
                          all_listed<M>(suits_reader<M>))
    HALOGEN_DETAIL_DEMAND("reads lists an offset outside the model's stencil.", reads_lie_in_stencil<M>())
    HALOGEN_DETAIL_DEMAND("A model with stages needs 'HALOGEN_FN Cell update(const auto& n, auto stage) const'.",
                          Traits<M>::stages == 1 || UpdatesInStages<M>)
    HALOGEN_DETAIL_DEMAND("A model needs 'HALOGEN_FN Cell update(const auto& n) const'.", Updates<M> || UpdatesInStages<M>)
    HALOGEN_DETAIL_DEMAND("An update that takes a stage needs 'static constexpr int stages'.", HALOGEN_DETAIL_HAS(stages) || !UpdatesInStages<M>)
    HALOGEN_DETAIL_DEMAND("A member of the model cannot go to the device: use numbers, plain structs and halogen::Table, not containers or pointers.",
                          only_device_values<M>())
    HALOGEN_DETAIL_DEMAND("A model lists its own members with HALOGEN_PARAMETERS, not HALOGEN_FIELDS.", !HasFields<M>)
    HALOGEN_DETAIL_DEMAND("A parameter cannot be static: make it a plain member, with its default.", parameters_are_members<M>())
    HALOGEN_DETAIL_DEMAND("A parameter must be a single number or a bool.", parameters_are_numbers<M>())
    HALOGEN_DETAIL_DEMAND("A model with an Output needs 'HALOGEN_FN Output output(const auto& n) const'.",
                          field_count<OutputOf<M>> == 0 || HasOutput<M>)
    HALOGEN_DETAIL_DEMAND("output must return a nested struct Output, with HALOGEN_FIELDS(Output, member, ...).",
                          field_count<OutputOf<M>> > 0 || !(HALOGEN_DETAIL_HAS_FUNCTION(output) || CallsItOutput<M>))
    HALOGEN_DETAIL_DEMAND("A model with stable_dt cannot have remembers_previous, as that level lies one fixed dt back.",
                          !HasStableDt<M> || !Traits<M>::remembers)
    HALOGEN_DETAIL_DEMAND("initial must be 'Cell initial(const halogen::Site<DIMS>& site) const', with the stencil's DIMS.",
                          HasInitial<M> || !HALOGEN_DETAIL_HAS(initial))
    HALOGEN_DETAIL_DEMAND("initial_previous must be 'Cell initial_previous(const halogen::Site<DIMS>& site) const', with the stencil's DIMS.",
                          HasInitialPrevious<M> || !HALOGEN_DETAIL_HAS(initial_previous))
    HALOGEN_DETAIL_DEMAND("medium must be 'Medium medium(const halogen::Site<DIMS>& site) const', with the stencil's DIMS.",
                          HasMedium<M> || !HALOGEN_DETAIL_HAS(medium))
    HALOGEN_DETAIL_DEMAND("boundary must be 'HALOGEN_FN Cell boundary(const auto& ghost) const'.",
                          HasBoundary<M> || !(HALOGEN_DETAIL_HAS(boundary) HALOGEN_DETAIL_TAKES(, SomeGhost<M>, boundary)))
    HALOGEN_DETAIL_DEMAND("prepare must be 'void prepare(const halogen::GridInfo& grid)'.",
                          HasPrepare<M> || !HALOGEN_DETAIL_HAS(prepare))
    HALOGEN_DETAIL_DEMAND("stable_dt must be 'HALOGEN_FN double stable_dt(const auto& n) const'. Give anything else another name.",
                          HasStableDt<M> || !(HALOGEN_DETAIL_HAS(stable_dt) HALOGEN_DETAIL_TAKES(, SomeCell<M>, stable_dt)))
    HALOGEN_DETAIL_DEMAND("active must be 'HALOGEN_FN bool active(const auto& n) const'. Give any other function another name.",
                          HasActive<M> || !HALOGEN_DETAIL_HAS_FUNCTION(active))
    HALOGEN_DETAIL_DEMAND("initial_previous needs 'static constexpr bool remembers_previous = true'.",
                          !HasInitialPrevious<M> || HALOGEN_DETAIL_HAS(remembers_previous))
    return check_near_names<M>();
    // clang-format on
}

#undef HALOGEN_DETAIL_DEMAND
#undef HALOGEN_DETAIL_HAS
#undef HALOGEN_DETAIL_HAS_FUNCTION
#undef HALOGEN_DETAIL_IS_CONSTANT
#undef HALOGEN_DETAIL_TAKES
#undef HALOGEN_DETAIL_IS_TYPE
#undef HALOGEN_DETAIL_IS_VALUE
#undef HALOGEN_DETAIL_NEAR

/// False only together with a compile error that says why.
template <class M>
inline constexpr bool is_model = check_model<M>();

}  // namespace halogen::detail
