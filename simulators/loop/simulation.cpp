#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/wall_clock.hpp>
#include <halogen/fields/points/points.hpp>
#include <halogen/simulators/loop/allocator.hpp>
#include <halogen/simulators/loop/dt_checks.hpp>
#include <halogen/simulators/loop/rank_checks.hpp>
#include <halogen/simulators/loop/saved_run.hpp>
#include <halogen/simulators/loop/simulation.hpp>
#include <halogen/simulators/loop/step_chooser.hpp>
#include <halogen/simulators/loop/tuned_rounds.hpp>
#include <halogen/simulators/model/running_model.hpp>
#include <halogen/simulators/planning/balance.hpp>
#include <halogen/simulators/planning/face_checks.hpp>
#include <halogen/simulators/planning/placement.hpp>
#include <halogen/simulators/planning/transport_choice.hpp>
#include <halogen/simulators/state/active_cells.hpp>
#include <halogen/simulators/state/media_changes.hpp>
#include <halogen/simulators/state/read_check.hpp>

namespace halogen::detail {
namespace {

ModelInstance with_members(ModelInstance model, int members) {
    if (members != 0) model.set_members(members);
    return model;
}

}  // namespace

Simulation::Simulation(const ModelInstance& model, const EngineOptions& options,
                       std::shared_ptr<Placement> placement)
    : options_(InheritedOptions::applied_to(options, model.type().has_cuda_kernels())),
      placement_(placement
                     ? std::move(placement)
                     : std::make_shared<Placement>(options_, model.type().has_cuda_kernels())) {
    if (options_.members == 0) options_.members = model.members();
    SharedValues(communicator()).add(options_).add(model).require_same();
    communicator().agree([&] {
        record_.boundaries = make_boundaries(model.type(), options.boundary);
        const Spacetime spacetime = make_spacetime(model.type(), options_, record_.boundaries);
        record_.geometry = spacetime.geometry;
        record_.clock = spacetime.clock;
        record_.seed = spacetime.seed;
        record_.members = options_.members;
        model_ = std::make_unique<RunningModel>(with_members(model, options_.members),
                                                placement_->workspace());
        if (options.balance_every < 0) throw InputError("balance_every must not be negative");
        if (space() == Space::host && model.type().need_cpu_kernels)
            model.type().need_cpu_kernels();
    });
    fields_ = std::make_unique<ModelFields>(model_->bound(), record_.step, options.guard);
    model_->follow(record_);
    lay_out();
    take_model(prepared(this->model(), clock().dt));
    points_ = std::make_shared<Points>(*fields_, record_,
                                       [this] { return fields_->stored().grids().of(0).cells(); });
    checkpoint_state_.add(points_);
    saver_ = std::make_unique<Saver>(*fields_);
    cells_ = std::make_unique<CellCalls>(*fields_, record_);
    media_ = std::make_unique<MediaChanges>(*fields_);
    if (!model.type().chooses_dt()) return;
    communicator().agree(
        [&] { chooser_ = std::make_shared<StepChooser>(*model_, *fields_, record_); });
    checkpoint_state_.add(chooser_);
}

Simulation::Simulation(const Follower& follower)
    : Simulation(follower.model, follower.options, follower.placement) {
    points_->weigh_by(follower.point_faces);
}

Simulation::~Simulation() {
    try {
        use_device();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its memory has gone with the device.
    }
}

const Communicator& Simulation::communicator() const { return placement_->ranks().all; }
const ModelInstance& Simulation::model() const { return model_->bound().instance; }
Space Simulation::space() const { return placement_->workspace().space(); }
void Simulation::use_device() const { placement_->workspace().use_device(); }
std::shared_ptr<SavedMemory> Simulation::saved_memory() const { return saver_->memory(); }
void Simulation::update_views() { fields_->update_views(); }
bool Simulation::has_views() const { return fields_->has_views(); }
Index Simulation::unguarded_steps() const { return fields_->guard().unchecked_steps(); }
double Simulation::given_dt() const { return chooser_ ? chooser_->ceiling().dt : clock().dt; }

Spacetime Simulation::given_spacetime() const {
    Spacetime given = model_->bound().spacetime;
    given.clock.dt = given_dt();
    return given;
}

FieldSet& Simulation::fields() {
    use_device();
    return *fields_;
}

CellCalls& Simulation::cells() {
    use_device();
    return *cells_;
}

Points& Simulation::points() {
    use_device();
    return *points_;
}

void Simulation::wait() {
    use_device();
    placement_->workspace().stream().wait();
}

std::optional<RoundSeconds> Simulation::round_seconds() {
    use_device();
    if (!rounds_->has_messages()) return std::nullopt;
    const auto [computing, waiting] = rounds_->stopwatch().totals();
    return RoundSeconds{computing, waiting};
}

void Simulation::note_forced(std::string_view medium) {
    media_->note_forced(fields_->schema().find(medium));
}

void Simulation::require_same(const std::string& name, std::span<const std::byte> bytes) const {
    SharedValues(communicator()).add(name, bytes).require_same();
}

RunInfo Simulation::info() const {
    const Resources& resources = placement_->resources();
    const Tuner& tuner = rounds_->tuner();
    const Partition& cuts = fields_->domain().partition;
    std::string why_not_fused = rounds_->why_not_fused();
    std::string warning = model().type().why_reads_are_ignored;
    if (allocator_->has_given_up_fusion()) {
        why_not_fused = "the GPU has no room for the buffers that fusing steps needs";
        warning = why_not_fused + ", so it takes single ones";
    }
    return {.backend = resources.backend,
            .device_name = resources.device_name,
            .device = resources.device ? *resources.device : -1,
            .threads = resources.threads,
            .layout = (record_.members > 0 ? cuts.of_group() : cuts).layout(),
            .depth = tuner.depth(),
            .max_depth = rounds_->max_depth(),
            .tuning = tuner.is_tuning(),
            .variants = rounds_->stepper().variants(),
            .variant = rounds_->describe_variant(),
            .why_not_fused = why_not_fused,
            .transports = fields_->stored().links().transports(),
            .rebalancings = balancer_->moves(),
            .warning = warning.empty() ? resources.warning : warning};
}

void Simulation::lay_out() {
    const Decomposition shares = placement_->share_out(model().type(), record_, options_);
    const Domain domain = placement_->domain(shares);
    const BoundModel& bound = model_->bound();
    const double start = wall_seconds();
    rounds_.reset();
    fields_->start_with(nullptr, shares.max_depth);
    allocator_ = std::make_unique<Allocator>(bound, shares, options_.switches.poison);
    fields_->start_with(allocator_->make_fields(domain), shares.max_depth);
    // Moving the cuts allocates as much again, and copies it.
    balancer_ =
        std::make_unique<Balancer>(2 * communicator().reduce(wall_seconds() - start, MPI_MAX));
    choose_transport(fields_->stored(), options_.transport,
                     plan_round(bound.type, bound.boundaries, shares.max_depth).halo);
    const bool tunes_depth =
        communicator().reduce(options_.depth, MPI_MAX) == 0 && shares.has_halos;
    rounds_ =
        std::make_unique<TunedRounds>(bound, *fields_, allocator_->make_rounds(fields_->stored()),
                                      shares.max_depth, tunes_depth, options_.switches);
}

ModelInstance Simulation::prepared(ModelInstance changed, double dt) const {
    communicator().agree([&] { changed.prepare(geometry(), dt, fields_->chosen()); });
    // A table that has come out the same keeps its address, so nothing that uses it is done again.
    std::vector<TableBytes> tables = changed.table_bytes();
    for (std::size_t i = 0; i < record_.tables.size(); ++i)
        if (const TableBytes& old = record_.tables[i];
            old.data() != tables[i].data() && std::ranges::equal(old.bytes(), tables[i].bytes()))
            tables[i] = old;
    changed.set_tables(tables);
    SharedValues(communicator()).add(changed, &model()).require_same();
    return changed;
}

void Simulation::take_model(const ModelInstance& prepared) {
    model_->take(prepared);
    record_.parameters = model().parameters();
    record_.tables = model().table_bytes();
    fields_->note_model_change();
}

void Simulation::resume(const RunRecord& saved, NamedArrays arrays) {
    cells().require_all_members("restart");
    const Geometry grid = with_periods(saved.geometry, periodic_axes(saved.boundaries));
    ModelInstance restored = model();
    communicator().agree([&] {
        if (grid.dims != geometry().dims || grid.size != geometry().size ||
            saved.members != record_.members)
            throw InputError(
                fmt::format("the saved grid is {}, but this one is {}",
                            saved.stack().grid_text(grid.size, grid.dims),
                            record_.stack().grid_text(geometry().size, geometry().dims)));
        check_boundaries(restored.type(), saved.boundaries);
        check_geometry(restored.type(), grid, saved.boundaries);
        check_dt(saved.clock.dt);
        for (const Parameter& parameter : saved.parameters) restored.set_parameter(parameter);
        restored.prepare(grid, saved.clock.dt);
        restored.set_tables(saved.tables);
    });
    points_->forget_layout();
    take_record(saved, restored);
    checkpoint_state_.resume(std::move(arrays));
}

void Simulation::take_record(const RunRecord& saved, const ModelInstance& prepared) {
    if (saved.boundaries != record_.boundaries) {
        fields_->close_unused_views();
        if (fields_->has_views())
            throw Error(
                "the saved run has other boundaries, so the cells must move, but the program "
                "holds a view of them: drop it first");
    }
    points_->flush();
    const Geometry grid = with_periods(saved.geometry, periodic_axes(saved.boundaries));
    if (saved.boundaries != record_.boundaries || grid != geometry()) points_->forget_layout();
    record_.geometry = grid;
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

void Simulation::tape_with(const std::shared_ptr<StepLog>& tape) {
    if (const auto earlier = std::exchange(tape_, tape).lock()) earlier->end();
}

std::shared_ptr<const SavedRun> Simulation::save() {
    use_device();
    const std::shared_ptr<SavedRun> saved = saver_->save(record_, model());
    if (chooser_) saved->ceiling = chooser_->ceiling();
    update_views();
    return saved;
}

void Simulation::restore(const SavedRun* saved) {
    cells().require_all_members("restore");
    if (!saver_->has_made(saved))
        throw Error("a simulator can restore only a state that it has saved itself");
    take_record(saved->record, saved->model);
    saver_->put_back(*saved);
    if (chooser_) chooser_->ceiling() = saved->ceiling;
    history_.go_back(step());
    points_->note_jump();
    update_views();
}

void Simulation::reset(std::optional<std::uint64_t> seed) {
    cells().require_all_members("reset");
    std::map<int, std::vector<int>> media;
    if (seed) {
        SharedValues(communicator()).add("the seed", fmt::to_string(*seed)).require_same();
        Spacetime after = given_spacetime();
        after.seed = *seed;
        media = media_->outdated({model(), given_spacetime()}, {model(), after});
        record_.seed = *seed;
    }
    points_->flush();
    fields_->close_unused_views();
    if (step() > 0) history_.go_back(-1);
    record_.step = 0;
    record_.clock = {given_dt()};
    if (chooser_) chooser_->ceiling() = {given_dt()};
    for (auto& entry : record_.values) entry.second = 0;
    model_->follow(record_);
    fields_->forget_cells();
    fields_->remake_media(media);
    points_->note_jump();
    update_views();
}

void Simulation::inject(Source source) {
    SharedValues(communicator()).add(source).require_same();
    points().inject(std::move(source));
}

void Simulation::renew_sources(const std::function<void()>& hook) { points_->renew_sources(hook); }

void Simulation::change_model(const std::function<void(ModelInstance&)>& change,
                              std::optional<double> dt) {
    use_device();
    if (dt) cells_->require_all_members("set_dt");
    if (dt) check_new_dt(*fields_, record_, *dt);
    const double new_dt = dt.value_or(given_dt());
    ModelInstance changed = model();
    communicator().agree([&] { change(changed); });
    changed = prepared(changed, new_dt);

    Spacetime after = given_spacetime();
    after.clock.dt = new_dt;
    const auto media = media_->outdated({model(), given_spacetime()}, {changed, after});

    fields_->recognise_first_cells();
    take_model(changed);
    if (dt && *dt != clock().dt) record_.clock = {*dt, step(), time()};
    if (chooser_) chooser_->ceiling().dt = new_dt;
    model_->step_by(after.clock, nullptr);
    fields_->remake_media(media);
    if (dt) fields_->remake_first_previous();
    model_->follow(record_);
    update_views();
}

void Simulation::set_dt(double dt) {
    use_device();
    if (dt == given_dt()) return check_new_dt(*fields_, record_, dt);
    change_model([](ModelInstance& /*model*/) {}, dt);
}

void Simulation::prepare_to_step(Index goal) {
    cells().require_all_members("a run");
    if (const auto tape = tape_.lock()) tape->expect(goal);
    fields_->need_cells();
    if (has_stepped_) return;
    check_reads(model_->bound(), *fields_, step());
    fields_->check_finite();
    fields_->need_medium_terms();
    wait();
    has_stepped_ = true;
}

void Simulation::choose_steps(Index available, double until) {
    const Index first = step();
    Index queued = first;
    chooser_->choose(available, until,
                     [&](Index next) { queued += rounds_->advance(next, 1, points_->marks()); });
    // A GPU skips the steps beyond the end, but their buffers have been swapped on the host.
    for (; queued > step(); --queued) rounds_->take_back_step();
    // If some steps were taken, their events come before the error, as they do on several ranks.
    if (step() == first) chooser_->refuse();
}

void Simulation::advance(Index available, double until) {
    fields_->need_cells();  // An event may have reset them.
    fields_->close_unused_views();
    const Index first = step();
    const std::shared_ptr<StepLog> tape = tape_.lock();
    if (tape) available = tape->before_steps(available);
    available =
        points_->begin_round(available, chooser_ ? chooser_->most_steps() : rounds_->max_depth());
    if (chooser_)
        choose_steps(available, until);
    else
        record_.step += rounds_->advance(step(), available, points_->marks());
    fields_->guard().count_steps(step() - first);
    points_->end_round(
        [this](Index step) { return chooser_ ? chooser_->time_at(step) : clock().time_at(step); });
    checkpoint_state_.note_steps();
    if (tape) tape->after_steps(step() - first);
}

void Simulation::balance(double windows) {
    fields_->close_unused_views();
    if (fields_->has_views()) return;  // They could not follow the cells.
    const auto partition = balancer_->propose(
        fields_->domain().ranks.placed, fields_->domain().partition,
        rounds_->stopwatch().totals().computing, allocator_->widest_halo(), windows,
        [this](int axis) { return work_along(*fields_, model().type(), axis); });
    if (!partition) return;
    points_->forget_layout();

    const double start = wall_seconds();
    std::unique_ptr<DistributedFields> moved;
    try {
        moved = fields_->stored().moved_to(*partition);
        rounds_->replace(allocator_->make_rounds(*moved));
    } catch (const InputError&) {
        return balancer_->give_up();  // There is no room for both grids, so the cuts stay.
    }
    fields_->move_to(std::move(moved));
    balancer_->note_move(communicator().reduce(wall_seconds() - start, MPI_MAX));
}

}  // namespace halogen::detail
