#pragma once

#include <halogen/simulators/stepping/cuda/face_rules.cuh>
#include <halogen/simulators/stepping/cuda/fixed_faces.cuh>
#include <halogen/simulators/stepping/cuda/marked.cuh>

namespace halogen::detail::cuda {

/// What every kernel that takes several steps is given.
template <class M>
struct PassArguments {
    ModelArgument<M> model;
    Spacetime spacetime;
    Index step;
    Box box, cells;
    Box mirrors;  ///< The planes of ghosts that mirror, or else places far from every cell.
    bool has_mirrors, has_rules;
    FixedFaces faces;
    GhostMaps<M> maps;
    Marked<M> marked;

    explicit PassArguments(const Launch& launch)
        : model(launch),
          spacetime(launch.spacetime),
          step(launch.pass.step),
          box(launch.box),
          cells(launch.cells),
          has_mirrors(launch.mirrors != 0),
          has_rules(launch.rules != nullptr),
          faces(launch.boundaries, Traits<M>::dims),
          maps(launch),
          marked(launch) {
        for (int axis = 0; axis < 3; ++axis)
            mirrors = with_range(
                mirrors, axis, has_field(launch.mirrors, 2 * axis) ? -1 : -endless,
                has_field(launch.mirrors, 2 * axis + 1) ? spacetime.geometry.size[axis] : endless);
    }
};

}  // namespace halogen::detail::cuda
