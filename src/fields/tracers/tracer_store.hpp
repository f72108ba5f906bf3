#pragma once

#include <halogen/fields/domain.hpp>
#include <halogen/fields/tracers/tracer_ops.hpp>

namespace halogen::detail {

/// This rank's tracers, beside its cells. No result depends on their order.
class TracerStore {
public:
    /// It must outlive this.
    explicit TracerStore(Workspace& workspace) : workspace_(workspace) {}

    Tracer* data() const { return data_of<Tracer>(tracers_); }
    Index count() const { return count_; }
    std::vector<Tracer> download(Index first = 0) const;
    void append(const std::vector<Tracer>& more);

    /// Collective. Gives each tracer to the rank that has its cell, and puts near ones side by
    /// side, so that they share cache lines of the fields. `geometry` is the grid's, on the host.
    void sort(const Domain& domain, const TracerGrid& grid, const Geometry& geometry);

private:
    /// Returns how many stay on this rank. They come first.
    Index sort_by_bins(const Box& owned, const TracerGrid& grid);

    Workspace& workspace_;
    Pool::Block tracers_, spare_;
    Index count_ = 0;
};

/// Where the cell that holds a tracer lies in the stack.
Coord stacked_cell_of(const Tracer& tracer, const Geometry& geometry);

}  // namespace halogen::detail
