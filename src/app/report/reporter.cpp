#include <fmt/format.h>

#include <halogen/app/report/report.hpp>
#include <halogen/app/report/reporter.hpp>
#include <halogen/core/text.hpp>
#include <halogen/core/wall_clock.hpp>

namespace halogen::detail {
namespace {

void write_if_asked(const Communicator& ranks, const std::string& path, const Report& report) {
    ranks.agree([&] {
        if (ranks.rank() == 0 && !path.empty()) write_report(path, report);
    });
}

}  // namespace

void Reporter::open(const Simulation& simulation) const {
    const RunInfo info = simulation.info();
    const ResourcesUsed used = resources_used(ranks_, info);
    const int dims = request_.dims(), members = simulation.record().members;
    console_.say(fmt::format("{}, {}{} cells, on {}{}", request_.schema().model,
                             members > 0 ? counted(members, "member") + " of " : "",
                             size_text(simulation.geometry().size, dims), used.text(),
                             info.layout != Coord{1, 1, 1} || (used.ranks > 1 && members == 0)
                                 ? ", split " + size_text(info.layout, dims)
                                 : ""));
    if (!used.warning.empty()) console_.warn("warning: " + used.warning);
}

void Reporter::check_file() const {
    ranks_.agree([&] {
        if (ranks_.rank() == 0 && !request_.report.empty()) check_report_path(request_.report);
    });
}

void Reporter::close(const std::string& ended, const Simulation& simulation, const Timing& timing,
                     const Measured& monitors) const {
    // A rank that exchanges no halos reports its whole loop as computing, so the output is taken
    // off.
    const double compute = std::min(timing.compute, timing.seconds - timing.output);
    const Report report{.model = request_.schema().model,
                        .ended = ended,
                        .analysis = simulation.model().type().analysis,
                        .geometry = simulation.geometry(),
                        .members = simulation.record().members,
                        .used = resources_used(ranks_, simulation.info()),
                        .run = simulation.info(),
                        .first_step = simulation.step() - timing.steps,
                        .last_step = simulation.step(),
                        .time = simulation.time(),
                        .seconds = ranks_.reduce(timing.seconds, MPI_MAX),
                        .total_seconds = wall_seconds() - started_,
                        .compute = Spread::of(ranks_, compute),
                        .halo = Spread::of(ranks_, timing.halos),
                        .output = Spread::of(ranks_, timing.output),
                        .parameters = simulation.model().parameters(),
                        .monitors = monitors.values};
    console_.say(fmt::format("{} in {}: {}, at depth {}", counted(report.steps(), "step"),
                             duration_text(report.seconds), rate_text(report.rate()),
                             report.run.depth));
    if (!monitors.values.empty()) console_.say(monitors.text);
    write_if_asked(ranks_, request_.report, report);
}

void Reporter::close_idle(const std::string& ended, const RunRecord& record) const {
    write_if_asked(ranks_, request_.report,
                   {.model = request_.schema().model,
                    .ended = ended,
                    .geometry = record.geometry,
                    .used = {.ranks = ranks_.size(), .mpi_threads = mpi_thread_level(ranks_)},
                    .first_step = record.step,
                    .last_step = record.step,
                    .time = record.time(),
                    .parameters = record.parameters});
}

}  // namespace halogen::detail
