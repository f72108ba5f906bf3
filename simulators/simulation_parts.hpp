#pragma once

// What a Simulation holds, kept from the headers that a model's program compiles.

#include <halogen/simulators/cuda/device_model.hpp>
#include <halogen/simulators/resources.hpp>
#include <halogen/simulators/simulation.hpp>
#include <halogen/simulators/subdomain.hpp>
#include <halogen/simulators/tuner.hpp>

namespace halogen::detail {

inline constexpr Coord every_cell{1, 1, 1};  ///< As a stride.
/// The most that passes through a temporary at once.
inline constexpr Index temporary_bytes = Index{16} << 20;

struct Simulation::Parts {
    Parts(const ModelInstance& initial_model, const ControlledOptions& asked);

    /// Collective. Shares the grid out afresh, with no values.
    void lay_out();
    /// Collective. Throws InputError on all ranks if it does not fit.
    std::unique_ptr<Subdomain> allocate(const Decomposition& shares);
    void choose_transport();
    void start_tuning();
    /// Collective. Prepares `changed`, and makes it the model.
    void take_model(const ModelInstance& changed, double dt);
    void publish_model();

    // Not collective.
    void need_media();
    void need_cells();
    void need(const Quantity& quantity);
    void generate(ModelType::Generator generator, FieldRole role, bool previous_too);
    std::vector<Column> columns(FieldRole role) const;
    /// Calls `visit` with parts of a box that this rank owns, and views that hold their values.
    void visit(const Quantity& quantity, const Box& box,
               const std::function<void(const FieldView&, const Box&)>& visit);
    /// Where a write to a field goes: at step 0, to its previous level too.
    std::vector<Column> targets(int field) const;

    /// Collective.
    void need_media_halos();
    /// Has the reference stepper compute `derived`, or else a step, on a sample of cells.
    void check_reads(const Derived* derived, const void* function);
    void check_once(const Derived& derived, const void* function);

    const ModelType& type;
    ControlledOptions options;
    Communicator all;
    Communicator node;
    Communicator placed;  ///< All ranks, those of a node together. The partition goes by these.
    Resources resources;
    ModelInstance model;
    Rules rules;
    std::unique_ptr<Workspace> workspace;
    DeviceModel device_model;
    std::optional<Decomposition> decomposition;
    std::unique_ptr<Subdomain> subdomain;
    std::optional<Stopwatch> stopwatch;
    std::optional<Tuner> tuner;
    bool direct = false;

    Index step = 0;
    std::map<std::string, double> values;

    bool has_media = false, has_cells = false;
    bool media_halos_valid = false, halos_valid = false;
    bool has_stepped = false;
    std::vector<CheckedKernel> checked_functions;
    bool known_finite = false;
    Index finite_at = 0;  ///< The step at which the guard last passed.

    double move_seconds = 0;  ///< What it costs to change the partition.
    double computed_at_balance = 0;
    int rebalancings = 0;
};

}  // namespace halogen::detail
