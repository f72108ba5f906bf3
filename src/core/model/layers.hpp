#pragma once

// A model's `Layers`: fields that exist only near some faces of the grid.

#include <tuple>

#include <halogen/core/geometry/boundary.hpp>
#include <halogen/core/model/field_lists.hpp>

namespace halogen {

/// The Fields of `List` exist only within `Width` cells of those faces.
template <class List, int Width, Face... Faces>
struct Layer {};

namespace detail {

struct LayerRule {
    FieldMask fields = 0;
    int width = 0;
    unsigned faces = 0;  ///< A bit for each Face.

    HALOGEN_FN constexpr bool has_face(int face) const { return has_field(faces, face); }

    /// Whether a cell has the fields. `inside` is as from inside_of, so a periodic axis has no
    /// face.
    HALOGEN_FN bool holds(const Box& inside, Coord p) const {
#ifdef __CUDA_ARCH__
        bool near = false;
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (has_face(2 * axis)) near |= p[axis] < inside.low[axis] + width;
            if (has_face(2 * axis + 1)) near |= p[axis] >= inside.high[axis] - width;
        }
        return near;
#else
        // g++ 12 does not vectorise a choice by two conditions that hold for a whole row.
        Index signs = 0;
        HALOGEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (has_face(2 * axis)) signs |= Index{p[axis]} - inside.low[axis] - width;
            if (has_face(2 * axis + 1)) signs |= Index{inside.high[axis]} - width - 1 - p[axis];
        }
        return signs < 0;
#endif
    }
};

/// For a model without layers.
template <class Cell>
constexpr std::array<LayerRule, 0> layer_rules(const void* /*other*/) {
    return {};
}

template <class Cell, class List, int Width, Face... Faces>
constexpr std::array<LayerRule, 1> layer_rules(const Layer<List, Width, Faces...>* /*layer*/) {
    return {{{mask_of<Cell>(List{}), Width, (0U | ... | (1U << static_cast<int>(Faces)))}}};
}

template <class Cell, class... Each>
    requires((layer_rules<Cell>(static_cast<const Each*>(nullptr)).size() == 1) && ...)
constexpr std::array<LayerRule, sizeof...(Each)> layer_rules(const std::tuple<Each...>* /*all*/) {
    return {layer_rules<Cell>(static_cast<const Each*>(nullptr))[0]...};
}

}  // namespace detail
}  // namespace halogen
