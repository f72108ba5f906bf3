#pragma once

#include <halogen/simulators/model/model_type.hpp>
#include <halogen/storage/grid.hpp>

namespace halogen::detail {

/// How cells change: the model, as one back end runs it, on its grid with its boundaries.
struct Rules {
    const ModelType& type;
    const Kernels& kernels;
    const void* model = nullptr;
    Context context;
    Boundaries boundaries{};

    int dims() const { return type.schema.stencil.dims; }
    int radius() const { return type.schema.stencil.radius; }

    /// Whether a face's ghosts depend on the cells inside, and so change with every stage.
    bool is_live(int axis, int side) const {
        const BoundaryKind kind = boundaries[axis][side].kind;
        return axis < dims() && (kind == BoundaryKind::mirror || kind == BoundaryKind::model);
    }

    Launch launch(const Grid& grid, const Pass& pass, const Box& box, CUstream_st* stream) const {
        return {model, context, pass, grid.layout(), grid.cells(), box, stream};
    }
};

}  // namespace halogen::detail
