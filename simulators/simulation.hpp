#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <halogen/comm/state.hpp>
#include <halogen/simulators/controls.hpp>
#include <halogen/simulators/model/model_instance.hpp>
#include <halogen/simulators/reduce/reduction.hpp>

namespace halogen::detail {

/// Something with a value in each cell: a stored field, or else the `field`-th derived one.
struct Quantity {
    int field;
    const Derived* derived = nullptr;
    const void* function = nullptr;
};

/// How this rank runs.
struct RunInfo {
    Backend backend;
    std::string device_name;
    int device;
    int threads;
    Coord layout;
    int depth, max_depth;
    bool tuning;  ///< Whether depth and variant are still being tried.
    int variants;
    std::string variant;
    Transport transport;
    int rebalancings;
    std::string warning;
};

/// A model and its grid across ranks, at some step. Unless noted, calls are collective. The cells
/// and media take the model's initial values when first needed, so a restart never computes them.
class Simulation : public State {
public:
    Simulation(const ModelInstance& model, const ControlledOptions& options);
    ~Simulation() override;

    const Communicator& communicator() const override;
    const Schema& schema() const override;
    const Geometry& geometry() const override;
    Box owned() const override;
    Index step() const override;
    double time() const override;
    Settings settings() const override;
    void restore(const Settings& settings) override;
    std::shared_ptr<Pool> staging() override;
    void refresh_halos() override;
    Event read(int field, const Box& box, Coord stride, void* out) override;
    void begin_write(int field) override;
    void write(int field, const Box& box, const void* in) override;
    std::unique_ptr<Sampler> sampler(std::span<const Coord> points, std::span<const int> fields,
                                     int capacity) override;
    void check_finite() override;

    // Not collective.
    const ModelInstance& model() const;
    const Clock& clock() const;
    RunInfo info() const;
    std::map<std::string, double>& values();

    /// Applies `change` to a copy of the model, prepares that, and only then takes it.
    void change_model(const std::function<void(ModelInstance&)>& change);
    void set_dt(double dt);

    Quantity quantity(int field) const;
    double reduce(Reduction kind, const Quantity& quantity);
    /// A box of a field as (z, y, x, component), whole on every rank.
    std::vector<std::byte> gather(int field, const Box& box);
    /// The inverse; every rank has all the values.
    void scatter(int field, const Box& box, const void* values);
    /// From a simulation of the same grid and ranks, on the device where both have it there.
    void copy_field(int field, Simulation& from, int from_field);

protected:
    /// Readies the first step, and checks the model's reads on a sample of cells.
    void prepare_to_step();
    /// Takes one round of at most `available` steps. It may return before the device has.
    void advance(Index available);
    void wait();
    Index unguarded_steps() const;
    /// This rank's seconds of computing and of waiting for halos, if it has messages to wait for.
    std::optional<std::pair<double, double>> measured_seconds();
    /// Moves the cuts if, after `windows` more stretches like the last, that will have paid.
    void balance(double windows);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace halogen::detail
