#pragma once

#include <halogen/simulators/model/bound_model.hpp>

namespace halogen::detail {

/// For a rank that has all of a periodic x axis. A row's few halo cells are too few to vectorise,
/// so copying them after each stage costs less than computing them again.
class RowEnds {
public:
    RowEnds(const BoundModel& bound, const Grid& grid);

    /// Fills the halos in x of what a pass has just written in whole rows.
    void wrap(const Pass& pass, const Box& rows) const;

private:
    /// Cells beyond one end of a row that some stage reads of some components.
    struct End {
        int field, first_component, components;
        int low, high;
    };

    const Grid& grid_;
    std::vector<End> ends_;
};

}  // namespace halogen::detail
