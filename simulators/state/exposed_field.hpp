#pragma once

#include <memory>

#include <halogen/core/geometry/stack.hpp>
#include <halogen/storage/copy/field_view.hpp>

namespace halogen::detail {

/// This rank's cells of a field, in each of its members' own grids. The memory follows the cells
/// for as long as a copy of the lease lives.
struct ExposedField {
    FieldView view;  ///< Of the first of these members.
    Box cells;
    MemberRange members;
    Index member_stride;
    std::shared_ptr<const void> lease;
};

}  // namespace halogen::detail
