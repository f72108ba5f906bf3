#pragma once

// Finds a model's fields in its schema from pointers to their members.

#include <halogen/core/model/schema.hpp>
#include <halogen/core/model/traits.hpp>

namespace halogen::detail {

template <class M, class Member>
concept FieldOf = std::is_member_object_pointer_v<Member> &&
                  (std::is_same_v<typename MemberShape<Member>::Struct, typename M::Cell> ||
                   std::is_same_v<typename MemberShape<Member>::Struct, MediumOf<M>> ||
                   std::is_same_v<typename MemberShape<Member>::Struct, OutputOf<M>>);

/// What a vector holds a field's values as. A vector of bool would pack them.
template <class Member, class T = typename MemberShape<Member>::Scalar>
using ValueOf = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t,
                                   std::conditional_t<std::is_same_v<T, Half>, float, T>>;

template <class M, class Member>
int schema_index(const Schema& schema, Member member) {
    using Struct = typename MemberShape<Member>::Struct;
    const int index = index_of(member, FieldsOf<Struct>{});
    if constexpr (std::is_same_v<Struct, typename M::Cell>)
        return index;
    else
        return schema.find(Struct::halogen_field_names()[index]);
}

}  // namespace halogen::detail
