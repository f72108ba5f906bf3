#pragma once

#include <vector>

#include <halogen/simulators/model/model_type.hpp>
#include <halogen/storage/grid.hpp>

namespace halogen::detail {

/// Tracks which of a Grid's buffers holds which time level, field by field, so that what a stage
/// leaves alone is never moved. Planning a pass moves the levels on as if it had run.
class Levels {
public:
    Levels(const ModelType& type, const Grid& grid);

    /// A pass that only reads.
    Pass reading(Index step) const;
    Pass stage(Index step, int stage);
    Pass fused(Index step, int steps);

    /// Where a cell, previous or medium field of the schema now is.
    FieldView view(int schema_field) const;

private:
    struct Roles {
        int current = 0;
        int previous = -1;
        int start = -1;  ///< The level at the start of the step, which will be the previous one.
    };

    static int spare(const Roles& roles, int taken = -1);

    const ModelType& type_;
    const Grid& grid_;
    std::vector<Roles> roles_;
    std::vector<int> grid_field_;  ///< By the schema's index.
};

}  // namespace halogen::detail
