#pragma once

// The cells around points, and each one's share.

#include <span>
#include <string_view>
#include <vector>

#include <halogen/core/model/run_record.hpp>
#include <halogen/fields/points/point_options.hpp>

namespace halogen::detail {

/// The weights of points, wherever they are held. A point's cells are its *terms*, x fastest. A
/// term whose weight is zero does not count.
struct WeightTable {
    int dims, width;        ///< There are `width` cells along each axis: 1, 2 or 8.
    const double* factors;  ///< As (point, axis, cell).

    HALOGEN_FN int bits() const { return width == 8 ? 3 : width - 1; }
    HALOGEN_FN int terms() const { return 1 << dims * bits(); }
    /// Where a term has its factor for an axis.
    HALOGEN_FN Index place(Index point, int term, int axis) const {
        return (point * dims + axis) * width + (term >> axis * bits() & (width - 1));
    }
    HALOGEN_FN double weight(Index point, int term) const {
        double product = factors[place(point, term, 0)];
        for (int axis = 1; axis < dims; ++axis) product *= factors[place(point, term, axis)];
        return product;
    }

    /// The interpolated value, from `value(term)`: the sums along x, summed along y and then z.
    template <class Value>
    HALOGEN_FN double sum(Index point, Value value) const {
        const auto along = [&](int axis, int first, auto inner) {
            if (axis >= dims) return inner(first);
            const double* shares = factors + (point * dims + axis) * width;
            double total = 0;
            for (int i = 0; i < width; ++i)
                if (shares[i] != 0) total += shares[i] * inner(first + (i << axis * bits()));
            return total;
        };
        return along(2, 0, [&](int slice) {
            return along(1, slice, [&](int row) { return along(0, row, value); });
        });
    }
};

/// Throws InputError for too many points, one outside the grid, and as check_interpolation. `noun`
/// is what messages call a point.
void check_points(const Geometry& grid, const FieldInfo& field, std::span<const Point> points,
                  Interpolation interpolation, std::string_view noun);
void check_inside(const Geometry& grid, std::span<const Point> points, std::string_view noun);
/// Throws InputError for whole numbers that would be interpolated.
void check_interpolation(const FieldInfo& field, Interpolation interpolation);

/// What stands for the first ghost beyond a face that is not periodic, when one number is
/// interpolated: these shares of the outermost cell and of the next, and a constant.
std::array<double, 3> ghost_shares(const RunRecord& run, const FieldInfo& field, int component,
                                   int face);

class PointWeights {
public:
    /// Throws as check_points. In a run that has `members`, those say which each point is in.
    PointWeights(const RunRecord& run, const FieldInfo& field, std::span<const Point> points,
                 Interpolation interpolation, std::string_view noun,
                 std::span<const int> members = {});

    Index points() const { return std::ssize(cells_) / dims_ / width_; }
    WeightTable table() const { return {dims_, width_, factors_.data()}; }
    const std::vector<double>& factors() const { return factors_; }

    /// Calls `visit(term, cell)` for each term that counts. Its cell is in the stack.
    template <class Visit>
    void for_each_term(Index point, Visit visit) const {
        const WeightTable weights = table();
        for (int term = 0; term < weights.terms(); ++term) {
            if (weights.weight(point, term) == 0) continue;
            Coord cell;
            for (int axis = 0; axis < dims_; ++axis)
                cell[axis] = cells_[weights.place(point, term, axis)];
            visit(term, stack_.place(cell, member_of(point)));
        }
    }
    /// The least box that holds those cells.
    Box bounds(Index point) const;
    /// To the field's values at all points, as the weights give them, adds what faces of the kinds
    /// `value` and `gradient` bring in.
    void add_constants(const FieldInfo& field, std::byte* values) const;

private:
    int member_of(Index point) const { return members_.empty() ? 0 : members_[point]; }

    int dims_, width_;
    Stack stack_;
    std::vector<int> members_;
    std::vector<int> cells_;
    std::vector<double> factors_;
    std::vector<std::pair<Index, double>> constants_;  ///< For the points that have one.
};

}  // namespace halogen::detail
