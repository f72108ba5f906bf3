#pragma once

// Lists of a struct's members, known at compile time.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include <boost/mp11/list.hpp>
#include <boost/preprocessor/seq/enum.hpp>
#include <boost/preprocessor/seq/transform.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/variadic/size.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

#include <halogen/core/geometry/coord.hpp>

#define HALOGEN_DETAIL_POINTER(unused, Type, member) &Type::member
#define HALOGEN_DETAIL_NAME(unused, Type, member) BOOST_PP_STRINGIZE(member)
#define HALOGEN_DETAIL_EACH(macro, Type, ...) \
    BOOST_PP_SEQ_ENUM(BOOST_PP_SEQ_TRANSFORM(macro, Type, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)))
#define HALOGEN_DETAIL_REFLECT(list, names, Type, ...)                                \
    static constexpr auto list() {                                                    \
        return ::halogen::Fields<HALOGEN_DETAIL_EACH(HALOGEN_DETAIL_POINTER, Type,    \
                                                     __VA_ARGS__)>{};                 \
    }                                                                                 \
    static constexpr auto names() {                                                   \
        return ::std::array<::std::string_view, BOOST_PP_VARIADIC_SIZE(__VA_ARGS__)>{ \
            HALOGEN_DETAIL_EACH(HALOGEN_DETAIL_NAME, Type, __VA_ARGS__)};             \
    }

/// Names every member of a Cell, Medium, Output or Monitors struct: up to 64 numbers, enums or
/// arrays of them.
#define HALOGEN_FIELDS(Type, ...) \
    HALOGEN_DETAIL_REFLECT(halogen_fields, halogen_field_names, Type, __VA_ARGS__)

/// Names the members of a model that become flags and are saved in its files.
#define HALOGEN_PARAMETERS(Type, ...) \
    HALOGEN_DETAIL_REFLECT(halogen_parameters, halogen_parameter_names, Type, __VA_ARGS__)

namespace halogen {

/// Some members of a struct: `Fields<&Cell::u, &Cell::v>`.
template <auto... Members>
struct Fields {};

/// One Fields list for each stage.
template <class... Lists>
struct Stages {};

namespace detail {

template <class Member>
struct Offset {
    Member member;
    Point cells;
};

}  // namespace detail

/// Where a staggered field lies, in cells from the cell's centre.
template <class T, class Struct>
constexpr detail::Offset<T Struct::*> offset(T Struct::* member, Point cells) {
    return {member, cells};
}

namespace detail {

/// A set of a struct's fields, one bit each.
using FieldMask = std::uint64_t;
inline constexpr FieldMask all_fields = ~FieldMask{0};

HALOGEN_FN constexpr bool has_field(FieldMask mask, int field) {
    return ((mask >> field) & 1) != 0;
}

/// Stands in for a struct that the model does not declare.
struct NoFields {
    static constexpr Fields<> halogen_fields() { return {}; }
    static constexpr std::array<std::string_view, 0> halogen_field_names() { return {}; }
};

template <class T>
concept HasFields = requires { T::halogen_fields(); };

template <class T>
using FieldsOf = decltype(T::halogen_fields());

template <class T>
inline constexpr int field_count = static_cast<int>(T::halogen_field_names().size());

template <auto... First, auto... Second>
constexpr Fields<First..., Second...> operator+(Fields<First...> /*a*/, Fields<Second...> /*b*/) {
    return {};
}

/// One struct with the fields of several, in their order.
template <class... Structs>
struct Joined : Structs... {
    static constexpr auto halogen_fields() { return (Fields<>{} + ... + FieldsOf<Structs>{}); }
    static constexpr auto halogen_field_names() {
        std::array<std::string_view, (0 + ... + field_count<Structs>)> all{};
        [[maybe_unused]] auto next = all.begin();
        ((next = std::copy_n(Structs::halogen_field_names().begin(), field_count<Structs>, next)),
         ...);
        return all;
    }
};

template <class T>
struct Shape {
    using Scalar = T;
    static constexpr int components = 1;
    static constexpr bool is_array = false;
};

template <class T, std::size_t N>
struct Shape<T[N]> {
    using Scalar = T;
    static constexpr int components = N;
    static constexpr bool is_array = true;
};

template <class T, std::size_t N>
struct Shape<std::array<T, N>> : Shape<T[N]> {};

template <class Pointer>
struct MemberShape;

template <class T, class S>
struct MemberShape<T S::*> : Shape<T> {
    using Type = T;
    using Struct = S;
};

template <class A, class B>
HALOGEN_FN constexpr bool same_member(A a, B b) {
    if constexpr (std::is_same_v<A, B>) return a == b;
    return false;
}

/// The place of `member` in the list, or -1.
template <class Member, auto... Members>
HALOGEN_FN constexpr int index_of([[maybe_unused]] Member member, Fields<Members...> /*list*/) {
    int index = 0;
    const bool found = ((same_member(member, Members) || (++index, false)) || ...);
    return found ? index : -1;
}

template <class T, auto... Members>
constexpr FieldMask mask_of(Fields<Members...> /*list*/) {
    static_assert(((index_of(Members, FieldsOf<T>{}) >= 0) && ...),
                  "Layers, Writes, Scratch and Local may list only members of the model's Cell.");
    return (FieldMask{0} | ... | (FieldMask{1} << std::max(index_of(Members, FieldsOf<T>{}), 0)));
}

/// One number of a struct: a field, or a component of an array field.
template <auto Member, int Field, int Component>
struct Slot {
    using Type = typename MemberShape<decltype(Member)>::Scalar;
    static constexpr int field = Field;
    static constexpr int component = Component;

