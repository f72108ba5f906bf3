#include <halogen/core/error.hpp>
#include <halogen/simulators/loop/allocator.hpp>
#include <halogen/simulators/planning/field_plan.hpp>
#include <halogen/simulators/stepping/cuda/cuda_stepper.hpp>

namespace halogen::detail {

std::vector<FusedKernel> Allocator::fused_kernels(const Domain& domain) const {
    const Box owned = domain.halo().owned();
    const Box stored = grow(owned, on_axes(bound_.dims(), widest_halo() + bound_.radius()));
    std::vector<FusedKernel> fused;
    domain.ranks.all.agree([&] {
        fused = usable_fused_kernels(bound_.kernels, owned.count(),
                                     Grid::length_for(stored, Space::device), max_depth_);
    });
    return fused;
}

std::unique_ptr<DistributedFields> Allocator::make_fields(const Domain& domain) {
    fuses_ = !fused_kernels(domain).empty();
    const auto storage = [&](bool fuses) {
        return plan_storage(bound_.type, domain.partition.member_box(), bound_.boundaries,
                            max_depth_, fuses);
    };
    const auto make = [&] {
        return std::make_unique<DistributedFields>(bound_.type.schema.model, domain,
                                                   storage(fuses_), std::byte(poisons_ ? 0xFF : 0));
    };
    const bool fusion_takes_memory = !std::ranges::equal(
        storage(fuses_), storage(false), {}, &FieldStorage::buffers, &FieldStorage::buffers);
    if (domain.ranks.all.reduce(fusion_takes_memory ? 1 : 0, MPI_MAX) == 0) return make();
    try {
        return make();
    } catch (const InputError&) {
        has_given_up_fusion_ = std::exchange(fuses_, false);
        return make();
    }
}

std::unique_ptr<Rounds> Allocator::make_rounds(DistributedFields& stored) const {
    std::vector<FusedKernel> fused = fused_kernels(stored.domain());
    if (!fuses_) fused.clear();
    const bool on_gpu = stored.domain().workspace.space() != Space::host;
    const bool all_on_cpus = stored.domain().ranks.all.reduce(on_gpu ? 1 : 0, MPI_MAX) == 0;
    std::unique_ptr<Rounds> rounds;
    allocate_or_refuse(stored.domain(), 0, [&] {
        const RoundPlan longest = plan_round(bound_.type, bound_.boundaries, max_depth_);
        stored.reserve_exchange(longest.halo);
        stored.reserve_exchange(longest.media);
        stored.reserve_exchange(halo_for_observers(bound_.type));
        rounds =
            std::make_unique<Rounds>(bound_, stored, max_depth_, std::move(fused), all_on_cpus);
    });
    return rounds;
}

}  // namespace halogen::detail
