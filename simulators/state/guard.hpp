#pragma once

#include <optional>
#include <string>

#include <halogen/fields/field_set.hpp>

namespace halogen::detail {

/// Looks for values that are NaN or infinite, and says when and where they came.
class Guard {
public:
    explicit Guard(bool enabled) : enabled_(enabled) {}

    void note_change() { known_finite_ = false; }
    /// The values at that step are taken on trust.
    void start_at(Index step) { finite_at_ = step; }
    /// The step at which it last passed.
    Index finite_at() const { return finite_at_; }

    /// Collective. Throws Error on all ranks if it is enabled and a cell field is not finite.
    void check(FieldSet& fields, Index step);

    /// A reduction has met such a value. `explain` may need it, until the step changes.
    void note_function(Index step, Coord cell) { function_ = {step, cell}; }
    /// Collective. Where such a value is, also if it is not enabled: in a cell field, or else in a
    /// reduced function, or else in an output.
    std::optional<std::string> explain(FieldSet& fields, Index step) const;

private:
    std::optional<std::string> find(FieldSet& fields, FieldRole role, Index step) const;

    bool enabled_;
    bool known_finite_ = false;
    Index finite_at_ = 0;
    std::pair<Index, Coord> function_{-1, {}};
};

}  // namespace halogen::detail
