#include <numeric>

#include <halogen/fields/tracers/tracer_store.hpp>
#include <halogen/storage/copy/deep_copy.hpp>

namespace halogen::detail {
namespace {

/// Collective. `outgoing` has those for each rank.
std::vector<Tracer> exchanged(const std::vector<std::vector<Tracer>>& outgoing,
                              const Communicator& ranks) {
    // In doubles, so that an int counts all that the limit on tracers allows.
    constexpr int words = sizeof(Tracer) / sizeof(double);
    std::vector<Tracer> sent;
    std::vector<int> sent_counts, sent_starts, counts(ranks.size()), starts(ranks.size());
    for (const std::vector<Tracer>& some : outgoing) {
        sent_starts.push_back(words * static_cast<int>(sent.size()));
        sent_counts.push_back(words * static_cast<int>(some.size()));
        sent.insert(sent.end(), some.begin(), some.end());
    }
    check_mpi(
        MPI_Alltoall(sent_counts.data(), 1, MPI_INT, counts.data(), 1, MPI_INT, ranks.handle()),
        "MPI_Alltoall");
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    std::vector<Tracer> received((starts.back() + counts.back()) / words);
    check_mpi(
        MPI_Alltoallv(sent.data(), sent_counts.data(), sent_starts.data(), MPI_UINT64_T,
                      received.data(), counts.data(), starts.data(), MPI_UINT64_T, ranks.handle()),
        "MPI_Alltoallv");
    return received;
}

void move_bytes(void* to, Space to_space, const void* from, Space from_space, std::size_t bytes,
                const Workspace& workspace) {
    if (bytes == 0) return;
    workspace.stream().wait();  // See Workspace::results.
    copy_bytes(to, to_space, from, from_space, bytes, workspace.stream());
    workspace.stream().wait();
}

}  // namespace

Coord stacked_cell_of(const Tracer& tracer, const Geometry& geometry) {
    return TracerGrid{geometry, {}, {}}.cell_of(tracer.at) +
           Coord{0, 0, tracer.member * geometry.size.z};
}

std::vector<Tracer> TracerStore::download(Index first) const {
    std::vector<Tracer> found(count_ - first);
    move_bytes(found.data(), Space::host, data() + first, workspace_.space(),
               found.size() * sizeof(Tracer), workspace_);
    return found;
}

void TracerStore::append(const std::vector<Tracer>& more) {
    const Space space = workspace_.space();
    if (const std::size_t bytes = (count_ + more.size()) * sizeof(Tracer);
        bytes > tracers_.size()) {
        spare_ = {};
        Pool::Block larger = workspace_.cells().acquire(bytes + bytes / 8);
        move_bytes(larger.data(), space, data(), space, count_ * sizeof(Tracer), workspace_);
        tracers_ = std::move(larger);
        spare_ = workspace_.cells().acquire(tracers_.size());
    }
    move_bytes(data() + count_, space, more.data(), Space::host, more.size() * sizeof(Tracer),
               workspace_);
    count_ += std::ssize(more);
}

Index TracerStore::sort_by_bins(const Box& owned, const TracerGrid& grid) {
    if (count_ == 0) return 0;
    constexpr Index most_bins = 1 << 16;  // The host sums their counts.
    BinTracer op{data(), grid, owned, 1, {}, nullptr, nullptr};
    do {
        ++op.shift;
        for (int axis = 0; axis < 3; ++axis)
            op.bins[axis] = (std::max(owned.size()[axis] - 1, 0) >> op.shift) + 1;
    } while (Box{{}, op.bins}.count() > std::min(most_bins, count_));
    std::vector<unsigned> counts(Box{{}, op.bins}.count() + 1);
    const std::size_t bytes = counts.size() * sizeof(unsigned);
    const Pool::Block counters = beside_cells(counts, workspace_);
    op.counters = data_of<unsigned>(counters);
    run_op(op, count_, workspace_);

    move_bytes(counts.data(), Space::host, op.counters, workspace_.space(), bytes, workspace_);
    std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0U);
    move_bytes(op.counters, workspace_.space(), counts.data(), Space::host, bytes, workspace_);
    op.out = data_of<Tracer>(spare_);
    run_op(op, count_, workspace_);
    workspace_.stream().wait();
    std::swap(tracers_, spare_);
    return counts.back();
}

void TracerStore::sort(const Domain& domain, const TracerGrid& grid, const Geometry& geometry) {
    const Index staying = sort_by_bins(domain.owned(), grid);
    const Communicator& ranks = domain.ranks.placed;
    if (ranks.size() == 1) return;
    std::vector<std::vector<Tracer>> outgoing(ranks.size());
    for (const Tracer& tracer : download(staying))
        outgoing[domain.partition.ranks_in(cell_box(stacked_cell_of(tracer, geometry)))[0]]
            .push_back(tracer);
    count_ = staying;
    const std::vector<Tracer> arriving = exchanged(outgoing, ranks);
    ranks.agree([&] { append(arriving); });
}

}  // namespace halogen::detail
