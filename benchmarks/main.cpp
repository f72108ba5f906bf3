#include <iostream>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fnmatch.h>
#include <nlohmann/json.hpp>
#include <omp.h>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/comm/mpi/environment.hpp>
#include <halogen/storage/device/device.hpp>

#include "storage.hpp"
#include "suite.hpp"

namespace {

void print(const bench::Result& result) {
    std::string line = fmt::format("{:<28}", result.name);
    for (const auto& [name, value] : result.figures)
        line += fmt::format(" {:>7.4g} {} ", value, name);
    std::cout << line << (result.note.empty() ? "" : " (" + result.note + ")") << '\n'
              << std::flush;
}

void storage(const bench::Suite& suite) {
    if (!suite.on_gpu() || !suite.wants("storage")) return;
    for (const bench::Comparison& c : bench::storage_benchmarks())
        suite.report({"storage/" + c.name,
                      {{c.unit, c.ours},
                       {c.unit + " for " + c.baseline_name, c.baseline},
                       {"x as fast", c.baseline / c.ours}}});
}

int run(int argc, char** argv) {
    const halogen::detail::Communicator world(MPI_COMM_WORLD);
    std::string backend = halogen::device_count() > 0 && world.size() == 1 ? "cuda" : "cpu";
    std::vector<std::string> only;
    bool json = false;
    bench::Suite suite{halogen::Backend::cpu, omp_get_max_threads(), ".", {}, {}};

    CLI::App app("Times Halogen beside plain code. Under mpirun --bind-to none, times ranks.");
    app.add_option("--backend", backend, "cpu or cuda; by default a GPU if there is one")
        ->check(CLI::IsMember({"cpu", "cuda"}));
    app.add_option("--only", only, "Names or patterns, such as heat2d-f64 or 'heat*'");
    app.add_option("--threads", suite.threads, "On the CPU")->check(CLI::PositiveNumber);
    app.add_option("--folder", suite.folder, "Where the output benchmarks write")
        ->check(CLI::ExistingDirectory);
    app.add_flag("--json", json, "Print the results as JSON");
    CLI11_PARSE(app, argc, argv);

    if (backend == "cuda") {
        halogen::detail::require_device("the cuda back end");
        suite.backend = halogen::Backend::cuda;
    }
    suite.wants = [&](const std::string& name) {
        return only.empty() || std::ranges::any_of(only, [&](const std::string& pattern) {
                   return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
               });
    };
    nlohmann::ordered_json results;
    suite.report = [&](const bench::Result& result) {
        auto& entry = results[result.name];
        for (const auto& [name, value] : result.figures) entry[name] = value;
        if (!result.note.empty()) entry["note"] = result.note;
        if (!json && world.rank() == 0) print(result);
    };

    const std::string hardware = suite.on_gpu()     ? halogen::device_info(0).name
                                 : world.size() > 1 ? fmt::format("{} CPU ranks", world.size())
                                                    : fmt::format("{} CPU threads", suite.threads);
    if (!json && world.rank() == 0) std::cout << hardware << '\n';
    if (world.size() == 1) {
        bench::stepping_benchmarks(suite);
        bench::point_benchmarks(suite);
        bench::solve_benchmarks(suite);
        storage(suite);
    }
    bench::output_benchmarks(suite);
    bench::rank_benchmarks(suite);
    if (results.empty()) {
        std::cerr << "halogen-bench: no benchmark of that name runs on " << hardware << '\n';
        return 2;
    }
    if (json && world.rank() == 0)
        std::cout << nlohmann::ordered_json{{"hardware", hardware}, {"results", results}}.dump(2)
                  << '\n';
    return 0;
}

}  // namespace

int main(int argc, char** argv) try {
    const halogen::Environment mpi(argc, argv);
    return run(argc, argv);
} catch (const std::exception& error) {
    std::cerr << "halogen-bench: " << error.what() << '\n';
    return 1;
}
