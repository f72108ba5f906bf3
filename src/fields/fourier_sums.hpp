#pragma once

#include <span>

#include <halogen/fields/field_set.hpp>

namespace halogen::detail {

class Partition;

/// Running sums of one field over a box, times a complex number for each frequency. While they
/// grow, each rank has those of its own cells, beside them. Calls are collective.
class FourierSums {
public:
    FourierSums(FieldSet& set, int field, const Box& box, int frequencies);

    /// `phases` has a real and an imaginary part for each frequency. It does not wait for a device.
    void add(std::span<const double> phases);
    /// All of them on every rank, as (frequency, real or imaginary, z, y, x, component). They may
    /// be changed. Unless `add` has been called since the last call, it needs no simulator.
    std::vector<double>& whole();

private:
    /// Between `whole_` and the rank's part of it.
    void move(bool to_whole);

    FieldSet& set_;
    int field_, components_;
    Box box_, own_;
    std::vector<double> whole_;
    bool is_shared_out_ = false;
    std::shared_ptr<Partition> partition_;  ///< By which they are.
    std::shared_ptr<Pool> pool_;
    Pool::Block sums_;
};

}  // namespace halogen::detail
