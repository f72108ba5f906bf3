#pragma once

#include <functional>
#include <memory>
#include <string>

#include <halogen/fields/recorder.hpp>
#include <halogen/simulators/loop/cell_calls.hpp>
#include <halogen/simulators/model/model_instance.hpp>
#include <halogen/simulators/planning/engine_options.hpp>

namespace halogen::detail {

class Allocator;
class Balancer;
class MediaChanges;
class ModelFields;
class Placement;
class RunningModel;
class SavedMemory;
class Saver;
class StepChooser;
class TunedRounds;
struct SavedRun;

/// How this rank runs.
struct RunInfo {
    Backend backend;
    std::string device_name;
    int device;
    int threads;
    Coord layout;  ///< Of the ranks that share a member.
    int depth, max_depth;
    bool tuning;  ///< Whether depth and variant are still being tried.
    int variants;
    std::string variant;
    std::string why_not_fused;          ///< Empty if it is.
    std::vector<Transport> transports;  ///< Of the links to its neighbours, if it has a GPU.
    int rebalancings;
    std::string warning;
};

/// A rank's seconds in its rounds.
struct RoundSeconds {
    double computing = 0, waiting = 0;
};

/// What follows a simulation's steps, as a tape does. Unless noted, calls are collective.
class StepLog {
public:
    virtual ~StepLog() = default;

    /// Not collective. The simulation expects to run to that step, or `never`.
    virtual void expect(Index step) = 0;
    /// How many of the `available` steps it may take next.
    virtual Index before_steps(Index available) = 0;
    virtual void after_steps(Index count) = 0;
    /// It will be told no more.
    virtual void end() = 0;
};

/// What a simulation is made from that works beside another, on the same ranks and stream.
struct Follower {
    ModelInstance model;
    EngineOptions options;
    std::shared_ptr<Placement> placement;
    Boundaries point_faces;  ///< By which the cells around its points are weighed.
};

/// A model and its fields across ranks, at some step. It knows no events. Unless noted, calls are
/// collective.
class Simulation {
public:
    /// Each throws InputError for bad options, a grid that does not fit, or ranks that disagree.
    Simulation(const ModelInstance& model, const EngineOptions& options)
        : Simulation(model, options, nullptr) {}
    explicit Simulation(const Follower& follower);
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;
    ~Simulation();

    // Not collective.
    const EngineOptions& options() const { return options_; }
    const Communicator& communicator() const;
    const ModelInstance& model() const;
    const void* chosen_model() const { return model().data(cells_->chosen().first); }
    const RunRecord& record() const { return record_; }
    const Geometry& geometry() const { return record_.geometry; }
    const Clock& clock() const { return record_.clock; }
    Index step() const { return record_.step; }
    double time() const { return record_.time(); }
    std::map<std::string, double>& values() { return record_.values; }
    History& history() { return history_; }
    /// The cells and media take the model's first values when they are first needed, so a restart
    /// never computes them.
    FieldSet& fields();
    CellCalls& cells();
    const CellCalls& cells() const { return *cells_; }
    operator RunView() {
        return {fields(), record_, history_, *points_, checkpoint_state_, cells_->chosen()};
    }
    Points& points();
    const std::shared_ptr<Placement>& placement() const { return placement_; }
    std::shared_ptr<SavedMemory> saved_memory() const;
    RunInfo info() const;
    Space space() const;
    /// Makes this rank's GPU the calling thread's. Each call that may reach the GPU does so.
    void use_device() const;
    /// A medium that follows a file is never made anew by a change of the model.
    void note_forced(std::string_view medium);

    /// Takes over a saved record; the size must be this grid's. Parameters are matched by name. The
    /// caller then writes every cell, previous and medium field, in the schema's order.
    void resume(const RunRecord& saved, NamedArrays arrays = {});
    /// The same for a model that is prepared. Sources and traces stay as they are.
    void take_record(const RunRecord& saved, const ModelInstance& prepared);
    /// Logs the steps there for as long as that lives, and ends any earlier tape.
    void tape_with(const std::shared_ptr<StepLog>& tape);
    std::shared_ptr<const SavedRun> save();
    /// Throws Error for one that another simulation has saved, or none.
    void restore(const SavedRun* saved);
    /// Goes back to step 0 and the first cells. A new seed is a change as in `change_model`.
    void reset(std::optional<std::uint64_t> seed = {});
    /// Throws InputError for a bad one.
    void inject(Source source);
    /// Runs a program's `sources`, in which `inject` counts from step 0 and replaces.
    void renew_sources(const std::function<void()>& hook);
    /// Applies `change` to a copy of the model and prepares its chosen members, for a new `dt` if
    /// one is given. Media that depend on the change are made anew. Throws InputError, with nothing
    /// changed, if such a medium has been written, or if a previous level lies the old dt back.
    void change_model(const std::function<void(ModelInstance&)>& change,
                      std::optional<double> dt = {});
    /// It also throws InputError unless `dt` is positive; or Error, if that is because the cells
    /// have blown up.
    void set_dt(double dt);
    /// Throws InputError unless all ranks give the same bytes.
    void require_same(const std::string& name, std::span<const std::byte> bytes) const;

    /// Readies the first step, and checks the model's reads on a sample of cells. `goal` is the
    /// step to which it is about to run, if that is known.
    void prepare_to_step(Index goal = 0);
    /// Takes one round of at most `available` steps. It may return before the device has. A
    /// model that chooses its dt may take several, which land on the time `until`.
    void advance(Index available, double until);
    /// Moves the cuts if, after `windows` more windows like the last, that will have paid.
    void balance(double windows);

    // Not collective.
    bool has_views() const;
    /// Waits for the device.
    void wait();
    /// Must come after steps, before the program may look at a view that it holds.
    void update_views();
    /// Since the guard last passed.
    Index unguarded_steps() const;
    /// Nothing on a rank that has no messages to wait for.
    std::optional<RoundSeconds> round_seconds();

private:
    Simulation(const ModelInstance& model, const EngineOptions& options,
               std::shared_ptr<Placement> placement);

    void lay_out();
    ModelInstance prepared(ModelInstance changed, double dt) const;
    void take_model(const ModelInstance& prepared);
    /// The dt that the program has given. Self-chosen steps differ from it.
    double given_dt() const;
    Spacetime given_spacetime() const;
    void choose_steps(Index available, double until);

    EngineOptions options_;
    RunRecord record_;
    History history_;
    std::shared_ptr<Placement> placement_;
    std::unique_ptr<RunningModel> model_;
    std::unique_ptr<ModelFields> fields_;
    std::unique_ptr<Allocator> allocator_;
    std::unique_ptr<Balancer> balancer_;
    std::unique_ptr<TunedRounds> rounds_;
    std::unique_ptr<MediaChanges> media_;
    std::shared_ptr<StepChooser> chooser_;
    std::unique_ptr<CellCalls> cells_;
    std::shared_ptr<Points> points_;
    CheckpointState checkpoint_state_;
    std::unique_ptr<Saver> saver_;
    std::weak_ptr<StepLog> tape_;
    bool has_stepped_ = false;
};

}  // namespace halogen::detail
