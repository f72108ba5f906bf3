#include "plugin.hpp"

#include <halogen/core/runtime.hpp>
#include <halogen/halogen.hpp>
#include <halogen/io/format/hdf5/handle.hpp>
#include <halogen/io/writer/writer_thread.hpp>

// The names are the same in both shared objects, and the code is not.

struct Growth {
    struct Cell {
        double u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::star<1>(1);
    static constexpr int max_fused_steps = 0;
    halogen::Table<double> unit{1};

    HALOGEN_FN Cell update(const auto& n) const { return Cell{n(1).u + PLUGIN_RATE * unit[0]}; }
};

struct Steps {
    HALOGEN_FN double operator()(const auto& n) const { return n(0).u / PLUGIN_RATE; }
};

namespace {

class GrowthRun final : public test::PluginRun {
public:
    GrowthRun(const std::string& folder, halogen::Backend backend)
        : sim_(Growth{}, {.size = {1000}, .boundary = "periodic", .backend = backend}),
          snapshots_(folder) {}

    void step() override {
        sim_.run_to(sim_.step() + 1);
        snapshots_.record(sim_);
    }
    double finish() override {
        snapshots_.finish(sim_);
        return sim_.sum(Steps{});
    }
    const void* host_pool() override {
        return halogen::detail::RunView(sim_).fields.staging().get();
    }

private:
    halogen::Simulator<Growth> sim_;
    halogen::Snapshots snapshots_;
};

class GrowthPlugin final : public test::Plugin {
public:
    std::unique_ptr<test::PluginRun> start(const std::string& folder, bool on_gpu) override {
        return std::make_unique<GrowthRun>(folder,
                                           on_gpu ? halogen::Backend::cuda : halogen::Backend::cpu);
    }
    const void* runtime() override { return &halogen::detail::Runtime::instance(); }
    const void* own_static() override { return halogen::detail::type_name({}).data(); }
    std::shared_ptr<void> writer_thread() override {
        return halogen::detail::WriterThread::shared();
    }
    std::shared_ptr<void> lock_hdf5() override {
        return std::make_shared<halogen::detail::h5::Lock>();
    }
};

}  // namespace

extern "C" test::Plugin* plugin() {
    static GrowthPlugin only;
    return &only;
}
