#pragma once

#include <halogen/fields/memory/grid_set.hpp>
#include <halogen/simulators/model/model_type.hpp>

namespace halogen::detail {

/// Gives passes their buffers, field by field, so that what a stage leaves alone is never moved.
/// Between steps, a field's buffer 0 holds its present time level, and buffer 1 the previous one.
/// Planning a pass swaps the grids' buffers as if it had run.
class Levels {
public:
    Levels(const ModelType& type, GridSet& grids) : type_(type), grids_(grids) {}

    /// A pass that only reads.
    Pass reading(Index step) const;
    Pass stage(Index step, int stage);
    Pass fused(Index step, int steps);

private:
    bool is_remembered(int piece) const;
    /// Whether it has memory, and is of one of those fields of Cell.
    bool is_among(FieldMask fields, int piece) const;
    /// Makes `buffer` the one that holds `level`, and returns it.
    void* promote(int piece, int buffer, int level);

    const ModelType& type_;
    GridSet& grids_;
};

}  // namespace halogen::detail
