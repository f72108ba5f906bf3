#pragma once

#include <halogen/fields/faces/face_rules.hpp>
#include <halogen/fields/memory/grid.hpp>
#include <halogen/simulators/model/model_instance.hpp>

namespace halogen::detail {

/// A model as one back end runs it, on its grid, with its boundaries.
struct BoundModel {
    struct Member {
        const void* model = nullptr;  ///< As the kernels take it.
        Spacetime spacetime{};
        Spacetime for_kernels{};  ///< With its tables in the memory of their back end.
    };

    const ModelInstance& instance;  ///< On the host.
    const ModelType& type;
    const Kernels& kernels;
    std::vector<Member> members;  ///< One for a run without any.
    Spacetime spacetime{};        ///< The members' differ from it only in the seed.
    Boundaries boundaries{};
    FaceRules rules{};                         ///< Empty if all faces are plain.
    std::vector<NumberRule> holds{};           ///< Those of them that set cells, by Face.
    Index* least = nullptr;                    ///< As in Launch.
    const std::byte* device_models = nullptr;  ///< On a GPU: the members' models, side by side.
    bool models_differ = false;                ///< Whether those differ.

    int dims() const { return type.stencil.dims; }
    int radius() const { return type.stencil.radius; }

    /// Whether a face's ghosts depend on the cells inside, and so change with every stage.
    bool is_live(int axis, int side) const {
        const Boundary& rule = boundaries[axis][side];
        return axis < dims() && (rule.reflects() || rule.kind == BoundaryKind::model ||
                                 !boundaries.is_plain(2 * axis + side));
    }

    Launch launch(const Grid& grid, const Pass& pass, const Box& box, CUstream_st* stream) const {
        const Member& own = members[pass.member];
        Launch made{own.model,     own.for_kernels, boundaries, pass,
                    grid.layout(), grid.cells(),    box,        stream};
        made.least = least;
        if (device_models != nullptr) made.models = device_models + pass.member * type.model_size;
        return made;
    }
};

}  // namespace halogen::detail