    template <class Struct>
    HALOGEN_FN static auto& of(Struct& object) {
        if constexpr (MemberShape<decltype(Member)>::is_array)
            return (object.*Member)[Component];
        else
            return object.*Member;
    }
};

template <auto Member, int Field,
          class = std::make_integer_sequence<int, MemberShape<decltype(Member)>::components>>
struct MemberSlots;

template <auto Member, int Field, int... Components>
struct MemberSlots<Member, Field, std::integer_sequence<int, Components...>> {
    using List = boost::mp11::mp_list<Slot<Member, Field, Components>...>;
};

template <class T, class = FieldsOf<T>, class = std::make_integer_sequence<int, field_count<T>>>
struct StructSlots;

template <class T, auto... Members, int... Indices>
struct StructSlots<T, Fields<Members...>, std::integer_sequence<int, Indices...>> {
    using List = boost::mp11::mp_append<boost::mp11::mp_list<>,
                                        typename MemberSlots<Members, Indices>::List...>;
};

template <class T>
using SlotsOf = typename StructSlots<T>::List;

template <class T>
inline constexpr int slot_count = boost::mp11::mp_size<SlotsOf<T>>::value;

template <class List>
struct SlotVisitor;

template <class... Slots>
struct SlotVisitor<boost::mp11::mp_list<Slots...>> {
    template <class Visit>
    HALOGEN_FN static constexpr void run([[maybe_unused]] Visit& visit) {
        (visit(Slots{}), ...);
    }
};

/// Calls `visit` with each Slot of T.
template <class T, class Visit>
HALOGEN_FN constexpr void for_each_slot(Visit visit) {
    SlotVisitor<SlotsOf<T>>::run(visit);
}

template <int First, class Visit, int... I>
HALOGEN_FN constexpr void visit_indices([[maybe_unused]] Visit& visit,
                                        std::integer_sequence<int, I...> /*count*/) {
    (visit(std::integral_constant<int, First + I>{}), ...);
}

/// Calls `visit` with each of [First, End) as a constant.
template <int First, int End, class Visit>
HALOGEN_FN constexpr void for_each_index(Visit visit) {
    visit_indices<First>(visit, std::make_integer_sequence<int, (End > First ? End - First : 0)>{});
}

/// Sets the fields of `to` that are in `mask` to those of `from`.
template <class T>
HALOGEN_FN void copy_fields(FieldMask mask, T& to, const T& from) {
    for_each_slot<T>([&](auto slot) {
        if (has_field(mask, slot.field)) slot.of(to) = slot.of(from);
    });
}

template <class T>
HALOGEN_FN void clear_fields(FieldMask mask, T& object) {
    for_each_slot<T>([&](auto slot) {
        if (has_field(mask, slot.field)) slot.of(object) = {};
    });
}

}  // namespace detail
}  // namespace halogen
