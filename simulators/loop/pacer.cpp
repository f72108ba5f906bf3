#include <halogen/core/error.hpp>
#include <halogen/core/wall_clock.hpp>
#include <halogen/simulators/loop/pacer.hpp>
#include <halogen/simulators/planning/field_plan.hpp>
#include <halogen/simulators/planning/transport_choice.hpp>
#include <halogen/simulators/stepping/cuda/cuda_stepper.hpp>

namespace halogen::detail {

Pacer::Pacer(const BoundModel& bound, ModelFields& fields, const Domain& domain,
             const Decomposition& shares, const EngineOptions& options)
    : bound_(bound),
      fields_(fields),
      switches_(options.switches),
      reach_(shares.reach),
      max_depth_(shares.max_depth),
      tunes_depth_(domain.ranks.all.reduce(options.depth, MPI_MAX) == 0 && shares.has_halos),
      stopwatch_(domain.workspace.stream()) {
    const Communicator& all = domain.ranks.all;
    const double start = wall_seconds();
    fields.start_with(nullptr, max_depth_);
    std::vector<FusedKernel> fused;
    all.agree([&] { fused = fused_kernels(domain); });
    fuses_ = !fused.empty();
    fields.start_with(allocate(domain), max_depth_);
    // A move allocates as much, and copies it.
    balancer_.expect_move_seconds(2 * all.reduce(wall_seconds() - start, MPI_MAX));
    choose_transport(fields.stored(), options.transport,
                     plan_round(bound.type, bound.boundaries, max_depth_).halo);
    rounds_ = rounds_for(fields.stored(), std::move(fused));
    start_tuning();
}

std::vector<FusedKernel> Pacer::fused_kernels(const Domain& domain) const {
    const Box stored =
        grow(domain.owned(), on_axes(bound_.dims(), max_depth_ * reach_ + bound_.radius()));
    return usable_fused_kernels(bound_.kernels, domain.owned().count(),
                                Grid::length_for(stored, Space::device), max_depth_);
}

std::unique_ptr<DistributedFields> Pacer::allocate(const Domain& domain) {
    const auto storage = [&](bool fuses) {
        return plan_storage(bound_.type, domain.partition.whole(), bound_.boundaries, max_depth_,
                            fuses);
    };
    const auto make = [&] {
        return std::make_unique<DistributedFields>(bound_.type.schema.model, domain,
                                                   storage(fuses_),
                                                   std::byte(switches_.poison ? 0xFF : 0));
    };
    const bool fusion_takes_memory = !std::ranges::equal(
        storage(fuses_), storage(false), {}, &FieldStorage::buffers, &FieldStorage::buffers);
    if (domain.ranks.all.reduce(fusion_takes_memory ? 1 : 0, MPI_MAX) == 0) return make();
    try {
        return make();
    } catch (const InputError&) {
        is_cramped_ = std::exchange(fuses_, false);
        return make();
    }
}

std::unique_ptr<Rounds> Pacer::rounds_for(DistributedFields& stored,
                                          std::vector<FusedKernel> fused) const {
    if (!fuses_) fused.clear();
    std::unique_ptr<Rounds> rounds;
    allocate_or_refuse(stored.domain(), 0, [&] {
        const RoundPlan longest = plan_round(bound_.type, bound_.boundaries, max_depth_);
        stored.reserve_exchange(longest.halo);
        stored.reserve_exchange(longest.media);
        stored.reserve_exchange(halo_for_observers(bound_.type));
        rounds = std::make_unique<Rounds>(bound_, stored, max_depth_, std::move(fused));
    });
    return rounds;
}

void Pacer::start_tuning() {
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
    tuner_.emplace(all, std::move(natural_steps), max_depth_, choices);
}

std::string Pacer::describe_variant() const {
    return stepper().describe(tuner_->variant()) +
           (tuner_->takes_graphs() && is_on_gpu()           ? ", as CUDA graphs"
            : tuner_->overlaps() && rounds_->has_messages() ? ", beside the exchange"
                                                            : "");
}

std::string Pacer::warning() const {
    if (!is_cramped_) return bound_.type.why_reads_are_ignored;
    return "the GPU has no room for the buffers that fusing steps needs, so it takes single ones";
}

std::string Pacer::why_not_fused() const {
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
    if (is_cramped_) return "the GPU has no room for the buffers that fusing steps needs";
    if (compiled.empty()) return bound_.kernels.why_not_fused;
    if (stepper().fused_steps(0, depth, false) > 0) return "single stages were faster";
    if (std::ranges::min(compiled, {}, &FusedKernel::steps).steps > depth) return short_rounds;
    return "no fused kernel suits this GPU and grid: an offset or index may not be a constant";
}

int Pacer::advance(Index step, Index available, const Marks* marks) {
    const Stream& stream = fields_.domain().workspace.stream();
    fields_.need_media_halos();
    const Tuner::Round round = tuner_->next(available);
    double start = 0, waited = 0;
    if (round.timed) {
        stream.wait();
        waited = stopwatch_.totals().waiting;
        start = wall_seconds();
    }
    rounds_->advance(step, round, marks, stopwatch_);
    fields_.note_steps();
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

std::optional<RoundSeconds> Pacer::round_seconds() {
    if (!rounds_->has_messages()) return std::nullopt;
    const auto [computing, waiting] = stopwatch_.totals();
    return RoundSeconds{computing, waiting};
}

void Pacer::balance(double windows, const std::function<void()>& before_move) {
    const Communicator all = fields_.communicator();
    const auto partition =
        balancer_.propose(fields_.domain().ranks.placed, fields_.domain().partition,
                          stopwatch_.totals().computing, max_depth_ * reach_, windows);
    if (!partition) return;
    before_move();

    const double start = wall_seconds();
    std::unique_ptr<DistributedFields> moved;
    std::unique_ptr<Rounds> rounds;
    try {
        moved = fields_.stored().moved_to(*partition);
        std::vector<FusedKernel> fused;
        all.agree([&] { fused = fused_kernels(moved->domain()); });
        rounds = rounds_for(*moved, std::move(fused));
    } catch (const InputError&) {
        return balancer_.give_up();  // There is no room for both grids, so the cuts stay.
    }
    // A GPU's variants depend on the size of its box.
    const bool other_variants = rounds->stepper().variants() != stepper().variants();
    rounds_ = std::move(rounds);
    fields_.move_to(std::move(moved));
    if (all.reduce(other_variants ? 1 : 0, MPI_MAX) != 0) start_tuning();
    balancer_.note_move(all.reduce(wall_seconds() - start, MPI_MAX));
}

}  // namespace halogen::detail
