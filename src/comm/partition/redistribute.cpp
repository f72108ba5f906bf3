#include <halogen/comm/partition/redistribute.hpp>
#include <halogen/storage/memory/allocation.hpp>

namespace halogen::detail {

void redistribute(const Communicator& communicator, const Partition& from, const Partition& to,
                  const Box& box, Coord by, Index cell_bytes,
                  const std::function<void(const Box&, void*)>& read,
                  const std::function<void(const Box&, const void*)>& write) {
    constexpr Index buffer_bytes = Index{64} << 20;
    constexpr int tag = 32767;  // Past those of the halos.
    const int self = communicator.rank();

    const auto given_by = [&](int rank) { return intersect(box, from.box_of(rank)); };
    const auto wanted_by = [&](int rank) {
        return intersect(box, shift(to.box_of(rank), Coord{} - by));
    };

    // Every rank takes its transfers in one order that all share, so blocking calls cannot deadlock
    // and one buffer is enough.
    std::vector<std::pair<int, int>> transfers;
    for (const int receiver : to.ranks_in(shift(given_by(self), by)))
        transfers.emplace_back(self, receiver);
    for (const int sender : from.ranks_in(wanted_by(self))) transfers.emplace_back(sender, self);
    std::erase(transfers, std::pair{self, self});
    // Even ranks send first. In plain order, each rank of a chain would wait for the one before it.
    std::ranges::sort(transfers, {}, [](auto pair) { return std::pair{pair.first % 2, pair}; });

    for (const auto& transfer : transfers) {
        const int sender = transfer.first, receiver = transfer.second;
        const Box moved = intersect(given_by(sender), wanted_by(receiver));
        for_each_slab(moved, buffer_bytes / cell_bytes, [&](const Box& part) {
            const Allocation buffer(Space::host, part.count() * cell_bytes);
            const auto bytes = static_cast<int>(buffer.size());
            if (sender == self) {
                read(part, buffer.data());
                check_mpi(
                    MPI_Send(buffer.data(), bytes, MPI_BYTE, receiver, tag, communicator.handle()),
                    "MPI_Send");
            } else {
                check_mpi(MPI_Recv(buffer.data(), bytes, MPI_BYTE, sender, tag,
                                   communicator.handle(), MPI_STATUS_IGNORE),
                          "MPI_Recv");
                write(shift(part, by), buffer.data());
            }
        });
    }
}

}  // namespace halogen::detail
