#pragma once

#include <span>
#include <vector>

#include <halogen/fields/field_set.hpp>

namespace halogen::detail {

class Workspace;

/// Collects the values of some cells, step after step, in the memory where the fields are.
class Sampler {
public:
    /// It must not outlive `set`. At most `capacity` samples may be taken between drains.
    Sampler(FieldSet& set, std::span<const Coord> points, std::span<const int> fields,
            int capacity);
    Sampler(const Sampler&) = delete;
    Sampler& operator=(const Sampler&) = delete;
    ~Sampler();

    /// Collective, but does not wait for the device.
    void sample();
    /// Collective. For each field, its samples since the last drain as (sample, point, component),
    /// complete on every rank.
    std::vector<std::vector<std::byte>> drain();

private:
    Index sample_bytes(int field) const;
    void clear(int samples);
    void sample_field(int field, const Pool::Block& ring);

    FieldSet& set_;
    Workspace& workspace_;
    std::vector<Coord> points_;
    std::vector<int> fields_;
    int capacity_;
    /// Each rank fills in the points that it owns at the time, and leaves zeros for the others.
    std::vector<Pool::Block> rings_;
    std::vector<StridedCopy> copies_;
    int count_ = 0;
};

}  // namespace halogen::detail
