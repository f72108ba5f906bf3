#pragma once

#include <halogen/fields/domain.hpp>
#include <halogen/fields/field_set.hpp>
#include <halogen/fields/reduce/partial.hpp>

namespace halogen::detail {

/// Values to reduce, stored or computed, which are ready to be visited.
struct Values {
    /// As FieldSet::visit.
    std::function<void(const Box&, const FieldSet::Visitor&)> visit;
    /// Whether there is one for each cell of a box. Any other counts as zero.
    std::function<bool(const Box&)> covers;
    bool are_computed = false;
};

/// Collective. A field's.
Values values_of_field(FieldSet& set, int field);

/// Some reductions of the same values, over all their components.
struct Reductions {
    Values values;
    Box box;
    std::vector<Reduction> kinds;
};

/// Collective. The totals of each kind of each, from one pass through memory and one message.
std::vector<Totals> reduce_together(const Domain& domain, std::span<const Reductions> all);

/// Collective. A value for each place of `box` on the axes that are not reduced, x fastest.
std::vector<double> reduce_along(const Domain& domain, const Values& values, Reduction kind,
                                 const Box& box, const Along& axes);

double value_of(Reduction kind, const Totals& totals);
/// For first_non_finite.
std::optional<Coord> cell_of(const Totals& totals, const Box& whole_grid);

/// As many as a device's kernel takes at once, of one view.
struct KindsAtOnce {
    static constexpr int most = 4;
    Reduction kinds[most];
    int count;
};

/// Adds to as many `totals`, in device memory, without normalising.
void reduce_on_device(const KindsAtOnce& kinds, const FieldView& view, const Box& box,
                      const Box& whole_grid, Totals* totals, const Stream& stream);

}  // namespace halogen::detail
