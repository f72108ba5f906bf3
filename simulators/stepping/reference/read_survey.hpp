#pragma once

// Finds out what a model's `update` depends on, by changing what it reads. It can miss a read
// that matters only for values or cells that it does not meet.

#include <map>
#include <set>
#include <string>
#include <tuple>

#include <halogen/simulators/stepping/reference/reference_stepper.hpp>

namespace halogen::detail {

/// The reads that have been seen to matter, for a model that lists none.
class ReadSurvey {
public:
    explicit ReadSurvey(const ModelType& type) : type_(type) {}

    /// Takes a step, and before each stage tries the reads of a sample of cells.
    void advance(ReferenceStepper& stepper);

    /// A declaration of `reads` to paste into the model; empty if none was seen, or all there are.
    std::string declaration() const;

private:
    using Offsets = std::set<std::tuple<int, int, int>>;  ///< As (z, y, x).

    void try_cell(const ReferenceStepper& stepper, int stage, Coord cell, Coord donor,
                  unsigned key);
    const Offsets& seen(int stage, int field, int component) const;
    std::string offsets_text(const Offsets& offsets) const;

    const ModelType& type_;
    std::map<std::tuple<int, int, int>, Offsets> seen_;  ///< By stage, field and component.
};

}  // namespace halogen::detail
