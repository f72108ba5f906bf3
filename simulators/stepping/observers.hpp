#pragma once

#include <halogen/fields/distributed_fields.hpp>
#include <halogen/simulators/model/bound_model.hpp>

namespace halogen::detail {

/// One of the values that a model's `output`, or the function of a reduction, gives for each cell.
struct Observer {
    const Derived& derived;
    int field = 0;  ///< Among those of `derived`.
    const void* function = nullptr;
};

/// Collective. Makes every cell's neighbours valid, but for their media.
void fill_observed_halos(const BoundModel& bound, DistributedFields& fields, Index step);

/// Not collective. Computes the MediumTerms wherever the media's halos and ghosts allow.
void fill_medium_terms(const BoundModel& bound, DistributedFields& fields);

/// Not collective. Computes the value, slab by slab, as FieldSet::visit asks.
void observe(const BoundModel& bound, DistributedFields& fields, Index step,
             const Observer& observer, const Box& box, Coord stride,
             const FieldSet::Visitor& visitor);

}  // namespace halogen::detail
