#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <set>

#include <fmt/format.h>

#include <halogen/comm/links/link_check.hpp>
#include <halogen/comm/transport/nccl_ranks.hpp>
#include <halogen/core/error.hpp>
#include <halogen/storage/copy/strided_copy.hpp>

namespace halogen::detail {
namespace {

/// MPI libraries send short messages by another path than halos, so this is well above that size.
constexpr Index pattern_bytes = Index{256} << 10, pattern_words = pattern_bytes / Message::word;

std::uint64_t pattern_word(std::uint64_t seed, int from, int to, Index word) {
    const std::uint64_t link = static_cast<std::uint64_t>(from) << 32 | static_cast<unsigned>(to);
    return ((seed ^ link) + static_cast<std::uint64_t>(word)) * 0x9e3779b97f4a7c15;
}

/// A small exchange with the neighbours that some transports serve. As with real halos, a kernel
/// packs and unpacks, and all transports start before any finishes.
class PatternExchange {
public:
    explicit PatternExchange(const TransportSite& site) : site_(site) {}

    void add(Transport kind, const Links& links, const std::set<int>& neighbours,
             const std::function<decltype(make_transport)>& make) {
        Leg leg;
        for (const int peer : neighbours)
            if (links.to(peer) == kind)
                leg.messages.push_back(
                    {peer, std::ssize(leg.messages) * pattern_bytes, pattern_bytes});
        if (leg.messages.empty()) return;
        leg.words = site_.host.acquire(leg.messages.back().end());
        leg.transport = make(kind, site_, leg.messages.back().end(), links.nccl.get());
        leg.route = leg.transport->route(leg.messages, leg.messages);
        legs_.push_back(std::move(leg));
    }

    /// Adds the neighbours whose pattern arrived damaged to `failed`. It sends two patterns, since
    /// the peer transport has two inboxes.
    void run(std::uint64_t first_seed, std::set<int>& failed) {
        const int rank = site_.ranks.rank();
        for (const std::uint64_t seed : {first_seed, ~first_seed}) {
            for_each_word([&](int peer, Index i, std::uint64_t& word) {
                word = pattern_word(seed, rank, peer, i);
            });
            for (const Leg& leg : legs_) leg.route->prepare();
            move_words(true);
            for (const Leg& leg : legs_) leg.route->start();
            for (const Leg& leg : legs_) leg.route->finish();
            move_words(false);
            for_each_word([&](int peer, Index i, std::uint64_t word) {
                if (word != pattern_word(seed, peer, rank, i)) failed.insert(peer);
            });
        }
    }

private:
    struct Leg {
        std::vector<Message> messages;
        Pool::Block words;  ///< On the host: what goes out, and then what has come.
        std::unique_ptr<HaloTransport> transport;
        std::unique_ptr<Route> route;

        std::uint64_t* words_of(const Message& message) const {
            return static_cast<std::uint64_t*>(words.data()) + message.offset / Message::word;
        }
    };

    template <class Visit>
    void for_each_word(Visit visit) {
        for (const Leg& leg : legs_)
            for (const Message& message : leg.messages)
                for (Index i = 0; i < pattern_words; ++i)
                    visit(message.peer, i, leg.words_of(message)[i]);
    }

    void move_words(bool pack) {
        std::vector<StridedCopy> copies;
        for (const Leg& leg : legs_) {
            for (const Message& message : leg.messages) {
                void* const own = leg.words_of(message);
                copies.push_back({.to = pack ? leg.route->outbox(message) : own,
                                  .from = pack ? own : leg.route->inbox(message),
                                  .element_size = Message::word,
                                  .extent = {pattern_words, 1, 1, 1},
                                  .to_stride = {1},
                                  .from_stride = {1}});
            }
        }
        copy_batch(copies, site_.cells.space(), site_.stream);
        site_.stream.wait();
    }

    const TransportSite& site_;
    std::vector<Leg> legs_;
};

/// Collective. The neighbours to which the link failed, in either direction.
std::set<int> failed_links(const Links& links, const std::set<int>& neighbours, Transport asked,
                           const TransportSite& site,
                           const std::function<decltype(make_transport)>& make) {
    const Communicator& ranks = site.ranks;
    // The seed is new each time, as a buffer may still hold the pattern of an earlier check.
    const auto seed = ranks.broadcast<std::uint64_t>(std::random_device()());
    PatternExchange by_mpi(site), by_nccl(site);
    ranks.agree([&] {
        for (const Transport kind : {Transport::staged, Transport::direct, Transport::peer})
            by_mpi.add(kind, links, neighbours, make);
        by_nccl.add(Transport::nccl, links, neighbours, make);
    });
    std::set<int> failed;
    by_mpi.run(seed, failed);

    // NCCL connects in its first exchange, and may fail or run out of time there. No rank waits for
    // MPI's messages meanwhile, so all can go on without it.
    const bool needs_nccl = ranks.reduce(asked == Transport::nccl ? 1 : 0, MPI_MAX) != 0;
    try {
        ranks.agree([&] { by_nccl.run(seed, failed); });
    } catch (const Error&) {
        if (links.nccl) links.nccl->abort();
        site.stream.wait();  // Until NCCL's kernel has let go of the buffers.
        if (needs_nccl) throw;
        for (const auto& [peer, kind] : links.kinds)
            if (kind == Transport::nccl) failed.insert(peer);
    }

    // Every rank takes its neighbours in rising order, so these blocking calls cannot deadlock.
    for (const int peer : neighbours) {
        int has_failed = failed.contains(peer) ? 1 : 0;
        check_mpi(MPI_Sendrecv_replace(&has_failed, 1, MPI_INT, peer, 0, peer, 0, ranks.handle(),
                                       MPI_STATUS_IGNORE),
                  "MPI_Sendrecv_replace");
        if (has_failed != 0) failed.insert(peer);
    }
    return failed;
}

std::string failure_text(const Links& links, int rank, int peer) {
    constexpr std::array names{"auto", "staged", "direct", "peer", "nccl"};
    return fmt::format(
        "a test pattern did not get through the {} transport between ranks {} and {}",
        names[static_cast<int>(links.to(peer))], rank, peer);
}

}  // namespace

std::string check_links(Links& links, const Halo& halo, Transport asked, const TransportSite& site,
                        const std::function<decltype(make_transport)>& make) {
    const Communicator& ranks = site.ranks;
    std::set<int> neighbours;
    for (const auto& [direction, rank] : halo.neighbours()) neighbours.insert(rank);
    const std::set<int> failed = failed_links(links, neighbours, asked, site, make);
    if (ranks.reduce(failed.empty() ? 0 : 1, MPI_MAX) == 0) return "";

    std::string dropped;
    ranks.agree([&] {
        for (const int peer : failed) {
            if (links.to(peer) == Transport::staged) continue;
            if (dropped.empty()) dropped = failure_text(links, ranks.rank(), peer);
            if (links.to(peer) == asked)
                throw InputError(
                    failure_text(links, ranks.rank(), peer) +
                    ", as may happen with an IOMMU: --transport auto takes what works");
            links.kinds[peer] = Transport::staged;
        }
    });
    const std::set<int> broken = failed_links(links, neighbours, asked, site, make);
    ranks.agree([&] {
        if (!broken.empty())
            throw Error(failure_text(links, ranks.rank(), *broken.begin()) +
                        ": MPI or the hardware corrupts data");
    });
    return dropped;
}

}  // namespace halogen::detail
