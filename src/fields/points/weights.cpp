#include <cmath>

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

/// One axis of one field.
struct Axis {
    int size;
    double stagger;
    std::array<Boundary, 2> faces;
    bool has_ghosts;  ///< Whether the faces' rules hold for the field, as they do not for a medium.

    /// Moves a cell beyond a face to the one that stands for it, and changes its weight to suit.
    void fold(int& cell, double& weight) const {
        if (faces[0].kind == BoundaryKind::periodic) cell = wrap(cell, size);
        while (cell < 0 || cell >= size) {
            const Boundary& rule = faces[cell < 0 ? 0 : 1];
            const int image = cell < 0 ? -1 - cell : 2 * size - 1 - cell;
            if (has_ghosts && rule.reflects()) {
                if (rule.kind == BoundaryKind::antimirror) weight = -weight;
                cell = image;
            } else {
                // Other ghosts are no multiple of a cell, so the field is taken to be even in the
                // face.
                if (has_ghosts && rule == Boundary{}) weight = 0;
                cell = std::clamp(image - static_cast<int>(2 * stagger), 0, size - 1);
            }
        }
    }

    /// `place` counts cells from the low face.
    void weigh(double place, int width, int* cells, double* weights) const {
        if (width == 1) {
            const auto cell = static_cast<int>(std::floor(place - stagger + tolerance));
            *cells = faces[0].kind == BoundaryKind::periodic ? wrap(cell, size)
                                                             : std::clamp(cell, 0, size - 1);
            *weights = 1;
            return;
        }
        const double at = place - stagger - 0.5, below = std::floor(at + tolerance);
        const bool on_a_value = at - below < tolerance;
        for (int i = 0; i < width; ++i) {
            const int step = i + 1 - width / 2;
            const double distance = std::abs(below + step - at);
            cells[i] = static_cast<int>(below) + step;
            weights[i] = on_a_value   ? (step == 0 ? 1 : 0)
                         : width == 2 ? 1 - distance
                                      : windowed_sinc(distance);
            fold(cells[i], weights[i]);
        }
    }
};

double cells_from_face(const Geometry& grid, const Point& point, int axis) {
    return (point[axis] - grid.origin[axis]) / grid.spacing[axis];
}

}  // namespace

void check_points(const Geometry& grid, const FieldInfo& field, std::span<const Point> points,
                  Interpolation interpolation, std::string_view noun) {
    if (std::ssize(points) > max_points)
        throw InputError(
            fmt::format("there are {} {}s, and the limit is {}", points.size(), noun, max_points));
    check_interpolation(field, interpolation);
    for (std::size_t i = 0; i < points.size(); ++i) {
        for (int axis = 0; axis < grid.dims; ++axis) {
            const double place = cells_from_face(grid, points[i], axis);
            if (!(place >= -tolerance && place <= grid.size[axis] + tolerance))
                throw InputError(fmt::format(
                    "the {} at {} is outside the grid, whose {} is from {} to {}; it is number {}, "
                    "counted from 0",
                    noun, position_text(points[i], grid.dims), "xyz"[axis], grid.origin[axis],
                    grid.origin[axis] + grid.size[axis] * grid.spacing[axis], i));
        }
    }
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
    for (std::size_t i = 0; i < points.size(); ++i) {
        for (int axis = 0; axis < dims_; ++axis) {
            const Axis along{grid.size[axis], field.stagger[axis], run.boundaries[axis],
                             field.role == FieldRole::cell};
            const std::size_t first = (i * dims_ + axis) * width_;
            along.weigh(cells_from_face(grid, points[i], axis), width_, &cells_[first],
                        &factors_[first]);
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
