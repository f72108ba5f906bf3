#pragma once

#include <halogen/comm/mpi/communicator.hpp>

namespace halogen::detail {

/// Gives ranks that lie side by side in x whole rows of cells in place of their parts of rows,
/// which MPI-IO writes several times slower.
class RowExchange {
public:
    /// Cuts `own` into slabs of at most `cells`, which is two rows or more, at the same y and z on
    /// all the ranks beside this one. `widest` is the most that any rank has of a `row`.
    static std::vector<Box> slabs(const Box& own, int widest, int row, Index cells);

    /// Collective. `own` is this rank's part of a grid of that `size`, and may be empty.
    RowExchange(const Communicator& ranks, const Box& own, Coord size);

    /// The whole rows that this rank gets for one of its slabs: under two slabs' worth.
    Box rows_for(const Box& slab) const { return share(slab, beside_.rank()); }
    /// Collective among the ranks beside this one. Fills `rows` with the cells of rows_for(slab).
    void exchange(const Box& slab, Index cell_bytes, const void* cells, void* rows) const;

private:
    Box share(const Box& slab, int rank) const;

    Communicator beside_;    ///< In the order of x.
    std::vector<int> cuts_;  ///< Where each of them starts, and the row ends.
};

}  // namespace halogen::detail
