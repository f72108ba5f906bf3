#include <cmath>

#include <fmt/format.h>

#include <halogen/app/report/progress.hpp>
#include <halogen/core/wall_clock.hpp>

namespace halogen::detail {
namespace {

constexpr double watched_interval = 0.25, first_log_interval = 2, longest_log_interval = 300;

}  // namespace

Progress::Progress(Console& console, const Simulation& simulation, const Goal& goal)
    : console_(console),
      simulation_(simulation),
      goal_(goal),
      interval_(console.is_watched() ? watched_interval : first_log_interval),
      shown_at_(wall_seconds()),
      first_step_(simulation.step()),
      shown_step_(first_step_) {}

void Progress::update(const Measured& monitors) {
    const double elapsed = wall_seconds() - shown_at_;
    if (elapsed < interval_) return;
    shown_at_ += elapsed;
    if (!console_.is_watched()) interval_ = std::min(2 * interval_, longest_log_interval);

    const Index step = simulation_.step();
    constexpr double smoothing_seconds = 3;
    const double weight = steps_per_second_ > 0 ? std::min(elapsed / smoothing_seconds, 1.0) : 1;
    const double recent = static_cast<double>(step - std::exchange(shown_step_, step)) / elapsed;
    steps_per_second_ += weight * (recent - steps_per_second_);

    std::string line = fmt::format("step {}", step);
    if (goal_.step != never) line += fmt::format(" of {}", goal_.step);
    if (goal_.time || simulation_.time() != static_cast<double>(step))
        line += fmt::format(", time {:.6g}", simulation_.time());
    if (goal_.time) line += fmt::format(" of {:.6g}", *goal_.time);
    const auto cells = static_cast<double>(simulation_.geometry().box().count() *
                                           simulation_.record().stack().count());
    line += ", " + rate_text(steps_per_second_ * cells);
    const Index last = std::min(
        goal_.step, goal_.time ? step_reaching(simulation_.clock(), step, *goal_.time) : never);
    if (last != never)
        line += fmt::format(", {} left",
                            duration_text(static_cast<double>(last - step) / steps_per_second_));
    if (monitors.step == step)
        line += ", " + monitors.text;
    else if (!monitors.values.empty())
        line += fmt::format("; at step {}, {}", monitors.step, monitors.text);
    const auto done = static_cast<double>(step - first_step_);
    console_.status(line, last == never ? NAN : done / static_cast<double>(last - first_step_));
}

}  // namespace halogen::detail
