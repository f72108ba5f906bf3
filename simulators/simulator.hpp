#pragma once

#include <concepts>
#include <cstring>

#include <halogen/core/error.hpp>
#include <halogen/fields/points/source.hpp>
#include <halogen/fields/points/traces.hpp>
#include <halogen/simulators/describe.hpp>
#include <halogen/simulators/gradients/tape.hpp>
#include <halogen/simulators/loop/event_loop.hpp>
#include <halogen/simulators/loop/saved_state.hpp>
#include <halogen/simulators/model/members.hpp>
#include <halogen/simulators/settings.hpp>
#include <halogen/simulators/state/live_view.hpp>

namespace halogen {

template <class Model>
class Simulator;

namespace detail {

template <class Model>
EventLoop& loop_of(Simulator<Model>& simulator) {
    return simulator.loop_;
}

inline Index whole_numbers(double count) { return static_cast<Index>(count); }
inline std::vector<Index> whole_numbers(const std::vector<double>& counts) {
    return {counts.begin(), counts.end()};
}

/// So that a box can be given in braces, or left out.
struct BoxOrAll : std::optional<Box> {
    BoxOrAll() = default;
    BoxOrAll(const Box& box) : std::optional<Box>(box) {}
    BoxOrAll(Coord low, Coord high) : std::optional<Box>(Box{low, high}) {}
};

template <std::size_t Size>
struct AnyNumberOf {
    template <class T>
        requires(is_number<T> && sizeof(T) == Size)
    operator T() const;
};

/// With no padding between them, either.
template <class T>
constexpr bool holds_only_numbers() {
    if constexpr (std::is_aggregate_v<T>) return only_device_values<T, AnyNumberOf<alignof(T)>>();
    return std::is_empty_v<T>;
}

}  // namespace detail

/// A model on a grid. Every rank of its communicator makes the same calls in the same order, with
/// the same arguments, and gets the same results.
template <class Model>
class Simulator {
    static_assert(detail::is_model<Model>, "This is not a model: see the error above.");

public:
    using Cell = typename Model::Cell;

    /// Throws InputError for bad options, or a grid that does not fit.
    Simulator(const Model& model, const Options& options)
        : Simulator(model, detail::EngineOptions(options)) {}
    template <std::same_as<detail::EngineOptions> Controlled>
    Simulator(const Model& model, const Controlled& options)
        : Simulator(detail::ModelInstance(detail::model_type(model), &model), options) {}
    /// With one member for each of the models.
    template <std::same_as<std::vector<Model>> Models>
    Simulator(const Models& members, const Options& options)
        : Simulator(instance_of(members), detail::EngineOptions(options)) {}
    template <std::same_as<detail::ModelInstance> Instance>
    Simulator(const Instance& model, const detail::EngineOptions& options)
        : simulation_(model, options) {
        detail::note_settings<Model>(simulation_, model);
    }
    /// An adjoint for Tape::go_back, on the grid, ranks and back end of the tape's simulator.
    template <std::same_as<Tape> Taped>
    Simulator(const Model& adjoint, const Taped& tape)
        : simulation_(tape.follower({detail::model_type(adjoint), &adjoint})) {}
    Simulator(const Simulator&) = delete;
    Simulator& operator=(const Simulator&) = delete;
    ~Simulator() = default;

    /// With members, that of the first, or of the one in `each_member`.
    const Model& model() const {
        simulation_.cells().require_one_member("model()");
        return *static_cast<const Model*>(simulation_.chosen_model());
    }
    /// 0 if it has none.
    int members() const { return simulation_.record().members; }
    const Geometry& grid() const { return simulation_.geometry(); }
    Index step() const { return simulation_.step(); }
    double time() const { return simulation_.time(); }
    double dt() const { return simulation_.clock().dt; }
    /// For printing once.
    int rank() const { return simulation_.communicator().rank(); }

    /// Calls `work(member)` for each member in turn, or once with 0 if there are none. Calls on the
    /// model, the cells, sources and traces then concern that member alone. Elsewhere they concern
    /// all, and values come one member after another.
    void each_member(const std::function<void(int)>& work) {
        simulation_.cells().each_member(work);
    }

