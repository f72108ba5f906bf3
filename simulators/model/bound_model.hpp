#pragma once

#include <halogen/fields/memory/grid.hpp>
#include <halogen/simulators/model/model_instance.hpp>

namespace halogen::detail {

/// A model as one back end runs it, on its grid, with its boundaries.
struct BoundModel {
    const ModelInstance& instance;  ///< On the host.
    const ModelType& type;
    const Kernels& kernels;
    const void* model = nullptr;  ///< As the kernels take it.
    Spacetime spacetime{};
    Boundaries boundaries{};
    Index* least = nullptr;  ///< As in Launch.

    int dims() const { return type.stencil.dims; }
    int radius() const { return type.stencil.radius; }

    /// Whether a face's ghosts depend on the cells inside, and so change with every stage.
    bool is_live(int axis, int side) const {
        const Boundary& rule = boundaries[axis][side];
        return axis < dims() && (rule.reflects() || rule.kind == BoundaryKind::model);
    }

    Launch launch(const Grid& grid, const Pass& pass, const Box& box, CUstream_st* stream) const {
        Launch made{model, spacetime, boundaries, pass, grid.layout(), grid.cells(), box, stream};
        made.least = least;
        return made;
    }
};

}  // namespace halogen::detail
