#pragma once

#include <halogen/fields/memory/grid.hpp>
#include <halogen/simulators/model/model_type.hpp>

namespace halogen::detail {

/// Gives passes their buffers, field by field, so that what a stage leaves alone is never moved.
/// Between steps, a field's buffer 0 holds its present level, and buffer 1 a remembered one.
/// Planning a pass swaps the grid's buffers as if it had run.
class Levels {
public:
    Levels(const ModelType& type, Grid& grid) : type_(type), grid_(grid) {}

    /// A pass that only reads.
    Pass reading(Index step) const;
    Pass stage(Index step, int stage);
    Pass fused(Index step, int steps);

private:
    bool is_remembered(int field) const;
    /// Makes `buffer` the one that holds `level`, and returns it.
    void* promote(int field, int buffer, int level);

    const ModelType& type_;
    Grid& grid_;
};

}  // namespace halogen::detail
