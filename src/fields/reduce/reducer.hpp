#pragma once

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/fields/memory/workspace.hpp>
#include <halogen/fields/reduce/partial.hpp>

namespace halogen::detail {

/// Reduces every component of some cells, where they are, and then across ranks.
class Reducer {
public:
    Reducer(Reduction kind, const Box& whole_grid, Workspace& workspace)
        : kind_(kind), whole_grid_(whole_grid), workspace_(workspace) {}

    /// Waits for the device.
    void add(const FieldView& view, const Box& box);
    /// For cells that a field lacks.
    void add_zero();

    /// Collective.
    void combine(const Communicator& communicator);

    double value() const;
    /// For first_non_finite.
    std::optional<Coord> cell() const;

private:
    void merge(const Totals& part);

    Reduction kind_;
    Box whole_grid_;
    Workspace& workspace_;
    Totals totals_;
};

/// Adds to `totals`, in device memory, without normalising.
void reduce_on_device(Reduction kind, const FieldView& view, const Box& box, const Box& whole_grid,
                      Totals* totals, const Stream& stream);

}  // namespace halogen::detail
