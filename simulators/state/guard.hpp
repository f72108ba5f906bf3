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
    void count_steps(Index steps) {
        unchecked_steps_ += steps;
        has_looked_ = false;
    }
    /// Those taken since it last passed, also if the run has gone back meanwhile.
    Index unchecked_steps() const { return unchecked_steps_; }
    /// Whether steps have been taken since it last looked. After it has thrown, the program may
    /// read the cells to find out why.
    bool owes_a_look() const { return enabled_ && !has_looked_; }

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
    bool known_finite_ = false, has_looked_ = true;
    Index finite_at_ = 0, unchecked_steps_ = 0;
    std::pair<Index, Coord> function_{-1, {}};
};

}  // namespace halogen::detail
