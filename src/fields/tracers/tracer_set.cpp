#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/fields/points/weights.hpp>
#include <halogen/fields/tracers/tracer_set.hpp>
#include <halogen/storage/copy/deep_copy.hpp>

namespace halogen::detail {
namespace {

/// A checkpoint's array begins with the time and the number of updates. Each tracer's position and
/// velocity follow.
constexpr Index saved_header = 2;
/// On one rank, only mixing calls for a sort, which costs as much as an update.
constexpr Index updates_between_sorts = 32;

void check(const RunRecord& run, const Schema& schema, const TracerSet::Request& request) {
    if (request.points.empty()) throw InputError("the tracers have no points");
    if (const Index count = std::ssize(request.points) * run.stack().count(); count > max_tracers)
        throw InputError(
            fmt::format("there are {} tracers, and the limit is {}", count, max_tracers));
    check_inside(run.geometry, request.points, "tracer");
    if (!(request.diffusivity >= 0) || !std::isfinite(request.diffusivity))
        throw InputError(fmt::format("the tracers' diffusivity is {}, but must be 0 or positive",
                                     request.diffusivity));
    int components = 0;
    for (const int field : request.velocity) {
        const FieldInfo& info = schema.fields[field];
        if (!is_floating(info.type) || info.is_complex)
            throw InputError(fmt::format("the tracers' velocity must be real, but {} is of type {}",
                                         info.name, info.type_text()));
        components += info.components;
    }
    if (components != schema.dims)
        throw InputError(
            fmt::format("the tracers' velocity has {}, but a {}-D grid needs one for each axis",
                        counted(components, "component"), schema.dims));
}

}  // namespace

TracerSet::TracerSet(RunView run, const Request& request)
    : geometry_(run.record.geometry),
      points_(std::ssize(request.points)),
      total_(points_ * run.record.stack().count()),
      diffusivity_(request.diffusivity),
      velocity_(request.velocity),
      moving_(velocity_),
      time_(run.record.time()),
      workspace_(run.fields.domain().workspace.space(), run.fields.domain().workspace.threads()) {
    const Schema& schema = run.fields.schema();
    check(run.record, schema, request);
    if (schema.fields.back().name == active_field)
        moving_.push_back(active_.emplace(static_cast<int>(schema.fields.size()) - 1));
    all_fields_ = request.sampled;
    all_fields_.insert(all_fields_.end(), moving_.begin(), moving_.end());
    std::ranges::sort(all_fields_);
    all_fields_.erase(std::ranges::unique(all_fields_).begin(), all_fields_.end());
    choose_key(run, request);
    follow_cells(run);

    const std::vector<double> saved = values_of<double>(run.state.restored(), key_);
    is_continued_ = std::ssize(saved) == saved_header + total_ * 2 * geometry_.dims;
    release(run, request.points, saved);
    if (is_continued_) {
        time_ = saved[0];
        updates_ = static_cast<Index>(saved[1]);
        return;
    }
    if (active_) refuse_idle_cells(run, request.points);
    fields_->load(run.fields, moving_);
    move(run, TracerPhase::measure, TracerPhase::measure);
}

void TracerSet::choose_key(RunView run, const Request& request) {
    std::vector<double> numbers;
    for (const unsigned char letter : request.name) numbers.push_back(letter);
    for (const Point point : request.points)
        for (int axis = 0; axis < geometry_.dims; ++axis) numbers.push_back(point[axis]);
    const std::string digits = fingerprint(numbers);
    key_ = "tracers." + digits;
    stream_ = std::stoull(digits, nullptr, 16);
    for (const std::shared_ptr<Checkpointed>& part : run.state.parts())
        if (const auto* other = dynamic_cast<const TracerSet*>(part.get());
            other != nullptr && !other->is_stopped_ && other->key_ == key_)
            throw InputError(
                "two sets of tracers start at the same points: give each its own name, by which a "
                "restart can tell them apart");
}

void TracerSet::release(RunView run, const std::vector<Point>& points,
                        const std::vector<double>& saved) {
    const int dims = geometry_.dims;
    const Box owned = run.fields.owned();
    const MemberRange members = run.record.stack().members_in(owned);
    std::vector<Tracer> own;
    for (int member = members.first; member < members.end; ++member) {
        for (int point = 0; point < points_; ++point) {
            Tracer tracer{point, member, {}, {}, {}};
            const Index first = saved_header + number_of(tracer) * 2 * dims;
            for (int axis = 0; axis < dims; ++axis) {
                tracer.at[axis] = is_continued_ ? saved[first + axis] : points[point][axis];
                if (is_continued_) tracer.velocity[axis] = saved[first + dims + axis];
            }
            if (owned.contains(stacked_cell_of(tracer, geometry_))) own.push_back(tracer);
        }
    }
    allocate_or_refuse(fields_->domain(), 0, [&] { store_.append(own); });
    sort();
}

void TracerSet::refuse_idle_cells(RunView run, const std::vector<Point>& points) {
    const std::vector<double> active = values(run, *active_);
    const Index idle = std::ranges::find(active, 0) - active.begin();
    if (idle < total_)
        throw InputError(fmt::format(
            "the tracer at {} is in a cell that is not active; it is number {}, counted from 0",
            position_text(points[idle % points_], geometry_.dims), idle % points_));
}

void TracerSet::follow_cells(RunView run) {
    workspace_.use_device();
    if (fields_ && fields_->domain().partition == run.fields.domain().partition) return;
    const bool has_tracers = fields_.has_value();
    fields_.emplace(run.fields, run.record, all_fields_, workspace_);
    if (has_tracers) sort();
}

void TracerSet::move(RunView run, TracerPhase first, TracerPhase last) {
    const double dt = run.record.time() - time_;
    MoveTracer op{.tracers = store_.data(),
                  .first = first,
                  .last = last,
                  .grid = fields_->grid(),
                  .velocity = {},
                  .active = nullptr,
                  .dt = dt,
                  .spread = std::sqrt(2 * diffusivity_ * dt),
                  .seed = run.record.seed + stream_,
                  .step = run.record.step};
    SampledNumber* next = op.velocity;
    for (const int field : velocity_)
        for (int component = 0; component < run.fields.schema().fields[field].components;
             ++component)
            *next++ = fields_->number(run.record, field, component);
    if (active_)
        op.active = static_cast<const bool*>(fields_->number(run.record, *active_, 0).values);
    constexpr Index cells_of_work = 32;
    run_op(op, store_.count(), workspace_, cells_of_work);
}

void TracerSet::update(RunView run) {
    using enum TracerPhase;
    follow_cells(run);
    fields_->load(run.fields, moving_);
    ++updates_;
    if (run.fields.communicator().size() == 1) {
        move(run, predict, measure);
        if (updates_ % updates_between_sorts == 0) sort();
    } else {
        for (const TracerPhase phase : {predict, correct, avoid, measure}) {
            if (phase == avoid && !active_) continue;
            if (phase != predict) sort();
            move(run, phase, phase);
        }
    }
    time_ = run.record.time();
    workspace_.stream().wait();
}

std::vector<Point> TracerSet::positions() const {
    workspace_.use_device();
    std::vector<Point> all(total_);
    for (const Tracer& tracer : store_.download()) all[number_of(tracer)] = tracer.at;
    fields_->domain().ranks.all.merge(std::as_writable_bytes(std::span(all)));
    return all;
}

std::vector<double> TracerSet::values(RunView run, int field) {
    follow_cells(run);
    fields_->load(run.fields, {&field, 1});
    const int components = run.fields.schema().fields[field].components;
    const std::vector<Tracer> own = store_.download();
    std::vector<double> all(total_ * components), found(own.size());
    for (int component = 0; component < components && !own.empty(); ++component) {
        const Index bytes = std::ssize(found) * Index{sizeof(double)};
        auto* out = static_cast<double*>(workspace_.temporary(bytes));
        run_op(SampleAtTracer{store_.data(), fields_->grid(),
                              fields_->number(run.record, field, component), out},
               store_.count(), workspace_);
        workspace_.stream().wait();  // See Workspace::results.
        copy_bytes(found.data(), Space::host, out, workspace_.space(), bytes, workspace_.stream());
        workspace_.stream().wait();
        for (std::size_t i = 0; i < own.size(); ++i)
            all[number_of(own[i]) * components + component] = found[i];
    }
    run.fields.communicator().merge(std::as_writable_bytes(std::span(all)));
    return all;
}

void TracerSet::keep(NamedArrays& arrays) {
    if (is_stopped_) return;
    const int dims = geometry_.dims;
    std::vector<double> saved(saved_header + total_ * 2 * dims);
    for (const Tracer& tracer : store_.download()) {
        double* own = &saved[saved_header + number_of(tracer) * 2 * dims];
        for (int axis = 0; axis < dims; ++axis) {
            own[axis] = tracer.at[axis];
            own[dims + axis] = tracer.velocity[axis];
        }
    }
    fields_->domain().ranks.all.merge(std::as_writable_bytes(std::span(saved)));
    saved[0] = time_;
    saved[1] = static_cast<double>(updates_);
    arrays[key_] = array_of(saved);
}

}  // namespace halogen::detail
