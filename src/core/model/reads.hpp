#pragma once

// A model's `reads`: the offsets at which each stage reads each field or component.

#include <array>
#include <bit>
#include <tuple>

#include <halogen/core/model/traits.hpp>

namespace halogen {
namespace detail {

/// Stands for all stages, or for all components.
inline constexpr int each_one = -1;

struct ReadItem {
    int component;
    Coord offset;
};

/// One entry of `reads`.
template <class Member, std::size_t Count>
struct Read {
    Member member;
    std::array<ReadItem, Count> items{};
    Stencil whole{0, -1, false};  ///< More offsets, if its radius is not negative.
    int only_stage = each_one, only_component = each_one;

    /// The same for one stage only, or for one component of an array field.
    constexpr Read stage(int which) const { return {member, items, whole, which, only_component}; }
    constexpr Read component(int which) const { return {member, items, whole, only_stage, which}; }
};

}  // namespace detail

/// An entry of a model's `reads`: every stage reads every component of a field of Cell or Medium at
/// those offsets, as in `read(&Cell::u, {{0, 0}, {1, 0}})`, or at all of a stencil's.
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
template <class Member, std::size_t Count>
inline constexpr bool is_read_list<Read<Member, Count>> = true;
template <class First, class... Rest>
inline constexpr bool is_read_list<std::tuple<First, Rest...>> =
    is_read_list<First> && (is_read_list<Rest> && ...);

template <class M>
concept DeclaresReads = is_read_list<std::remove_cv_t<decltype(M::reads)>>;

/// An entry, for one offset. Fields are numbered as they are stored: Cell's, then Medium's.
struct DeclaredRead {
    int stage;
    int field;  ///< Negative for a member of any other struct.
    int component, components;
    Coord offset;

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

template <class M, class Member, std::size_t Count, class Visit>
constexpr void for_each_read(const Read<Member, Count>& entry, Visit& visit) {
    const int of_medium = index_of(entry.member, FieldsOf<MediumOf<M>>{});
    const int field = of_medium >= 0 ? field_count<typename M::Cell> + of_medium
                                     : index_of(entry.member, FieldsOf<typename M::Cell>{});
    const auto add = [&](int component, Coord offset) {
        const bool any = entry.only_component == each_one;
        if (any || component == each_one || component == entry.only_component)
            visit(DeclaredRead{entry.only_stage, field, any ? component : entry.only_component,
                               MemberShape<Member>::components, offset});
    };
    for (const ReadItem& item : entry.items) add(item.component, item.offset);
    if (entry.whole.radius >= 0) for_each_offset(entry.whole, [&](Coord at) { add(each_one, at); });
}

template <class M, class... Entries, class Visit>
constexpr void for_each_read(const std::tuple<Entries...>& list, Visit& visit) {
    std::apply([&](const auto&... entries) { (for_each_read<M>(entries, visit), ...); }, list);
}

/// Whether `holds` is true of every DeclaredRead of the model.
template <class M, class Predicate>
constexpr bool all_reads([[maybe_unused]] Predicate holds) {
    bool all = true;
    if constexpr (DeclaresReads<M>) {
        auto visit = [&](const DeclaredRead& one) { all = all && holds(one); };
        for_each_read<M>(M::reads, visit);
    }
    return all;
}

/// The fields that a stage may update in place: it writes them, and reads them in no other cell.
template <class M>
constexpr FieldMask may_overwrite(int stage) {
    FieldMask beside = DeclaresReads<M> ? 0 : all_fields;
    all_reads<M>([&](const DeclaredRead& one) {
        if (one.field < field_count<typename M::Cell> &&
            one.covers(stage, one.field, one.component) && !(one.offset == Coord{}))
            beside |= FieldMask{1} << one.field;
        return true;
    });
    const StageMasks masks = Traits<M>::masks(stage);
    return Traits<M>::remembers ? 0 : masks.written & (~beside | Traits<M>::local | masks.hidden);
}

/// Some of the offsets of a model's stencil, a bit for each.
template <class M>
struct OffsetSet {
    static constexpr int radius = Traits<M>::radius, side = 2 * radius + 1;
    static constexpr int dims = Traits<M>::dims;
    static constexpr int bits = !Traits<M>::diagonals ? dims * side
                                : dims == 2           ? side * side
                                                      : side * side * side;

    std::uint64_t words[ceil_div(bits, 64)]{};

    HALOGEN_FN static constexpr unsigned bit_of(Coord offset) {
        if constexpr (Traits<M>::diagonals)
            return offset.x + radius +
                   side * (offset.y + radius + (dims == 3 ? side * (offset.z + radius) : 0));
        else
            return radius + (offset.z != 0   ? 2 * side + offset.z
                             : offset.y != 0 ? side + offset.y
                                             : offset.x);
    }

    constexpr void add(Coord offset) {
        words[bit_of(offset) / 64] |= std::uint64_t{1} << bit_of(offset) % 64;
    }
    HALOGEN_FN constexpr bool contains(Coord offset) const {
        return (words[bits <= 64 ? 0 : bit_of(offset) / 64] >> bit_of(offset) % 64 & 1) != 0;
    }
    constexpr bool is_whole_stencil() const {
        int count = 0;
        for (const std::uint64_t word : words) count += std::popcount(word);
        return count == (Traits<M>::diagonals ? bits : dims * 2 * radius + 1);
    }
};

/// The offsets at which `reads` and `Local` say that a stage reads a number.
template <class M, int Stage, int Field, int Component>
inline constexpr OffsetSet<M> offsets_listed = [] {
    OffsetSet<M> set;
    const bool is_local =
        Field < field_count<typename M::Cell> && has_field(Traits<M>::local, Field);
    auto visit = [&](const DeclaredRead& one) {
        if (one.covers(Stage, Field, Component) && (!is_local || one.offset == Coord{}))
            set.add(one.offset);
    };
    if constexpr (DeclaresReads<M>)
        for_each_read<M>(M::reads, visit);
    else
        for_each_offset(M::stencil, [&](Coord at) { visit({Stage, Field, Component, 0, at}); });
    return set;
}();

}  // namespace detail
}  // namespace halogen
