#include <halogen/core/error.hpp>
#include <halogen/core/wall_clock.hpp>
#include <halogen/simulators/loop/pacer.hpp>
#include <halogen/simulators/planning/field_plan.hpp>
#include <halogen/simulators/planning/transport_choice.hpp>
#include <halogen/simulators/stepping/cuda/cuda_stepper.hpp>

namespace halogen::detail {

Pacer::Pacer(const BoundModel& bound, ModelFields& fields, const Domain& domain,
             const Decomposition& shares, const TestOptions& options)
    : bound_(bound),
      fields_(fields),
      switches_(options.switches),
      max_depth_(shares.max_depth),
      tunes_depth_(domain.ranks.all.reduce(options.depth, MPI_MAX) == 0 && shares.has_halos),
      stopwatch_(domain.workspace.stream()) {
    const Communicator& all = domain.ranks.all;
    const double start = wall_seconds();
    fields.start_with(nullptr, max_depth_);
    all.agree([&] {
        fuses_ = !usable_fused_kernels(bound.kernels, domain.owned().count(), max_depth_).empty();
    });
    fields.start_with(allocate(domain), max_depth_);
    // A move allocates as much, and copies it.
    balancer_.expect_move_seconds(2 * all.reduce(wall_seconds() - start, MPI_MAX));
    choose_transport(fields.stored(), options.transport,
                     halo_for_round(bound.type, bound.boundaries, max_depth_));
    rounds_ = rounds_for(fields.stored());
    start_tuning();
}

std::unique_ptr<DistributedFields> Pacer::allocate(const Domain& domain) {
    const auto storage = [&](bool fuses) {
        return plan_storage(bound_.type, bound_.boundaries, max_depth_, fuses);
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

std::unique_ptr<Rounds> Pacer::rounds_for(DistributedFields& stored) const {
    std::unique_ptr<Rounds> rounds;
    allocate_or_refuse(stored.domain(), 0, [&] {
        stored.reserve_exchange(halo_for_round(bound_.type, bound_.boundaries, max_depth_));
        stored.reserve_exchange(halo_for_media(bound_.type, bound_.boundaries, max_depth_));
        stored.reserve_exchange(halo_for_observers(bound_.type));
        rounds = std::make_unique<Rounds>(bound_, stored, max_depth_, fuses_);
    });
    return rounds;
}

void Pacer::start_tuning() {
    tuner_.emplace(fields_.communicator(), stepper().variants(), switches_.variant, max_depth_,
                   tunes_depth_);
}

int Pacer::advance(Index step, Index available) {
    const Stream& stream = fields_.domain().workspace.stream();
    fields_.need_media_halos();
    const Tuner::Round round = tuner_->next(available);
    double start = 0, waited = 0;
    if (round.timed) {
        stream.wait();
        waited = stopwatch_.totals().waiting;
        start = wall_seconds();
    }
    rounds_->advance(step, round.steps, round.variant, round.overlap && switches_.overlap,
                     stopwatch_);
    fields_.note_steps();
    if (round.timed) {
        stream.wait();
        const double seconds = wall_seconds() - start;
        tuner_->record(seconds, seconds - (stopwatch_.totals().waiting - waited));
    }
    return round.steps;
}

std::optional<RoundSeconds> Pacer::round_seconds() {
    if (!rounds_->has_messages()) return std::nullopt;
    const auto [computing, waiting] = stopwatch_.totals();
    return RoundSeconds{computing, waiting};
}

void Pacer::balance(double windows) {
    const Communicator all = fields_.communicator();
    const auto partition = balancer_.propose(
        fields_.domain().ranks.placed, fields_.domain().partition, stopwatch_.totals().computing,
        max_depth_ * std::max(bound_.type.reach(), 1), windows);
    if (!partition) return;

    const double start = wall_seconds();
    std::unique_ptr<DistributedFields> moved;
    std::unique_ptr<Rounds> rounds;
    try {
        moved = fields_.stored().moved_to(*partition);
        rounds = rounds_for(*moved);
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