    /// `event` is a function of this simulator, or a recorder such as Snapshots or Tracers. It
    /// runs on reaching each positive multiple of so many steps, or of so much Time, until it is
    /// removed through the handle.
    template <class Event>
    EventHandle every(detail::Schedule interval, Event event) {
        if constexpr (std::derived_from<Event, detail::Recorder>) {
            return loop_.add(interval, std::make_shared<Event>(std::move(event)));
        } else {
            return loop_.add(interval, [this, held = std::make_shared<Event>(std::move(event))] {
                (*held)(*this);
            });
        }
    }

    /// Each returns false if an event stopped the run first. Output is complete when it returns.
    bool run_to(Index step) { return loop_.run({.step = step}); }
    bool run_to(Time time) { return loop_.run({.time = time.value}); }

    /// Runs until `done(*this)`, which is asked now and then every so many steps. Returns false if
    /// `most_steps` more steps or an event came first.
    template <class Predicate>
    bool run_until(Predicate done, Index every = 1, Index most_steps = detail::never) {
        return loop_.run(
            {.step = step() + std::min(most_steps, detail::never - step())},
            [&] { return done(*this); }, every);
    }

    /// From an event, on any rank: ends the run once this step's events have run.
    void stop() { loop_.stop(); }

    /// Changes a member of the model, runs `prepare`, and makes anew the media that depend on it.
    /// Throws InputError, with nothing changed, if a file or the program has written one of those.
    template <class T, class Owner>
    void set(T Owner::* member, const std::type_identity_t<T>& value) {
        if constexpr (detail::is_number<T>) {
            if (!is_parameter(member))
                simulation_.require_same("the value for set", std::as_bytes(std::span(&value, 1)));
        }
        simulation_.change_model([&](auto& copy) {
            const detail::MemberRange chosen = simulation_.cells().chosen();
            for (int i = chosen.first; i < chosen.end; ++i)
                static_cast<Model*>(copy.data(i))->*member = value;
        });
    }
    /// The same for the time step. With `remembers_previous`, write the previous level first.
    void set_dt(double dt) { simulation_.set_dt(dt); }

    /// A number for events to remember, at first 0. Checkpoints keep it. In `each_member`, each
    /// member has its own.
    double& value(const std::string& name) {
        return simulation_.values()[simulation_.cells().value_key(name)];
    }

    // Reductions of a field, such as &Cell::u, with all its components; or of an object with
    // `HALOGEN_FN double operator()(const auto& n) const`. Sums are exact, and rounded once.
    // After `what` may come a Box; or an Along, and they then give a std::vector.
    template <class What, class Where = detail::BoxOrAll>
    auto sum(const What& what, const Where& where = {}) {
        return reduce(detail::Reduction::sum, what, where);
    }
    template <class What, class Where = detail::BoxOrAll>
    auto min(const What& what, const Where& where = {}) {
        return reduce(detail::Reduction::min, what, where);
    }
    template <class What, class Where = detail::BoxOrAll>
    auto max(const What& what, const Where& where = {}) {
        return reduce(detail::Reduction::max, what, where);
    }
    template <class What, class Where = detail::BoxOrAll>
    auto norm1(const What& what, const Where& where = {}) {
        return reduce(detail::Reduction::norm1, what, where);
    }
    template <class What, class Where = detail::BoxOrAll>
    auto norm2(const What& what, const Where& where = {}) {
        return reduce(detail::Reduction::norm2, what, where);
    }
    template <class What, class Where = detail::BoxOrAll>
    auto norm_max(const What& what, const Where& where = {}) {
        return reduce(detail::Reduction::norm_max, what, where);
    }
    /// The values that are not zero.
    template <class What, class Where = detail::BoxOrAll>
    auto count(const What& what, const Where& where = {}) {
        return detail::whole_numbers(reduce(detail::Reduction::count, what, where));
    }

    /// Gives a cell or medium field the values of such a function, which sees the cells as they
    /// were before. For an array field, it returns a std::array.
    template <class Field, class Function>
        requires detail::FieldOf<Model, Field>
    void assign(Field field, const Function& function) {
        using Type = typename detail::ShapeOf<Field>::Type;
        simulation_.cells().assign(index(field), operand<Type>(function));
    }

