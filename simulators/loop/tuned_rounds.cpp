#include <halogen/core/wall_clock.hpp>
#include <halogen/simulators/loop/tuned_rounds.hpp>

namespace halogen::detail {

TunedRounds::TunedRounds(const BoundModel& bound, ModelFields& fields,
                         std::unique_ptr<Rounds> rounds, int max_depth, bool tunes_depth,
                         TestSwitches switches)
    : bound_(bound),
      fields_(fields),
      rounds_(std::move(rounds)),
      max_depth_(max_depth),
      tunes_depth_(tunes_depth),
      switches_(switches),
      stopwatch_(fields.domain().workspace.stream()) {
    start_tuning();
}

// A GPU's variants depend on the size of its box.
void TunedRounds::replace(std::unique_ptr<Rounds> rounds) {
    const bool has_other_variants = rounds->stepper().variants() != stepper().variants();
    rounds_ = std::move(rounds);
    if (fields_.communicator().reduce(has_other_variants ? 1 : 0, MPI_MAX) != 0) start_tuning();
}

void TunedRounds::start_tuning() {
    std::vector<int> natural_steps(stepper().variants());
    for (int variant = 0; variant < stepper().variants(); ++variant)
        natural_steps[variant] = stepper().natural_steps(variant);
    const Communicator& all = fields_.communicator();
    const auto on_any = [&](bool is_so) { return all.reduce(is_so ? 1 : 0, MPI_MAX) != 0; };
    using enum Tuner::Setting;
    Tuner::Choices choices{switches_.variant, tunes_depth_, off, off};
    if (on_any(switches_.overlap && rounds_->has_messages()))
        choices.overlap = on_any(switches_.variant >= 0) ? on : tuned;
    if (on_any(switches_.graphs != 0 && is_on_gpu() && !bound_.type.chooses_dt()))
        choices.graphs = on_any(switches_.graphs > 0) ? on : tuned;
    choices.retimes_variants = !on_any(is_on_gpu());
    tuner_.emplace(all, std::move(natural_steps), max_depth_, choices);
}

std::string TunedRounds::describe_variant() const {
    return stepper().describe(tuner_->variant()) +
           (tuner_->takes_graphs() && is_on_gpu()           ? ", as CUDA graphs"
            : tuner_->overlaps() && rounds_->has_messages() ? ", beside the exchange"
                                                            : "");
}

std::string TunedRounds::why_not_fused() const {
    if (bound_.type.chooses_dt() && (is_on_gpu() || bound_.type.stage_count() == 1))
        return "the model has a stable_dt, so each step needs all of the one before";
    const int depth = tuner_->depth();
    const char* const short_rounds =
        depth == max_depth_
            ? "the depth is too small, as --depth or the thinnest rank's halo limits it"
        : tuner_->is_held_by_events() ? "events come too often"
                                      : "a greater depth was slower";
    if (!is_on_gpu()) return depth * bound_.type.stage_count() > 1 ? "" : short_rounds;
    const std::vector<FusedKernel>& compiled = bound_.kernels.fused;
    if (stepper().fused_steps(tuner_->variant(), depth, false) > 0) return "";
    if (compiled.empty()) return bound_.kernels.why_not_fused;
    // The variants were timed before the depth was lowered.
    const int timed = tuner_->is_held_by_events() ? depth : max_depth_;
    if (stepper().fused_steps(0, timed, false) > 0 &&
        stepper().fused_steps(tuner_->variant(), timed, false) == 0)
        return "single stages were faster";
    if (std::ranges::min(compiled, {}, &FusedKernel::steps).steps > depth) return short_rounds;
    return "no fused kernel suits this GPU and grid: an offset or index may not be a constant";
}

int TunedRounds::advance(Index step, Index available, const Marks* marks) {
    const Stream& stream = fields_.domain().workspace.stream();
    fields_.need_medium_terms();
    const Tuner::Round round = tuner_->next(available);
    double start = 0, waited = 0;
    if (round.timed) {
        stream.wait();
        waited = stopwatch_.totals().waiting;
        start = wall_seconds();
    }
    if (fields_.version() != version_) rounds_->note_change();
    rounds_->advance(step, round, marks, stopwatch_);
    fields_.note_steps();
    version_ = fields_.version();
    if (round.timed) {
        stream.wait();
        double seconds = wall_seconds() - start;
        // Untimed, the host captures the next graph while the device runs this one.
        if (const double capture = rounds_->capture_seconds(); available > round.steps)
            seconds = std::max(capture, seconds - capture);
        tuner_->record(seconds, seconds - (stopwatch_.totals().waiting - waited));
    }
    return round.steps;
}

}  // namespace halogen::detail
