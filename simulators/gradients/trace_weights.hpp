#pragma once

#include <set>

#include <halogen/simulators/gradients/tape.hpp>
#include <halogen/simulators/gradients/taping.hpp>

namespace halogen::detail {

/// Adds the weights of one Traces to an adjoint, as the transpose of recording them.
class TraceSource {
public:
    /// Collective. It injects the rows that the adjoint's steps can add. Throws InputError for
    /// traces that are not of the tape's simulator, and for weights of steps that it does not have.
    TraceSource(const Taping& tape, Simulation& adjoint, const TraceWeights& weights, int number);

    /// Collective. Must come before the adjoint goes back through the step that ended at `step`.
    void add_row_if_left(Index step);

private:
    std::span<const std::byte> row_at(Index step) const;

    const Taping& tape_;
    Simulation& adjoint_;
    const TraceWeights& weights_;
    int field_;
    Index row_bytes_;
    std::set<Index> left_;  ///< The steps whose rows no step of the adjoint adds.
};

}  // namespace halogen::detail
