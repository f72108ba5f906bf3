#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/fields/points/points.hpp>
#include <halogen/simulators/loop/pacer.hpp>
#include <halogen/simulators/loop/saved_run.hpp>
#include <halogen/simulators/loop/simulation.hpp>
#include <halogen/simulators/loop/step_chooser.hpp>
#include <halogen/simulators/model/running_model.hpp>
#include <halogen/simulators/planning/job_defaults.hpp>
#include <halogen/simulators/state/read_check.hpp>
#include <halogen/simulators/state/reduction_cache.hpp>

namespace halogen::detail {

Simulation::Simulation(const ModelInstance& model, const TestOptions& options)
    : options_(JobDefaults::applied_to(options, model.type().has_cuda_kernels())),
      placement_(std::make_unique<Placement>(options_, model.type().has_cuda_kernels())),
      model_(std::make_unique<RunningModel>(model, placement_->workspace())),
      fields_(std::make_unique<ModelFields>(model_->bound(), record_.step, options.guard)) {
    communicator().agree([&] {
        record_.boundaries = make_boundaries(model.type(), options.boundary);
        const Spacetime spacetime = make_spacetime(model.type(), options, record_.boundaries);
        record_.geometry = spacetime.geometry;
        record_.clock = spacetime.clock;
        record_.seed = spacetime.seed;
        if (options.balance_every < 0) throw InputError("balance_every must not be negative");
    });
    model_->follow(record_);
    lay_out();
    take_model(prepared(model, clock().dt));
    points_ = std::make_shared<Points>(*fields_, record_,
                                       [this] { return fields_->stored().grids().of(0).cells(); });
    keepsakes_.add(points_);
    saver_ = std::make_unique<Saver>(*fields_);
    reductions_ = std::make_unique<ReductionCache>(*fields_);
    if (model.type().chooses_dt())
        communicator().agree(
            [&] { chooser_ = std::make_unique<StepChooser>(*model_, *fields_, record_); });
}

Simulation::~Simulation() = default;

const Communicator& Simulation::communicator() const { return placement_->ranks().all; }
const ModelInstance& Simulation::model() const { return model_->bound().instance; }
Space Simulation::space() const { return placement_->workspace().space(); }
FieldSet& Simulation::fields() { return *fields_; }
void Simulation::wait() { placement_->workspace().stream().wait(); }
Index Simulation::unguarded_steps() const { return step() - fields_->guard().finite_at(); }
std::optional<RoundSeconds> Simulation::round_seconds() { return pacer_->round_seconds(); }

RunInfo Simulation::info() const {
    const Resources& resources = placement_->resources();
    const Tuner& tuner = pacer_->tuner();
    return {.backend = resources.backend,
            .device_name = resources.device_name,
            .device = resources.device ? *resources.device : -1,
            .threads = resources.threads,
            .layout = fields_->domain().partition.layout(),
            .depth = tuner.depth(),
            .max_depth = pacer_->max_depth(),
            .tuning = tuner.is_tuning(),
            .variants = pacer_->stepper().variants(),
            .variant = pacer_->describe_variant(),
            .why_not_fused = pacer_->why_not_fused(),
            .transports = fields_->stored().links().transports(),
            .rebalancings = pacer_->rebalancings(),
            .warning = pacer_->warning().empty() ? resources.warning : pacer_->warning()};
}

void Simulation::lay_out() {
    const Decomposition shares = placement_->share_out(model().type(), record_, options_);
    pacer_.reset();
    pacer_ = std::make_unique<Pacer>(model_->bound(), *fields_, placement_->domain(shares), shares,
                                     options_);
}

ModelInstance Simulation::prepared(ModelInstance changed, double dt) const {
    changed.check_parameters();
    if (changed.type().prepare != nullptr)
        communicator().agree([&] { changed.prepare(geometry(), dt); });
    return changed;
}

void Simulation::take_model(const ModelInstance& prepared) {
    model_->take(prepared);
    record_.parameters = model().parameters();
    record_.tables = model().table_bytes();
    fields_->note_model_change();
}

void Simulation::resume(const RunRecord& saved, NamedArrays arrays) {
    const Geometry& grid = saved.geometry;
    ModelInstance restored = model();
    communicator().agree([&] {
        if (grid.dims != geometry().dims || grid.size != geometry().size)
            throw InputError(fmt::format("the saved grid is {}, but this one is {}",
                                         size_text(grid.size, grid.dims),
                                         size_text(geometry().size, geometry().dims)));
        check_boundaries(restored.type(), saved.boundaries);
        check_dt(saved.clock.dt);
        for (const Parameter& parameter : saved.parameters) restored.set_parameter(parameter);
        restored.prepare(grid, saved.clock.dt);
        restored.set_tables(saved.tables);
    });
    points_->forget_layout();
    take_record(saved, restored);
    keepsakes_.resume(std::move(arrays));
}

void Simulation::take_record(const RunRecord& saved, const ModelInstance& prepared) {
    points_->flush();
    if (saved.boundaries != record_.boundaries || saved.geometry.spacing != geometry().spacing ||
        saved.geometry.origin != geometry().origin)
        points_->forget_layout();
    record_.geometry = saved.geometry;
    record_.step = saved.step;
    record_.clock = saved.clock;
    record_.seed = saved.seed;
    const Boundaries before = std::exchange(record_.boundaries, saved.boundaries);
    // In place, since the program may hold references.
    for (auto& entry : record_.values) entry.second = 0;
    for (const auto& [name, value] : saved.values) record_.values[name] = value;
    model_->follow(record_);
    if (before != saved.boundaries) lay_out();
    take_model(prepared);
    fields_->note_restart();
}

std::shared_ptr<const SavedRun> Simulation::save() { return saver_->save(record_, model()); }

void Simulation::restore(const SavedRun* saved) {
    if (!saver_->has_made(saved))
        throw Error("a simulator can restore only a state that it has saved itself");
    take_record(saved->record, saved->model);
    saver_->put_back(*saved);
}

void Simulation::reset() {
    points_->flush();
    record_.step = 0;
    record_.clock = {chooser_ ? options_.dt : clock().dt};
    for (auto& entry : record_.values) entry.second = 0;
    model_->follow(record_);
    fields_->forget_cells();
}

void Simulation::inject(Source source) { points_->inject(std::move(source)); }

FieldView Simulation::expose(int field, Space space) {
    const std::string& name = fields_->schema().fields[field].name;
    communicator().agree([&] {
        if (space != this->space())
            throw InputError(fmt::format("a view of {} must be of Space::{}, where the cells are",
                                         name, this->space() == Space::host ? "host" : "device"));
    });
    fields_->begin_write(field);
    const std::vector<FieldSet::Target> targets = fields_->targets(field);
    if (targets[0].region != geometry().box())
        throw InputError(
            fmt::format("the field {} lies in a layer, and so is no one array to view", name));
    wait();
    return targets[0].view;
}

void Simulation::change_model(const std::function<void(ModelInstance&)>& change) {
    ModelInstance changed = model();
    change(changed);
    take_model(prepared(changed, clock().dt));
}

// A dt that a program has derived from cells that have blown up is no fault of its input.
void Simulation::refuse_blown_up(double dt) {
    if (step() == 0 || dt < 0 || (dt > 0 && std::isfinite(dt))) return;
    const std::string what = fmt::format("dt became {} at step {}", std::abs(dt), step());
    if (const auto cause = fields_->guard().explain(*fields_, step()))
        throw Error(what + ": " + *cause);
    if (std::isnan(dt)) throw Error(what);
}

void Simulation::warn_of_previous_level(double dt) {
    const ModelType& type = model().type();
    const bool depends_on_dt =
        step() > 0 || (type.initial_previous != nullptr && fields_->has_cells());
    if (!type.remembers || !depends_on_dt || std::exchange(has_warned_of_dt_, true)) return;
    if (communicator().rank() != 0) return;
    const std::string warning = fmt::format(
        "halogen: warning: dt changes from {} to {} at step {}, but the previous level of {} still "
        "lies the old dt back: the result is wrong unless the model allows for that\n",
        clock().dt, dt, step(), type.schema.model);
    std::fputs(warning.c_str(), stderr);
}

void Simulation::set_dt(double dt) {
    refuse_blown_up(dt);
    check_dt(dt);
    if (dt == clock().dt) return;
    take_model(prepared(model(), dt));
    warn_of_previous_level(dt);
    record_.clock = {dt, step(), time()};
    model_->follow(record_);
}

Box Simulation::box_to_reduce(const std::optional<Box>& box) const {
    const Box checked = box ? checked_box(geometry(), *box) : geometry().box();
    if (checked.empty()) throw InputError("a reduction's box has no cells");
    return checked;
}

double Simulation::reduce(Reduction kind, const Operand& operand, const std::optional<Box>& box) {
    return reductions_->reduce(kind, operand, box_to_reduce(box));
}

std::vector<double> Simulation::reduce(Reduction kind, const Operand& operand, const Along& axes) {
    if ((axes.y && geometry().dims < 2) || (axes.z && geometry().dims < 3))
        throw InputError(fmt::format("a reduction cannot go along an axis that a {}-D grid lacks",
                                     geometry().dims));
    const Box box = box_to_reduce(axes.box);
    return reduce_along(fields_->domain(), fields_->values(operand), kind, box, axes);
}

void Simulation::measure(const std::function<void()>& monitors) { reductions_->measure(monitors); }
void Simulation::assign(int field, const Operand& function) { fields_->assign(field, function); }

void Simulation::prepare_to_step() {
    fields_->need_cells();
    if (has_stepped_) return;
    check_reads(model_->bound(), *fields_, step());
    fields_->check_finite();
    fields_->need_media_halos();
    wait();
    has_stepped_ = true;
}

void Simulation::advance(Index available, double until) {
    fields_->need_cells();  // An event may have reset them.
    available =
        points_->begin_round(available, chooser_ ? chooser_->most_steps() : pacer_->max_depth());
    if (chooser_)
        chooser_->advance(*pacer_, available, until, points_->marks());
    else
        record_.step += pacer_->advance(step(), available, points_->marks());
    points_->end_round(
        [this](Index step) { return chooser_ ? chooser_->time_at(step) : clock().time_at(step); });
    keepsakes_.note_steps();
}

void Simulation::balance(double windows) {
    pacer_->balance(windows, [this] { points_->forget_layout(); });
}

}  // namespace halogen::detail
