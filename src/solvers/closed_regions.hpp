#pragma once

#include <halogen/solvers/multigrid/solver_grid.hpp>
#include <halogen/solvers/ops/sums.hpp>

namespace halogen::detail {

/// The connected sets of cells from which nothing can drain: they touch no fixed face, and `a` is
/// zero in them. In each, the equation has a solution only if `f` sums to zero, and then any
/// constant may be added to it. They are numbered by their first cells, on all ranks alike. Calls
/// that take an array are collective, and it must be one of doubles.
class ClosedRegions {
public:
    struct Region {
        Coord first;
        Index cells;
        double volume = 0;  ///< In mean cells.
    };

    /// For a grid without walls, which is one closed region or has none.
    ClosedRegions(SolverGrid& grid, bool is_closed);
    /// Collective. Finds them from the CellKind that the grid's `right` holds for each cell. It
    /// overwrites `residual` and `solution`.
    explicit ClosedRegions(SolverGrid& grid);

    const std::vector<Region>& all() const { return regions_; }
    /// Each region's `sum` or `norm1`.
    std::vector<double> totals(SolverGrid::Array array, Reduction kind,
                               bool by_volume = false) const;
    /// Over the regions' volumes. The `residual` has been multiplied by those already.
    void remove_means(SolverGrid::Array array) const;

private:
    void measure();

    SolverGrid& grid_;
    std::vector<Region> regions_;
    /// Whether one region has all cells but the walls. Passes over the grid then serve, and are
    /// faster than those over segments.
    bool is_whole_ = false;
    Pool::Block segments_;  ///< This rank's RowSegments that lie in closed regions.
    Index segment_count_ = 0;
};

}  // namespace halogen::detail
