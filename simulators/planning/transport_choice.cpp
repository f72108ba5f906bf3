#include <atomic>
#include <cmath>
#include <cstdio>

#include <halogen/comm/links/link_check.hpp>
#include <halogen/comm/transport/nccl_ranks.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/core/wall_clock.hpp>
#include <halogen/simulators/planning/transport_choice.hpp>

namespace halogen::detail {

struct DroppedLinkWarning {
    std::atomic<bool> given{false};
};

namespace {

bool on_any(const Communicator& ranks, bool is_so) {
    return ranks.reduce(is_so ? 1 : 0, MPI_MAX) != 0;
}

bool any_uses_nccl(const Communicator& ranks, const Links& links) {
    return on_any(ranks, std::ranges::count(links.transports(), Transport::nccl) > 0);
}

/// Collective. This rank's links under each scheme, leaving out a scheme that gives all ranks the
/// same links as an earlier one.
std::vector<Links> distinct_links(const Machine& machine, const DistributedFields& fields) {
    const Communicator& ranks = fields.domain().ranks.placed;
    std::vector<Links> distinct;
    for (const Scheme& scheme : schemes_for(machine)) {
        Links links = links_of(machine, scheme, ranks.rank(), fields.halo());
        if (std::ranges::all_of(distinct, [&](const Links& known) {
                return on_any(ranks, known.kinds != links.kinds);
            }))
            distinct.push_back(std::move(links));
    }
    return distinct;
}

/// Collective. The least of a few trials, since the first also opens the links.
double exchange_seconds(DistributedFields& fields, std::span<const HaloPart> parts) {
    double least = HUGE_VAL;
    for (int trial = 0; trial < 4; ++trial) {
        const double start = wall_seconds();
        fields.exchange(parts);
        fields.domain().workspace.stream().wait();
        least = std::min(least, fields.communicator().reduce(wall_seconds() - start, MPI_MAX));
    }
    return least;
}

/// Collective.
const Links& fastest(std::span<const Links> candidates, DistributedFields& fields,
                     std::span<const HaloPart> parts) {
    const Links* best = candidates.data();
    double least = HUGE_VAL;
    for (const Links& links : candidates) {
        try {
            allocate_or_refuse(fields.domain(), 0, [&] {
                fields.use_links(links);
                fields.reserve_exchange(parts);
            });
        } catch (const InputError&) {
            continue;  // Another may need less memory.
        }
        if (const double seconds = exchange_seconds(fields, parts); seconds < least) {
            least = seconds;
            best = &links;
        }
    }
    return *best;
}

/// Collective. Connects NCCL for the candidates that need it, and drops them if that fails. The
/// first candidate needs it only if it was asked for, and then a failure is thrown.
std::shared_ptr<NcclRanks> connect_nccl(std::vector<Links>& candidates, const Machine& machine,
                                        const Communicator& ranks) {
    const auto needs_nccl = [&](const Links& links) { return any_uses_nccl(ranks, links); };
    if (std::ranges::none_of(candidates, needs_nccl)) return nullptr;
    try {
        auto nccl = NcclRanks::connect(ranks, nccl_members(machine));
        for (Links& links : candidates)
            if (needs_nccl(links)) links.nccl = nccl;
        return nccl;
    } catch (const Error&) {
        if (needs_nccl(candidates[0])) throw;
        std::erase_if(candidates, needs_nccl);
        return nullptr;
    }
}

/// Collective. Stages each link that fails its test, and says so once, since it is then slower.
void drop_failing_links(std::span<Links> candidates, const DistributedFields& fields,
                        Transport asked) {
    const Communicator& ranks = fields.domain().ranks.placed;
    Workspace& workspace = fields.domain().workspace;
    const TransportSite site{ranks, workspace.cells(), *workspace.host(), workspace.urgent()};
    for (Links& links : candidates) {
        const std::string dropped = check_links(links, fields.halo(), asked, site);
        const int first = ranks.reduce(dropped.empty() ? ranks.size() : ranks.rank(), MPI_MIN);
        if (first < ranks.size() && !process_wide<DroppedLinkWarning>().given.exchange(true) &&
            first == ranks.rank())
            std::fprintf(stderr, "halogen: warning: %s, so halos take another way\n",
                         dropped.c_str());
    }
}

}  // namespace

void choose_transport(DistributedFields& fields, Transport asked, std::span<const HaloPart> parts) {
    const Domain& domain = fields.domain();
    const Communicator& ranks = domain.ranks.placed;
    domain.ranks.all.agree([&] {
        if (asked != Transport::direct || mpi_takes_device_pointers()) return;
        throw InputError(
            "the direct transport needs a CUDA-aware MPI, and this one does not say that it is");
    });
    const bool on_gpu = domain.workspace.space() == Space::device;
    if (!on_any(ranks, on_gpu && fields.halo().has(Beyond::rank))) return;
    const Machine machine = survey_machine(domain.ranks, fields.halo(), on_gpu, asked);
    if (const std::string why = refusal_on(machine); !why.empty()) throw InputError(why);

    std::vector<Links> candidates = distinct_links(machine, fields);
    const std::shared_ptr<NcclRanks> nccl = connect_nccl(candidates, machine, ranks);
    drop_failing_links(candidates, fields, asked);
    fields.use_links(candidates.size() == 1 ? candidates[0] : fastest(candidates, fields, parts));
    // It holds much device memory, and here all ranks can free it together.
    if (!any_uses_nccl(ranks, fields.links()) && nccl) nccl->abort();
}

}  // namespace halogen::detail
