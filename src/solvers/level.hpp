#pragma once

#include <halogen/fields/distributed_fields.hpp>
#include <halogen/solvers/cell_loop.hpp>
#include <halogen/solvers/level_shapes.hpp>

namespace halogen::detail {

/// One grid of the hierarchy, with its arrays. Each has a halo of one cell, and ghosts of zero.
/// Unless noted, calls are collective.
class Level {
public:
    /// Those that end in _x have two more after them.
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
        b,
        sink,
        long_face_x,
        array_count = long_face_x + 3,
    };
    /// The finest has no matrix if it is `uniform`.
    enum class Kind { uniform, varying, coarse };

    /// Throws InputError if it does not fit.
    Level(const LevelShape& shape, Kind kind, const Domain& domain, const Links& links);

    // Not collective.
    const LevelShape& shape() const { return shape_; }
    const Domain& domain() const { return fields_.domain(); }
    const Box& owned() const { return fields_.halo().owned(); }
    const Strides& layout() const { return layout_; }
    /// Null for one that it lacks. `value` and `direction` have a spare buffer, which is 1.
    template <class T = float>
    T* data(int array, int buffer = 0) const {
        return static_cast<T*>(fields_.view(array, buffer).data);
    }
    void take_spare(Array array) { fields_.swap_buffers(array, 0, 1); }
    template <class Job>
    void run(const Job& job) const {
        run_cells(job, owned(), layout_, domain().workspace);
    }

    template <class Job>
    double sum(const Job& job) const {
        return sum_cells(job, owned(), layout_, domain().workspace, domain().ranks.all);
    }
    /// Fills the halos of `count` arrays, from that one on.
    void exchange(int array, const Reach& reach, int count = 1, int buffer = 0);
    /// For a level that every rank has whole, and of which each has computed a part.
    void merge(int array, const Box& part, const Communicator& ranks, int count = 1);

    /// As halos: the neighbours across faces, and all neighbours.
    Reach star() const { return Reach::all_round(domain().partition.dims(), 1, false); }
    Reach box() const { return Reach::all_round(domain().partition.dims(), 1); }

private:
    LevelShape shape_;
    DistributedFields fields_;
    Strides layout_;
};

}  // namespace halogen::detail
