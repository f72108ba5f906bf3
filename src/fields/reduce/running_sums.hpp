#pragma once

#include <halogen/fields/field_set.hpp>
#include <halogen/fields/reduce/sum_ops.hpp>

namespace halogen::detail {

class Partition;

/// Arrays of doubles over a box of each member, at first zero. While they grow, each rank has the
/// part of its own cells, beside them. Calls are collective.
class RunningSums {
public:
    /// Each rank holds all of them for a checkpoint, so a recorder may have no more than this.
    static constexpr double most = 1 << 26;

    RunningSums(FieldSet& set, const Box& box, int arrays, int components);

    /// This rank's part, as (array, cell of `own()`, component), in the cells' space.
    double* beside_cells();
    const Box& own() const { return own_; }
    /// Calls `add` with that part, for each piece of a field that it covers.
    void sample(int field, const std::function<void(const Sampler&, double*)>& add);
    /// All of them on every rank, as (array, member, z, y, x, component). They may be changed.
    /// Unless they have been beside the cells since the last call, it needs no simulator.
    std::vector<double>& whole();

private:
    /// Between `whole_` and the rank's part of it.
    void move(bool to_whole);

    FieldSet& set_;
    int components_;
    Box cells_;  ///< In a member's own grid.
    /// The members' boxes lie one after another without gaps, and `box_` is all of that stack.
    Stack stack_;
    Box box_, own_;
    std::vector<double> whole_;
    bool is_shared_out_ = false;
    std::shared_ptr<Partition> partition_;  ///< By which they are.
    std::shared_ptr<Pool> pool_;
    Pool::Block sums_;
};

}  // namespace halogen::detail
