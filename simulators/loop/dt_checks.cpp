#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/simulators/loop/dt_checks.hpp>
#include <halogen/simulators/loop/rank_checks.hpp>
#include <halogen/simulators/planning/setup.hpp>

namespace halogen::detail {
namespace {

// A dt that a program has derived from cells that have blown up is no fault of its input.
void refuse_blown_up(ModelFields& fields, Index step, double dt) {
    if (step == 0 || dt < 0 || (dt > 0 && std::isfinite(dt))) return;
    const std::string what = fmt::format("dt became {} at step {}", std::abs(dt), step);
    if (const auto cause = fields.guard().explain(fields, step)) throw Error(what + ": " + *cause);
    if (std::isnan(dt)) throw Error(what);
}

}  // namespace

void check_new_dt(ModelFields& fields, const RunRecord& run, double dt) {
    SharedValues(fields.communicator()).add("dt", fmt::to_string(dt)).require_same();
    refuse_blown_up(fields, run.step, dt);
    check_dt(dt);
    if (dt == run.clock.dt) return;
    if (const auto field = fields.previous_level_bound_to_dt())
        throw InputError(fmt::format(
            "dt cannot change from {0} to {1} at step {2}, as the previous level of {3} lies {0} "
            "back: keep dt, or first write previous({3}) for the new one",
            run.clock.dt, dt, run.step, fields.schema().fields[*field].name));
}

}  // namespace halogen::detail
