#pragma once

// Finds a model's fields in its schema from pointers to their members.

#include <halogen/core/error.hpp>
#include <halogen/core/model/schema.hpp>
#include <halogen/core/model/traits.hpp>

namespace halogen::detail {

/// Stands for a field's earlier level.
template <class Member>
struct Previous {
    Member member;
};

/// A pointer to a member stands for itself.
template <class Field>
struct Named {
    using Member = Field;
};
template <class Field>
struct Named<Previous<Field>> : Named<Field> {};

template <class Field>
using ShapeOf = MemberShape<typename Named<Field>::Member>;

template <class M, class Field>
concept FieldOf = std::is_member_object_pointer_v<typename Named<Field>::Member> &&
                  (std::is_same_v<typename ShapeOf<Field>::Struct, typename M::Cell> ||
                   std::is_same_v<typename ShapeOf<Field>::Struct, MediumOf<M>> ||
                   std::is_same_v<typename ShapeOf<Field>::Struct, OutputOf<M>>);

/// What a vector holds a field's values as. A vector of bool would pack them.
template <class Field, class T = typename ShapeOf<Field>::Scalar>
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

template <class M, class Member>
int schema_index(const Schema& schema, Previous<Member> previous) {
    const std::string& name = schema.fields[schema_index<M>(schema, previous.member)].name;
    for (const int field : schema.fields_with(FieldRole::previous))
        if (schema.fields[field].name == name) return field;
    throw InputError("the field " + name + " is scratch, and has no previous level");
}

}  // namespace halogen::detail
