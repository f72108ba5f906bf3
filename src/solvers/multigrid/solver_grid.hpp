#pragma once

#include <halogen/fields/distributed_fields.hpp>
#include <halogen/solvers/multigrid/grid_shapes.hpp>
#include <halogen/solvers/ops/cell_loop.hpp>

namespace halogen::detail {

/// One grid of the hierarchy, with its arrays. Each has a halo of one cell, and ghosts of zero.
/// Unless noted, calls are collective.
class SolverGrid {
public:
    /// One that ends in _x is followed by those for y and z.
    enum Array {
        // Floats.
        right,
        value,
        diagonal,
        face_x,
        absorption = face_x + 3,
        edge_x,
        direction = edge_x + 3,
        // Doubles.
        solution,
        residual,
        a,
        b_x,
        volume = b_x + 3,
        sink,
        long_face_x,
        array_count = long_face_x + 3,
    };
    /// What the coefficients are: numbers, on a `uniform` grid or on a stretched one, whose matrix
    /// is `separable`; fields, with one `b`; or fields, with a `b` for each axis.
    enum class Kind { uniform, separable, varying, directed };

    /// Throws InputError if it does not fit.
    SolverGrid(GridPlan plan, Kind kind, bool is_finest, const Domain& domain, const Links& links);

    // Not collective.
    const GridPlan& plan() const { return plan_; }
    /// With its tables beside the cells.
    const GridShape& shape() const { return shape_; }
    const Domain& domain() const { return fields_.domain(); }
    const Box& owned() const { return fields_.halo().owned(); }
    const Strides& layout() const { return layout_; }
    bool has(int array) const { return fields_.storage(array).buffers > 0; }
    /// Null for one that it lacks. `value` and `direction` have a spare buffer, which is 1.
    template <class T = float>
    T* data(int array, int buffer = 0) const {
        return static_cast<T*>(fields_.view(array, buffer).data);
    }
    /// These two move cells that this rank owns, x fastest, to and from the host.
    template <class T>
    std::vector<T> read(Array array, const Box& cells) {
        std::vector<T> values(cells.count());
        domain().workspace.stream().wait();  // See Workspace::results.
        fields_.read(array, cells, every_cell, values.data()).wait();
        return values;
    }
    void write(Array array, const Box& cells, const void* values) {
        fields_.write(array, cells, values);
    }
    void take_spare(Array array) { fields_.swap_buffers(array, 0, 1); }
    template <class Op>
    void run(const Op& op) const {
        run_cells(op, owned(), layout_, domain().workspace);
    }

    template <class Op>
    double sum(const Op& op) const {
        return sum_cells(op, owned(), layout_, domain().workspace, domain().ranks.all);
    }
    /// The `sum`, `norm1` or squared `norm2` of an array of doubles, without the walls. Each
    /// value may be weighed by its cell's volume first.
    double total(Array array, Reduction kind, bool by_volume = false) const;
    /// Of an array's values, with the walls.
    double least(Array array) { return fields_.reduce(Reduction::min, array); }
    /// Fills the halos of `count` arrays, from that one on.
    void exchange(int array, const Reach& reach, int count = 1, int buffer = 0);
    /// For a grid that every rank has whole, and of which each has computed a part.
    void merge(int array, const Box& part, const Communicator& ranks, int count = 1);

    /// As halos: the neighbours across faces, and all neighbours.
    Reach star() const { return Reach::all_round(domain().partition.dims(), 1, false); }
    Reach box() const { return Reach::all_round(domain().partition.dims(), 1); }

private:
    GridPlan plan_;
    GridShape shape_;
    std::vector<Pool::Block> tables_;
    DistributedFields fields_;
    Strides layout_;
};

}  // namespace halogen::detail
