#pragma once

// A model's `reads`: the offsets at which each stage or term reads each field or component.

#include <array>
#include <tuple>

#include <halogen/core/model/neighbours.hpp>

namespace halogen {
namespace detail {

/// Stands for all stages, or for all components.
inline constexpr int each_one = -1;

struct ReadItem {
    int component;
    Coord offset;
};

/// One entry of `reads`. `Term` makes those reads, or `update` if it is void.
template <class Member, std::size_t Count, class Term = void>
struct Read {
    Member member;
    std::array<ReadItem, Count> items{};
    Stencil whole{0, -1, false};  ///< More offsets, if its radius is not negative.
    int only_stage = each_one, only_component = each_one;

    /// The same for one stage only, or for one component of an array field.
    constexpr Read stage(int which) const { return {member, items, whole, which, only_component}; }
    constexpr Read component(int which) const { return {member, items, whole, only_stage, which}; }
    /// The same for the function of a term.
    template <class Reader>
    constexpr Read<Member, Count, Reader> in(Reader /*term*/) const {
        return {member, items, whole, only_stage, only_component};
    }
};

}  // namespace detail

/// An entry of a model's `reads`: every stage reads every component of a field of Cell, Medium or a
/// term at those offsets, as in `read(&Cell::u, {{0, 0}, {1, 0}})`, or at all of a stencil's.
template <class T, class Struct, std::size_t Count>
constexpr auto read(T Struct::* member, const Coord (&offsets)[Count]) {
    detail::Read<T Struct::*, Count> entry{member};
    for (std::size_t i = 0; i < Count; ++i) entry.items[i] = {detail::each_one, offsets[i]};
    return entry;
}

template <class T, class Struct, std::same_as<Stencil> Offsets>
constexpr auto read(T Struct::* member, Offsets offsets) {
    return detail::Read<T Struct::*, 0>{member, {}, offsets};
}

namespace detail {

template <class T>
inline constexpr bool is_read_list = false;
template <class Member, std::size_t Count, class Term>
inline constexpr bool is_read_list<Read<Member, Count, Term>> = true;
template <class First, class... Rest>
inline constexpr bool is_read_list<std::tuple<First, Rest...>> =
    is_read_list<First> && (is_read_list<Rest> && ...);

template <class M>
concept DeclaresReads = is_read_list<std::remove_cv_t<decltype(M::reads)>>;

/// An entry, for one offset. Fields are numbered Cell's first, then Medium's, then the terms'.
struct DeclaredRead {
    int stage;
    int field;  ///< Negative for a member of any other struct.
    int component, components;
    Coord offset;
    int reader = by_update;  ///< Or the number of a term.

    constexpr bool covers(int of_stage, int of_field, int of_component) const {
        return field == of_field && (stage == each_one || stage == of_stage) &&
               (component == each_one || component == of_component);
    }
};

template <class Visit>
constexpr void for_each_offset(const Stencil& stencil, Visit visit) {
    const Box box = grow(cell_box({}), on_axes(stencil.dims, stencil.radius));
    for (Index i = 0; i < box.count(); ++i)
        if (stencil.contains(position_in(box, i))) visit(position_in(box, i));
}

/// All fields that `reads` may name, in the order of their numbers.
template <class M>
using Readable = boost::mp11::mp_append<Joined<typename M::Cell, MediumOf<M>>, TermsOf<M>>;
template <class M>
using ReadableFields = FieldsOf<Readable<M>>;

template <class M, class Member, std::size_t Count, class Term, class Visit>
constexpr void for_each_listed(const Read<Member, Count, Term>& entry, Visit& visit) {
    const int field = index_of(entry.member, ReadableFields<M>{});
    const int reader = std::is_void_v<Term> ? by_update : term_number<M, Term>;
    const auto add = [&](int component, Coord offset) {
        const bool any = entry.only_component == each_one;
        if (any || component == each_one || component == entry.only_component)
            visit(DeclaredRead{entry.only_stage, field, any ? component : entry.only_component,
                               MemberShape<Member>::components, offset, reader});
    };
    for (const ReadItem& item : entry.items) add(item.component, item.offset);
    if (entry.whole.radius >= 0) for_each_offset(entry.whole, [&](Coord at) { add(each_one, at); });
}

template <class M, class... Entries, class Visit>
constexpr void for_each_listed(const std::tuple<Entries...>& list, Visit& visit) {
    std::apply([&](const auto&... entries) { (for_each_listed<M>(entries, visit), ...); }, list);
}

/// Visits each DeclaredRead as the model lists it, and those by which a cell that is not active
/// keeps its values.
template <class M, class Visit>
constexpr void for_each_listed([[maybe_unused]] Visit visit) {
    if constexpr (DeclaresReads<M>) {
        for_each_listed<M>(M::reads, visit);
        for (int stage = 0; stage < Traits<M>::stages && HasActive<M>; ++stage)
            for (int field = 0; field < field_count<typename M::Cell>; ++field)
                if (has_field(Traits<M>::masks(stage).written, field))
                    visit(DeclaredRead{stage, field, each_one, 0, {}});
    }
}

/// Whether `holds` is true of every DeclaredRead that the model lists.
template <class M, class Predicate>
constexpr bool all_listed(Predicate holds) {
    bool all = true;
    for_each_listed<M>([&](const DeclaredRead& one) { all = all && holds(one); });
    return all;
}

}  // namespace detail
}  // namespace halogen