    /// The cells of a box, x fastest, on every rank.
    std::vector<Cell> read(const Box& box) {
        std::vector<Cell> cells(simulation_.cells().count(box));
        simulation_.cells().read_cells(box, cells.data(), sizeof(Cell));
        return cells;
    }
    void write(const Box& box, const std::vector<Cell>& cells) {
        simulation_.cells().write_cells(box, cells.data(), sizeof(Cell), cells.size());
    }

    /// The same for one field of Cell, Medium or Output, with each cell's components together.
    template <class Member>
        requires detail::FieldOf<Model, Member>
    std::vector<detail::ValueOf<Member>> read(Member field, const Box& box) {
        return values_of<Member>(simulation_.cells().read(index(field), box));
    }
    template <class Member>
        requires detail::FieldOf<Model, Member>
    void write(Member field, const Box& box, const std::vector<detail::ValueOf<Member>>& values) {
        simulation_.cells().write(index(field), box, values.data(), values.size());
    }

    /// Sets a cell or medium field, or an earlier level, to a field of a simulator on the same
    /// ranks, without leaving the device. The two boxes have one size; each is its whole grid by
    /// default.
    template <class To, class Other, class From>
        requires(
            detail::FieldOf<Model, To> && detail::FieldOf<Other, From> &&
            std::same_as<typename detail::ShapeOf<To>::Type, typename detail::ShapeOf<From>::Type>)
    void copy(To field, Simulator<Other>& other, From from, const detail::BoxOrAll& box = {},
              const detail::BoxOrAll& from_box = {}) {
        simulation_.cells().copy(index(field), other.simulation_.cells(), other.index(from), box,
                                 from_box);
    }

    /// Stands for a field one step earlier, in `read`, `write`, `copy`, `view` and reductions.
    template <class T>
    static constexpr detail::Previous<T Cell::*> previous(T Cell::* field) {
        static_assert(
            detail::Traits<Model>::remembers,
            "previous needs 'static constexpr bool remembers_previous = true' in the model.");
        return {field};
    }

    /// This rank's cells, and whether they are on the host or the device.
    Box owned() { return simulation_.cells().owned(); }
    Space space() const { return simulation_.space(); }

    /// Those cells of a field, where they lie: x first, and an array's component last. The result
    /// follows the cells for as long as it lives, and a plain View made from it lasts until the
    /// next step. Throws InputError unless `Where` is `space()`.
    template <Space Where, class Field>
        requires detail::FieldOf<Model, Field>
    auto view(Field field) {
        using Shape = detail::ShapeOf<Field>;
        constexpr int dims = Model::stencil.dims, rank = dims + (Shape::is_array ? 1 : 0);
        simulation_.cells().require_one_member("a view");
        const detail::ExposedField exposed = simulation_.cells().expose(index(field), Where);
        const detail::FieldView& all = exposed.view;
        const Box& box = exposed.cells;
        const Vec<Index> apart{1, all.layout.row, all.layout.slice};
        Index extents[rank], strides[rank];
        for (int axis = 0; axis < rank; ++axis) {
            extents[axis] = axis < dims ? box.size()[axis] : Shape::components;
            strides[axis] = axis < dims ? apart[axis] : all.layout.plane;
        }
        auto* first = static_cast<typename Shape::Scalar*>(box.empty() ? nullptr : all.at(box.low));
        return detail::LiveView<typename Shape::Scalar, rank, Where>({first, extents, strides},
                                                                     exposed.lease);
    }

    /// Adds a row of `samples` in each step, a value for each point and component, after the stage
    /// that writes the field. It replaces the field's source of the same name, and removes it if
    /// there are no samples. Throws InputError for a point outside the grid, and if the source to
    /// replace was injected since the last step, `reset` or `restore`.
    template <class T>
    void inject(T Cell::* field, std::vector<Point> points,
                const std::vector<detail::ValueOf<T Cell::*>>& samples,
                SourceOptions options = {}) {
        simulation_.inject(simulation_.cells().for_each_member(detail::Source{
            index(field), std::move(points), detail::array_of(samples), std::move(options)}));
    }

    /// Gathers a field at those points after each step from now on. It is the transpose of
    /// `inject`.
    template <class Member>
        requires(detail::FieldOf<Model, Member> && std::is_member_object_pointer_v<Member>)
    [[nodiscard]] Traces<detail::ValueOf<Member>> record(Member field, std::vector<Point> points,
                                                         RecordOptions options = {}) {
        return Traces<detail::ValueOf<Member>>(detail::Recording::start(
            simulation_, simulation_.cells().for_each_member(detail::Gauge::Request{
                             {index(field)}, std::move(points), options.interpolation, false})));
    }

