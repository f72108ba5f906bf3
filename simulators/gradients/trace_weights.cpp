#include <cstring>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/fields/points/point_ops.hpp>
#include <halogen/fields/points/points.hpp>
#include <halogen/simulators/gradients/trace_weights.hpp>

namespace halogen::detail {
namespace {

int cotangent_of(const Taping& tape, Simulation& adjoint, const TraceWeights& weights) {
    if (!weights.recording || !weights.recording->is_of(tape.simulation().points()))
        throw InputError("these traces were not recorded by the tape's simulator");
    FieldSet& fields = tape.simulation().fields();
    const int recorded = weights.recording->request().fields[0];
    const FieldInfo& info = fields.schema().fields[recorded];
    if (!is_floating(info.type) || fields.marked_stage(recorded) < 0)
        throw InputError(fmt::format(
            "a gradient cannot go through traces of {}: it needs a Half, float or double field of "
            "the cell that a stage writes, and that is not in a layer",
            info.name));
    const Schema& schema = adjoint.fields().schema();
    const int field = schema.find("bar_" + info.name);
    const FieldInfo& bar = schema.fields[field];
    if (bar.type != info.type || bar.is_half || bar.components != info.components ||
        bar.stagger != info.stagger)
        throw InputError(
            fmt::format("the adjoint's {} needs the type and offsets of {}", bar.name, info.name));
    return field;
}

}  // namespace

TraceSource::TraceSource(const Taping& tape, Simulation& adjoint, const TraceWeights& weights,
                         int number)
    : tape_(tape),
      adjoint_(adjoint),
      weights_(weights),
      field_(cotangent_of(tape, adjoint, weights)) {
    const Gauge::Request& request = weights.recording->request();
    const FieldInfo& info = adjoint.fields().schema().fields[field_];
    row_bytes_ = std::ssize(request.points) * info.cell_bytes();
    const Index first = tape.start().step, last = tape.last_step(), size = size_of(info.type);
    if (std::ssize(weights.rows) % row_bytes_ != 0)
        throw InputError("the weights of traces are no whole number of rows");
    if (has_non_finite(info, weights.rows))
        throw InputError("a weight of the traces is NaN or infinite");
    for (Index step = weights.first_step + 1; !row_at(step).empty(); ++step)
        for (Index i = 0; (step <= first || step > last) && i < row_bytes_ / size; ++i)
            if (number_at(row_at(step).data(), info.type, i) != 0)
                throw InputError(
                    fmt::format("the traces have a weight at step {}, but the tape goes from step "
                                "{} to step {}",
                                step, first, last));

    // A row is of the cells before the changes at its step, which the adjoint undoes after its own.
    left_.insert(last);
    for (const auto& [position, change] : tape.changes())
        if (change.field == request.fields[0]) left_.insert(change.step);
    std::vector<std::byte> rows;
    rows.reserve((last - first) * row_bytes_ + TableBytes::padding);
    for (Index step = last - 1; step > first; --step) {
        const std::span<const std::byte> row = row_at(step);
        if (row.empty() || left_.contains(step))
            rows.resize(rows.size() + row_bytes_);
        else
            rows.insert(rows.end(), row.begin(), row.end());
    }
    Source source{field_,
                  request.points,
                  TableBytes::taking(std::move(rows)),
                  {request.interpolation, 0, fmt::format("traces{}", number)}};
    if (!request.members.empty())
        source.members = {request.members.front(), request.members.back() + 1};
    adjoint.inject(std::move(source));
}

std::span<const std::byte> TraceSource::row_at(Index step) const {
    const Index begin = (step - 1 - weights_.first_step) * row_bytes_;
    if (begin < 0 || begin >= std::ssize(weights_.rows)) return {};
    return weights_.rows.subspan(begin, row_bytes_);
}

void TraceSource::add_row_if_left(Index step) {
    const std::span<const std::byte> row = row_at(step);
    if (!left_.contains(step) || row.empty()) return;
    FieldSet& fields = adjoint_.fields();
    const FieldInfo& info = fields.schema().fields[field_];
    const Gauge::Request& request = weights_.recording->request();
    const PointWeights points(tape_.start(), tape_.model().type().schema.fields[request.fields[0]],
                              request.points, request.interpolation, "receiver", request.members);
    Box bounds;
    for (Index point = 0; point < points.points(); ++point)
        bounds = bounding(bounds, intersect(points.bounds(point), fields.owned()));

    fields.begin_write(field_);
    constexpr Index cells_at_once = Index{1} << 22;
    for_each_slab(bounds, cells_at_once, [&](const Box& slab) {
        with_scalar_type(info.type, [&]<class T>(T /*zero*/) {
            if constexpr (std::is_floating_point_v<T>) {
                std::vector<T> cells(slab.count() * info.components);
                fields.read(field_, slab, every_cell, cells.data()).wait();
                for (Index point = 0; point < points.points(); ++point)
                    points.for_each_term(point, [&](int term, Coord cell) {
                        for (int i = 0; i < info.components && slab.contains(cell); ++i)
                            cells[index_in(slab, cell) * info.components + i] += static_cast<T>(
                                points.table().weight(point, term) *
                                number_at(row.data(), info.type, point * info.components + i));
                    });
                fields.write(field_, slab, cells.data());
            }
        });
    });
}

}  // namespace halogen::detail
