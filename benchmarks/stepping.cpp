// Each problem against the roofline and against a plain loop.

#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/storage/storage.hpp>

#include "suite.hpp"

namespace bench {
namespace {

Coord small_size(const Problem& problem) {
    return problem.dims == 2 ? Coord{301, 203, 1} : Coord{75, 67, 31};
}

void check_agreement(const Suite& suite, const Problem& problem) {
    const halogen::Options options = suite.options(problem, small_size(problem));
    const auto ours = problem.halogen(options);
    const auto plain = problem.plain(options, small_size(problem), problem.ghosts);
    ours->run(29);
    plain->run(29);
    if (ours->cells() != plain->cells())
        throw halogen::Error(fmt::format("{}: Halogen and the plain loop disagree", problem.name));
}

struct Case {
    std::string name;
    halogen::Options options;
    bool with_plain;
};

std::vector<Case> cases_of(const Suite& suite, const Problem& problem) {
    const Coord size = suite.on_gpu() ? problem.on_gpu : problem.on_cpu;
    std::vector<Case> cases{{problem.name, suite.options(problem, size), problem.plain != nullptr}};
    if (!problem.plain) return cases;
    const auto add = [&](const char* name) -> halogen::Options& {
        cases.push_back({problem.name + "/" + name, cases[0].options, false});
        return cases.back().options;
    };
    add("periodic").boundary = "periodic";
    // The plain loop keeps its fixed faces, which favours it.
    cases.back().with_plain = !suite.on_gpu() && problem.dims == 3 && problem.bytes > 16;
    add("mirror").boundary = "mirror";
    add("odd").size = size + Coord{1, 1, problem.dims - 2};
    if (suite.on_gpu() && problem.name == "fdtd") add("full").size = {1400, 1400, 1400};
    if (!problem.name.starts_with("heat")) return cases;
    add("depth1").depth = 1;
    if (suite.on_gpu() && problem.bytes == 16) {
        const double cells =
            0.9 * static_cast<double>(halogen::device_memory().total) / problem.bytes;
        const auto side = static_cast<int>(std::pow(cells, 1.0 / problem.dims));
        add("full").size = {side, side, problem.dims == 3 ? side : 1};
    }
    if (problem.dims == 2) {
        add("small").size = {256, 256};
        cases.back().with_plain = true;
    }
    return cases;
}

}  // namespace

void stepping_benchmarks(const Suite& suite) {
    std::vector<Problem> problems = heat_problems();
    for (const auto& more : {other_problems(), fluid_problems(), example_problems(),
                             staged_problems(), wave_problems()})
        problems.insert(problems.end(), more.begin(), more.end());

    double bandwidth = 0;
    for (const Problem& problem : problems) {
        for (const auto& [name, options, with_plain] : cases_of(suite, problem)) {
            if (!suite.wants(name)) continue;
            if (bandwidth == 0) {
                bandwidth = copy_bandwidth(suite);
                suite.report({"copy", {{"GB/s", bandwidth / 1e9}}});
            }
            auto runner = problem.halogen(options);
            const Pace pace = pace_of(*runner);
            const double rate = giga_cells(options.size) / pace.step;
            Result result{
                name,
                {{"Gcell/s", rate},
                 {"x roofline", rate * 1e9 * problem.bytes / bandwidth},
                 {"s lost to tuning", pace.tuning}},
                halogen::detail::size_text(options.size, problem.dims) + ", " + tuning_of(*runner)};
            runner.reset();
            if (with_plain) {
                check_agreement(suite, problem);
                runner = problem.plain(options, small_size(problem), problem.ghosts);
                const double plain = giga_cells(options.size) / seconds_per_step(*runner);
                result.figures.insert(result.figures.end(),
                                      {{"plain Gcell/s", plain}, {"x plain", rate / plain}});
            }
            suite.report(result);
        }
    }
}

}  // namespace bench
