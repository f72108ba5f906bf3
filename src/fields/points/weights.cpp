#include <cmath>
#include <numeric>
#include <optional>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/numerics/math.hpp>
#include <halogen/core/text.hpp>
#include <halogen/fields/points/weights.hpp>

namespace halogen::detail {
namespace {

/// In cells. A point so near a face or a centre is taken to be on it, whatever rounding has done.
constexpr double tolerance = 1e-6;

/// Bessel's I0(2 sqrt(x)), for x up to 10.
double bessel(double x) {
    double sum = 1, term = 1;
    for (int k = 1; k < 20; ++k) sum += term *= x / (k * k);
    return sum;
}

/// A Kaiser-windowed sinc of half-width 4, with the b that is best up to half of Nyquist's
/// wavenumber: G. J. Hicks, Geophysics 67 (2002).
double windowed_sinc(double distance) {
    constexpr double b = 6.31, peak = b * b / 4;
    static const double middle = bessel(peak);
    const double angle = math::pi * distance;
    return math::sin(angle) / angle * bessel(peak * (1 - distance * distance / 16)) / middle;
}

/// The sums of an axis's weights before and after the ghosts are replaced, and what their constants
/// add.
struct Folded {
    double before, after, constant;
};

/// One axis of a field, or of some of its components.
class Axis {
public:
    Axis(const RunRecord& run, const FieldInfo& field, int axis, int first, int end)
        : grid_(run.geometry),
          axis_(axis),
          size_(grid_.size[axis]),
          stagger_(field.stagger[axis]),
          is_periodic_(periodic_axes(run.boundaries)[axis]) {
        for (const int side : {0, 1}) {
            const auto rule_of = [&](int i) {
                return run.boundaries.of(field.name, i, 2 * axis + side);
            };
            const Boundary rule = rule_of(first);
            // The faces' rules do not hold for a medium or an output.
            if (field.role != FieldRole::cell) continue;
            for (int i = first + 1; i < end; ++i)
                extrapolates_[side] = extrapolates_[side] || rule_of(i) != rule;
            if (rule.is_on_face() || rule.reflects() || rule == Boundary{}) known_[side] = rule;
        }
    }

    double stagger() const { return stagger_; }

    /// `place` counts cells from the low face.
    Folded weigh(double place, int width, int* cells, double* weights) const {
        if (width == 1) {
            const auto cell = static_cast<int>(std::floor(place - stagger_ + tolerance));
            *cells = is_periodic_ ? wrap(cell, size_) : std::clamp(cell, 0, size_ - 1);
            *weights = 1;
            return {1, 1, 0};
        }
        const double at = place - stagger_ - 0.5, below = std::floor(at + tolerance);
        const bool on_a_value = at - below < tolerance;
        const int first = std::min(static_cast<int>(below) + 1 - width / 2, size_ - 1);
        for (int i = 0; i < width; ++i) {
            cells[i] = first + i;
            const double distance = std::abs(cells[i] - at);
            weights[i] = on_a_value   ? (cells[i] == below ? 1 : 0)
                         : width == 2 ? 1 - distance
                                      : windowed_sinc(distance);
        }
        return fold(width, cells, weights);
    }

    /// Moves the cells beyond the faces to those that stand for them, and changes the weights to
    /// suit. The cells follow each other, and one of them is inside.
    Folded fold(int width, int* cells, double* weights) const {
        Folded sums{std::accumulate(weights, weights + width, 0.0), 0, 0};
        const int first = cells[0];
        for (int i = 0; i < width; ++i) {
            int& cell = cells[i];
            if (is_periodic_) cell = wrap(cell, size_);
            if ((cell < 0 || cell >= size_) && extrapolates_[cell < 0 ? 0 : 1]) {
                const int outermost = std::clamp(cell, 0, size_ - 1);
                const int image = std::clamp(2 * outermost - cell, 0, size_ - 1);
                const double ratio =
                    image == outermost ? 0 : apart(cell, outermost) / apart(outermost, image);
                weights[outermost - first] += (1 + ratio) * weights[i];
                weights[i] *= -ratio;
                cell = image;
            }
            while (cell < 0 || cell >= size_) sums.constant += reflect(cell, weights[i]);
        }
        sums.after = std::accumulate(weights, weights + width, 0.0);
        return sums;
    }

private:
    double apart(int a, int b) const {
        return distance_of_values(grid_, axis_, std::min(a, b), std::max(a, b), stagger_);
    }

    /// Returns what the ghost's constant adds.
    double reflect(int& cell, double& weight) const {
        const int side = cell < 0 ? 0 : 1, depth = side == 0 ? -1 - cell : cell - size_;
        const auto from_face = [&](int inward) { return side == 0 ? inward : size_ - 1 - inward; };
        const std::optional<Boundary>& rule = known_[side];
        const GhostRule ghost =
            rule ? ghost_rule(*rule, grid_, 2 * axis_ + side, stagger_, depth) : GhostRule{};
        const double constant = weight * ghost.constant;
        if (rule) weight *= ghost.sign;
        // Where a ghost is not known, the field is taken to be even in the face.
        cell = ghost.sign != 0
                   ? from_face(ghost.inward)
                   : std::clamp(from_face(depth) - static_cast<int>(2 * stagger_), 0, size_ - 1);
        return constant;
    }