    /// The field's present values at those points, on every rank.
    template <class Member>
        requires detail::FieldOf<Model, Member>
    std::vector<detail::ValueOf<Member>> sample(
        Member field, std::vector<Point> points,
        Interpolation interpolation = Interpolation::linear) {
        return values_of<Member>(detail::sample(
            simulation_, simulation_.cells().for_each_member(detail::Gauge::Request{
                             {index(field)}, std::move(points), interpolation, true})));
    }

    /// The fields, the step and time, the model and the named values. They stay beside the grid
    /// while there is room, and then go to the host.
    [[nodiscard]] SavedState save() { return SavedState(simulation_.save()); }
    /// Sources, traces and events stay as they are. Throws Error for a state of another simulator,
    /// and if a recorder given to `every` has seen a later step.
    void restore(const SavedState& saved) {
        loop_.require_unrecorded(saved.step());
        simulation_.restore(saved.saved_.get());
    }
    /// Goes back to step 0, with the cells of `initial` and named values of 0, as `restore` would.
    /// The model and the media stay, but a new seed is a change like `set`.
    void reset(std::optional<std::uint64_t> seed = {}) {
        loop_.require_unrecorded(0);
        simulation_.reset(seed);
    }

    /// Follows the steps from the next one on, for a gradient. `memory` is in bytes for each rank.
    [[nodiscard]] Tape tape(double memory = 0) { return {simulation_, memory}; }

    /// For load, restart and the recorders.
    operator detail::RunView() { return simulation_; }
    operator detail::Simulation&() { return simulation_; }

private:
    template <class>
    friend class Simulator;
    template <class M>
    friend detail::EventLoop& detail::loop_of(Simulator<M>& simulator);

    static detail::ModelInstance instance_of(const std::vector<Model>& members) {
        if (members.empty()) throw InputError("the list of the members' models is empty");
        std::vector<const void*> each;
        each.reserve(members.size());
        for (const Model& member : members) each.push_back(&member);
        return {detail::model_type(members[0]), each};
    }

    template <class Member>
    static std::vector<detail::ValueOf<Member>> values_of(const std::vector<std::byte>& bytes) {
        std::vector<detail::ValueOf<Member>> values(bytes.size() / sizeof(detail::ValueOf<Member>));
        if (!bytes.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
        return values;
    }

    int index(auto member) const {
        return detail::schema_index<Model>(simulation_.model().type().schema, member);
    }

    bool is_parameter([[maybe_unused]] auto member) const {
        if constexpr (detail::HasParameters<Model>)
            return detail::index_of(member, Model::halogen_parameters()) >= 0;
        return false;
    }

    template <class Value, class Function>
    static detail::Operand operand(const Function& function) {
        static_assert(std::is_trivially_copyable_v<Function>,
                      "A function of n goes to the device, so it may hold only plain values.");
        // An empty one's byte is of no account.
        return {-1, &detail::function_type<Model, Function, Value>(),
                std::as_bytes(std::span(&function, std::is_empty_v<Function> ? 0 : 1)),
                detail::holds_only_numbers<Function>()};
    }

    template <class What>
    auto reduce(detail::Reduction kind, const What& what, const auto& where) {
        if constexpr (std::is_member_object_pointer_v<typename detail::Named<What>::Member>) {
            static_assert(detail::FieldOf<Model, What>,
                          "That is not a member of this model's Cell, Medium or Output.");
            return simulation_.cells().reduce(kind, {index(what)}, where);
        } else {
            return simulation_.cells().reduce(kind, operand<double>(what), where);
        }
    }

    detail::Simulation simulation_;
    detail::EventLoop loop_{simulation_};
};

/// For Poisson, which knows no simulator and finds this by its argument.
template <class Model, class Field>
    requires detail::FieldOf<Model, Field>
int halogen_index_of(Simulator<Model>& simulator, Field field) {
    const detail::Simulation& simulation = simulator;
    return detail::schema_index<Model>(simulation.model().type().schema, field);
}

}  // namespace halogen
