#include <cmath>
#include <filesystem>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/input/grid_input.hpp>
#include <halogen/io/input/nearest.hpp>

namespace halogen::detail {
namespace {

constexpr Index values_at_once = Index{1} << 20;

}  // namespace

GridInput::GridInput(const std::string& source, const FieldInfo& field, int dims,
                     const std::optional<Geometry>& grid, LoadOptions options, bool follows_time)
    : options_(std::move(options)), dims_(dims) {
    takes_nearest_ = boost::iequals(options_.missing, "nearest");
    if (!takes_nearest_ && !options_.missing.empty()) {
        const auto number = Scalar::parse(ScalarType::f64, options_.missing);
        if (!number)
            throw InputError(fmt::format("missing cells take a number or 'nearest', not '{:.80}'",
                                         options_.missing));
        filling_ = static_cast<double>(number->value());
    }
    if (options_.pad < 0 || options_.pad > max_axis / 32)
        throw InputError(fmt::format("the padding is {}, but must be from 0 to {}", options_.pad,
                                     max_axis / 32));

    InputRequest request = input_request(source);
    path_ = std::filesystem::absolute(request.path);
    request.field = field.name;
    request.dims = dims;
    request.grid = grid;
    request.components = std::max(field.axis_in_files(), 1);
    request.takes_complex = field.is_complex;
    const InputFormat& format = format_of(request);
    stored_ = format.open(request);
    if (stored_->takes_any_grid && !grid) return;
    array_.emplace(*stored_, field, dims, follows_time || options_.record);
    choose_record(follows_time);
    box_ = array_->box();
    if (stored_->takes_any_grid) return;

    margin_ = on_axes(dims, options_.pad);
    for (int axis = 0; axis < dims && options_.box; ++axis) {
        const int low = options_.box->low[axis], high = options_.box->high[axis];
        if (low < 0 || low >= high || high > box_.high[axis])
            stored_->refuse(fmt::format("has {} cells in {}, so the box cannot take {}:{}",
                                        box_.high[axis], "xyz"[axis], low, high));
        box_ = with_range(box_, axis, low, high);
    }
    if (grid) check_size(field, *grid);
    locate(field.stagger, &format != &segy_format);
}

void GridInput::check_size(const FieldInfo& field, const Geometry& grid) const {
    if (size() == grid.size) return;
    if (options_.box || options_.pad > 0)
        stored_->refuse(fmt::format("gives {} cells with its box and padding, but the grid has {}",
                                    size_text(grow(box_, margin_).size(), dims_),
                                    size_text(grid.size, dims_)));
    const Lengths needed = field_shape(field, grid.size, dims_);
    stored_->refuse(fmt::format("has shape {}, but {} on a {} grid needs {}; it has {} cells",
                                shape_text(array_->shape()), field.name,
                                size_text(grid.size, dims_), shape_text(needed),
                                size_text(box_.size(), dims_)));
}

void GridInput::choose_record(bool follows_time) {
    const InputAxis* axis = time();
    if (axis == nullptr || follows_time) return;
    if (!options_.record && axis->length > 1)
        stored_->refuse(fmt::format("has {} records along '{}': choose one with --init-record",
                                    axis->length, axis->name));
    record_ = options_.record.value_or(0);
    if (record_ < -axis->length || record_ >= axis->length)
        stored_->refuse(
            fmt::format("has no record {}: they go from 0 to {}", record_, axis->length - 1));
    if (record_ < 0) record_ += axis->length;
}

std::optional<Coord> GridInput::size() const {
    if (stored_->takes_any_grid) return std::nullopt;
    return grow(box_, margin_).size();
}

// SEG-Y has only the distances between traces, and its samples may be times. So it gives no origin,
// and a spacing only if it has one along every axis.
void GridInput::locate(Point stagger, bool has_origin) {
    placement_ = {label(), grow(box_, margin_).size()};
    if (options_.ignore_coordinates) return;
    for (int i = 0; i < dims_; ++i) {
        auto& axis = placement_.axes[i];
        const double offset = stored_->has_centres ? 0 : stagger[i];
        axis = placement_along(*stored_, array_->axis(i), box_.low[i], box_.high[i], options_.pad,
                               offset);
        // A projected file has even coordinates along its axes, beside its longitudes and
        // latitudes.
        if (stored_->is_curvilinear && i < 2 && array_->axis(i).length > 1 &&
            (array_->axis(i).coordinates.empty() || (axis && axis->counts_cells)))
            stored_->refuse(fmt::format(
                "lies on a rotated or curvilinear grid: resample it to an even one; or else {}",
                way_to_ignore_coordinates));
        if (!axis && !has_origin) {
            placement_.axes = {};
            return;
        }
        if (!axis) continue;
        if (!has_origin) axis->origin.reset();
        axis->is_staggered = offset != 0;
    }
}

void GridInput::read(const Box& cells, std::optional<Index> record, const Taker& take) const {
    if (cells.empty() || !array_) return;
    Box needed = shift(cells, box_.low - margin_);
    for (int axis = 0; axis < 3; ++axis)
        needed = with_range(needed, axis,
                            std::clamp(needed.low[axis], box_.low[axis], box_.high[axis] - 1),
                            std::clamp(needed.high[axis], box_.low[axis] + 1, box_.high[axis]));
    if (!takes_nearest_) {
        for (const Box& part : array_->parts(needed, values_at_once))
            pad(part, without_gaps(part, record.value_or(record_)), cells, take);
        return;
    }
    NearestFiller filler(*array_, box_, record.value_or(record_));
    for (const Box& block : filler.blocks())
        if (const Box part = intersect(block, needed); !part.empty())
            pad(part, filler.read(part), cells, take);
}

InputValues GridInput::without_gaps(const Box& part, Index record) const {
    InputCells cells = array_->read(part, record, filling_.has_value());
    if (!filling_) {
        if (cells.is_missing.empty()) return std::move(cells.values);
        const Index first = std::ranges::find(cells.is_missing, 1) - cells.is_missing.begin();
        stored_->refuse(fmt::format(
            "has no value at cell {}: {}; fill such cells with --init-missing VALUE or nearest",
            position_text(position_in(part, first / array_->components()), dims_), cells.why));
    }
    const auto fill = [&]<class T>(std::vector<T>& values) -> InputValues {
        const auto filled = [&](auto all) {
            for (std::size_t i = 0; i < cells.is_missing.size(); ++i)
                if (cells.is_missing[i] != 0)
                    all[i] = static_cast<decltype(all)::value_type>(*filling_);
            return InputValues(std::move(all));
        };
        if (Scalar::convert(scalar_type_of<T>(), *filling_)) return filled(std::move(values));
        return filled(std::vector<double>(values.begin(), values.end()));
    };
    return std::visit(fill, cells.values);
}

void GridInput::pad(const Box& part, const InputValues& values, const Box& cells,
                    const Taker& take) const {
    const Box moved = shift(part, margin_ - box_.low);
    Box reached = moved;
    for (int axis = 0; axis < 3; ++axis) {
        if (part.low[axis] == box_.low[axis]) reached.low[axis] -= margin_[axis];
        if (part.high[axis] == box_.high[axis]) reached.high[axis] += margin_[axis];
    }
    reached = intersect(reached, cells);
    if (reached == moved) return take(moved, values);
    const int components = array_->components();
    for_each_slab(reached, values_at_once / components + 1, [&](const Box& slab) {
        const auto repeat = [&]<class T>(const std::vector<T>& inner) {
            std::vector<T> outer;
            outer.reserve(slab.count() * components);
            for_each_cell(slab, [&](Coord p) {
                for (int axis = 0; axis < 3; ++axis)
                    p[axis] = std::clamp(p[axis], moved.low[axis], moved.high[axis] - 1);
                for (int k = 0; k < components; ++k)
                    outer.push_back(inner[index_in(moved, p) * components + k]);
            });
            return InputValues(std::move(outer));
        };
        take(slab, std::visit(repeat, values));
    });
}

}  // namespace halogen::detail