    const Geometry& grid_;
    int axis_, size_;
    double stagger_;
    bool is_periodic_;
    std::array<std::optional<Boundary>, 2> known_;  ///< For each side, if points follow its rule.
    std::array<bool, 2> extrapolates_{};
};

double cells_from_face(const Geometry& grid, const Point& point, int axis) {
    if (!grid.is_stretched(axis)) return (point[axis] - grid.origin[axis]) / grid.spacing[axis];
    const int cell = cell_at(grid, axis, point[axis]);
    return cell + (point[axis] - grid.edge(axis, cell)) / grid.width(axis, cell);
}

/// The same as a field with that offset has it: between two of its values, it is linear.
double place_among_values(const Geometry& grid, const Point& point, int axis, double stagger) {
    if (!grid.is_stretched(axis)) return cells_from_face(grid, point, axis);
    const auto at = [&](int i) { return place_of_value(grid, axis, i, stagger); };
    int below = cell_at(grid, axis, point[axis]);
    if (point[axis] < at(below)) --below;
    return below + 0.5 + stagger + (point[axis] - at(below)) / (at(below + 1) - at(below));
}

}  // namespace

void check_points(const Geometry& grid, const FieldInfo& field, std::span<const Point> points,
                  Interpolation interpolation, std::string_view noun) {
    if (std::ssize(points) > max_points)
        throw InputError(
            fmt::format("there are {} {}s, and the limit is {}", points.size(), noun, max_points));
    check_interpolation(field, interpolation);
    check_inside(grid, points, noun);
}

void check_inside(const Geometry& grid, std::span<const Point> points, std::string_view noun) {
    for (std::size_t i = 0; i < points.size(); ++i) {
        for (int axis = 0; axis < grid.dims; ++axis) {
            const double place = cells_from_face(grid, points[i], axis);
            if (!(place >= -tolerance && place <= grid.size[axis] + tolerance))
                throw InputError(fmt::format(
                    "the {} at {} is outside the grid, whose {} is from {} to {}; it is number {}, "
                    "counted from 0",
                    noun, position_text(points[i], grid.dims), "xyz"[axis], grid.origin[axis],
                    grid.edge(axis, grid.size[axis]), i));
        }
    }
}

std::array<double, 3> ghost_shares(const RunRecord& run, const FieldInfo& field, int component,
                                   int face) {
    const int axis = face / 2, side = face % 2, last = run.geometry.size[axis] - 1;
    std::array cells = side == 0 ? std::array{-1, 0} : std::array{last, last + 1};
    std::array weights{1.0 - side, 1.0 * side};
    const Axis along(run, field, axis, component, component + 1);
    std::array shares{0.0, 0.0, along.fold(2, cells.data(), weights.data()).constant};
    for (const int i : {0, 1}) shares[cells[i] == side * last ? 0 : 1] += weights[i];
    return shares;
}

void check_interpolation(const FieldInfo& field, Interpolation interpolation) {
    if (interpolation != Interpolation::nearest && !is_floating(field.type))
        throw InputError(fmt::format(
            "the field {} holds whole numbers, so its interpolation must be nearest", field.name));
}

PointWeights::PointWeights(const RunRecord& run, const FieldInfo& field,
                           std::span<const Point> points, Interpolation interpolation,
                           std::string_view noun, std::span<const int> members)
    : dims_(run.geometry.dims),
      width_(interpolation == Interpolation::nearest  ? 1
             : interpolation == Interpolation::linear ? 2
                                                      : 8),
      stack_(run.stack()),
      members_(members.begin(), members.end()) {
    const Geometry& grid = run.geometry;
    check_points(grid, field, points, interpolation, noun);
    cells_.resize(points.size() * dims_ * width_);
    factors_.resize(cells_.size());
    std::vector<Axis> axes;
    axes.reserve(dims_);
    for (int axis = 0; axis < dims_; ++axis)
        axes.emplace_back(run, field, axis, 0, field.components);
    for (std::size_t i = 0; i < points.size(); ++i) {
        // Each axis's rule applies to the ghosts of those before it.
        double constant = 0, across = 1;
        for (int axis = 0; axis < dims_; ++axis) {
            const std::size_t first = (i * dims_ + axis) * width_;
            const double place =
                width_ == 1 ? cells_from_face(grid, points[i], axis)
                            : place_among_values(grid, points[i], axis, axes[axis].stagger());
            const Folded sums = axes[axis].weigh(place, width_, &cells_[first], &factors_[first]);
            constant = constant * sums.after + sums.constant * across;
            across *= sums.before;
        }
        if (constant != 0) constants_.emplace_back(i, constant);
    }
}

void PointWeights::add_constants(const FieldInfo& field, std::byte* values) const {
    for (const auto& [point, constant] : constants_) {
        for (Index i = point * field.components; i < (point + 1) * field.components; ++i) {
            if (field.type == ScalarType::f64)
                reinterpret_cast<double*>(values)[i] += constant;
            else
                reinterpret_cast<float*>(values)[i] += static_cast<float>(constant);
        }
    }
}

Box PointWeights::bounds(Index point) const {
    Box box = cell_box({});
    for (int axis = 0; axis < dims_; ++axis) {
        int low = endless, high = 0;
        for (Index at = (point * dims_ + axis) * width_, end = at + width_; at < end; ++at) {
            if (factors_[at] == 0) continue;
            low = std::min(low, cells_[at]);
            high = std::max(high, cells_[at] + 1);
        }
        box = with_range(box, axis, std::min(low, high), high);
    }
    return stack_.place(box, member_of(point));
}

}  // namespace halogen::detail
