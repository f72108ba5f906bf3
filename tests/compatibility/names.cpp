// Usage: compatibility_names parameters|extras [FLAGS]
//
// Two programs with names that are also Halogen's flags. One has them as parameters, and one as
// extra flags. Each prints the values that it was given.

#include <iostream>
#include <string>

#include <halogen/halogen.hpp>

struct Drift {
    struct Cell {
        double u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::star<3>(1);

    Cell initial(const halogen::Site<3>& site) const { return {site.random()}; }

    HALOGEN_FN static double mean(const auto& n) {
        return (n(-1, 0, 0).u + n(0, 1, 0).u + n(0, 0, -1).u + n(0, 0, 0).u) / 4;
    }
};

struct WithParameters : Drift {
    int device = 1, readings = 2, probe_interpolation = 3, init_record = 4, mpi_threads = 5;
    double forcing = 0.5, snapshot_interval = 6, image_interval = 7, probe_interval = 8;
    double monitor_interval = 9, tolerance = 10, init_box = 11, init_pad = 12;
    bool init_missing = false;
    HALOGEN_PARAMETERS(WithParameters, device, readings, probe_interpolation, init_record,
                       mpi_threads, forcing, snapshot_interval, image_interval, probe_interval,
                       monitor_interval, tolerance, init_box, init_pad, init_missing)

    double source = 0;

    double share() const { return 1.0 / readings; }
    void prepare(const halogen::GridInfo& /*grid*/) { source = forcing * share() + device; }

    HALOGEN_FN Cell update(const auto& n) const { return Cell{mean(n) + source}; }
};

struct WithExtras : Drift {
    static constexpr int readings = 4;

    double period = 0.25;
    HALOGEN_PARAMETERS(WithExtras, period)

    HALOGEN_FN Cell update(const auto& n) const { return Cell{mean(n) + period * readings}; }
};

namespace {

halogen::RunOptions defaults() { return {.size = {6, 5, 4}, .steps = 4, .probes = {{1, 2.25, 3}}}; }

void print(const char* name, const auto& value) {
    std::cout << "own " << name << ' ' << std::boolalpha << value << '\n';
}

int run_with_parameters(int argc, char** argv) {
    const auto events = [](halogen::Simulator<WithParameters>& sim) {
        if (sim.rank() != 0) return;
        const WithParameters& model = sim.model();
        print("device", model.device);
        print("readings", model.readings);
        print("probe_interpolation", model.probe_interpolation);
        print("init_record", model.init_record);
        print("mpi_threads", model.mpi_threads);
        print("forcing", model.forcing);
        print("snapshot_interval", model.snapshot_interval);
        print("image_interval", model.image_interval);
        print("probe_interval", model.probe_interval);
        print("monitor_interval", model.monitor_interval);
        print("tolerance", model.tolerance);
        print("init_box", model.init_box);
        print("init_pad", model.init_pad);
        print("init_missing", model.init_missing);
    };
    return halogen::run<WithParameters>(argc, argv, defaults(), {.events = events});
}

int run_with_extras(int argc, char** argv) {
    std::string device = "none", forcing = "none", probe_interpolation = "none";
    std::string init_missing = "none", init_box = "none", mpi_threads = "none";
    double snapshot_interval = 0, image_interval = 0, probe_interval = 0, monitor_interval = 0;
    int init_record = 0, tolerance = 0;
    bool init_pad = false;

    const auto events = [&](halogen::Simulator<WithExtras>& sim) {
        if (sim.rank() != 0) return;
        print("period", sim.model().period);
        print("device", device);
        print("forcing", forcing);
        print("probe_interpolation", probe_interpolation);
        print("init_missing", init_missing);
        print("init_box", init_box);
        print("mpi_threads", mpi_threads);
        print("snapshot_interval", snapshot_interval);
        print("image_interval", image_interval);
        print("probe_interval", probe_interval);
        print("monitor_interval", monitor_interval);
        print("init_record", init_record);
        print("tolerance", tolerance);
        print("init_pad", init_pad);
    };
    // A flag may be declared with either '-' or '_'.
    return halogen::run<WithExtras>(
        argc, argv, defaults(),
        {.flags = {{"device", "Ours", &device},
                   {"forcing", "Ours", &forcing},
                   {"probe-interpolation", "Ours", &probe_interpolation},
                   {"init_missing", "Ours", &init_missing},
                   {"init-box", "Ours", &init_box},
                   {"mpi_threads", "Ours", &mpi_threads},
                   {"snapshot_interval", "Ours", &snapshot_interval},
                   {"image-interval", "Ours", &image_interval},
                   {"probe-interval", "Ours", &probe_interval},
                   {"monitor_interval", "Ours", &monitor_interval},
                   {"init_record", "Ours", &init_record},
                   {"tolerance", "Ours", &tolerance},
                   {"init-pad", "Ours", &init_pad}},
         .events = events});
}

}  // namespace

int main(int argc, char** argv) {
    if (argc < 2) return 2;
    const std::string which = argv[1];
    argv[1] = argv[0];
    return (which == "parameters" ? run_with_parameters : run_with_extras)(argc - 1, argv + 1);
}
