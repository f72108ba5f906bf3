#pragma once

// The cells beyond the faces of a grid that are not periodic. `inside` is as from inside_of. On the
// host, these run on the calling thread.

#include <span>

#include <halogen/core/geometry/boundary.hpp>
#include <halogen/storage/copy/field_view.hpp>

namespace halogen::detail {

/// The part of `box` beyond a face.
Box beyond(const Box& inside, const Box& box, int axis, int side);

/// Fills the ghosts among `cells` that are beyond the mirroring faces of one axis.
void mirror_ghosts(std::span<const FieldView> fields, const Box& cells, const Box& inside, int axis,
                   const std::array<Boundary, 2>& faces, Space space, const Stream& stream);

/// Fills the ghosts among `cells` that are beyond fixed or mirroring faces. In a corner, each
/// axis's rule applies to the ghosts of those before it.
void fill_ghosts(std::span<const FieldView> fields, const Box& cells, const Box& inside,
                 const Boundaries& boundaries, Space space, const Stream& stream);

}  // namespace halogen::detail
