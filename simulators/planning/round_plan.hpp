#pragma once

// How far into the halo each part of a round goes, by the model's access table.

#include <halogen/fields/field_layout.hpp>
#include <halogen/simulators/model/model_type.hpp>

namespace halogen::detail {

struct RoundPlan {
    /// What each stage of each step computes beyond the rank's own cells, in their order.
    std::vector<Reach> by_stage;
    /// The same for a fused pass that ends with each step.
    std::vector<Reach> by_step;
    /// What the round needs of the neighbours' cells at its start.
    std::vector<HaloPart> halo;
    /// What it needs of their media, as do all shorter rounds and all observers.
    std::vector<HaloPart> media;
};

/// Along the `wrapped` axes, each stage computes no halo and copies it instead.
RoundPlan plan_round(const ModelType& type, const Boundaries& boundaries, int steps,
                     Periodic wrapped = {});

/// What `output` and the functions of reductions need of the neighbours' cells.
std::vector<HaloPart> halo_for_observers(const ModelType& type);

/// No round goes further than this for each of its steps. It is at least the radius, so that a
/// mirror's image is always on the rank that has the face.
int step_reach(const ModelType& type, const Boundaries& boundaries);

/// Whether a model's `boundary` fills any ghosts. It may read whatever an observer may.
bool has_model_ghosts(const Boundaries& boundaries);

}  // namespace halogen::detail
