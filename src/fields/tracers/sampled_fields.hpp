#pragma once

#include <halogen/core/model/run_record.hpp>
#include <halogen/fields/distributed_fields.hpp>
#include <halogen/fields/tracers/tracer_ops.hpp>

namespace halogen::detail {

/// Copies of some of a run's fields, with the halo that interpolation needs. Outputs have no arrays
/// of their own, and a model's halos are only as wide as it reads.
class SampledFields {
public:
    /// Collective. `workspace` must outlive it. Throws InputError if they do not fit.
    SampledFields(const FieldSet& set, const RunRecord& run, std::vector<int> fields,
                  Workspace& workspace);

    /// Collective. Brings those of its fields up to date.
    void load(FieldSet& set, std::span<const int> fields);

    const Domain& domain() const { return copies_.domain(); }
    const TracerGrid& grid() const { return grid_; }
    SampledNumber number(const RunRecord& run, int field, int component) const;

private:
    int own_index(int field) const;

    std::vector<int> fields_;
    std::vector<Index> versions_;  ///< That each had when it was loaded.
    DistributedFields copies_;
    std::array<Pool::Block, 3> axis_tables_;
    TracerGrid grid_;
};

}  // namespace halogen::detail
