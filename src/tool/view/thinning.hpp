#pragma once

// How a page chooses what to keep of a run that is larger than it may be.

#include <functional>
#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::tool {

/// One of the directions in which data can be thinned, such as the frames or an axis.
struct Extent {
    Index whole;
    Index plenty;  ///< So many make a good page. All extents get about the same share of theirs.
    Index most;
    Index kept = 1;

    bool is_thinned() const { return kept < whole; }
    /// Exactly `kept` indices, from the first to the last.
    std::vector<Index> spread() const;
    // Or else every stride-th, which gives so many samples.
    Index stride() const { return ceil_div(whole, kept); }
    Index samples() const { return ceil_div(whole, stride()); }
};

/// Raises each extent's `kept` for as long as `cost` stays within the budget.
void fill_budget(std::vector<Extent*> extents, const std::function<Index()>& cost, Index budget);

}  // namespace halogen::tool
