#include <algorithm>

#include <halogen/comm/transport/mpi_route.hpp>

namespace halogen::detail {

std::vector<MpiRoute::Chunk> MpiRoute::chunks_of(std::span<const Message> messages) {
    // A chunk's number is its tag, and MPI promises no more than 32,767 of those.
    constexpr Index most_chunks = 4096, usual_bytes = 1 << 20;
    std::vector<Chunk> chunks;
    for (const Message& all : joined_by_peer(messages)) {
        const Index bytes = usual_bytes * ceil_div(all.bytes, usual_bytes * most_chunks);
        for (Index done = 0; done < all.bytes; done += bytes)
            chunks.push_back({{all.peer, all.offset + done, std::min(bytes, all.bytes - done)},
                              static_cast<int>(done / bytes)});
    }
    std::ranges::stable_sort(chunks, {}, &Chunk::number);
    return chunks;
}

MpiRoute::MpiRoute(const Communicator& ranks, std::span<const Message> sends,
                   std::span<const Message> receives, const MessageBuffers& packed,
                   const MessageBuffers& posted)
    : sends_(chunks_of(sends)),
      receives_(chunks_of(receives)),
      packed_(packed),
      arrived_(receives_.size()) {
    const auto words = [](const Chunk& chunk) {
        return static_cast<int>(chunk.bytes / Message::word);
    };
    for (const Chunk& chunk : receives_)
        check_mpi(MPI_Recv_init(posted.inbox(chunk), words(chunk), MPI_UINT64_T, chunk.peer,
                                chunk.number, ranks.handle(), &requests_.emplace_back()),
                  "MPI_Recv_init");
    for (const Chunk& chunk : sends_)
        check_mpi(MPI_Send_init(posted.outbox(chunk), words(chunk), MPI_UINT64_T, chunk.peer,
                                chunk.number, ranks.handle(), &requests_.emplace_back()),
                  "MPI_Send_init");
}

MpiRoute::~MpiRoute() {
    int finished = 0;
    MPI_Finalized(&finished);
    for (MPI_Request& request : requests_)
        if (finished == 0 && request != MPI_REQUEST_NULL) MPI_Request_free(&request);
}

void MpiRoute::start_all() {
    check_mpi(MPI_Startall(static_cast<int>(requests_.size()), requests_.data()), "MPI_Startall");
}

void MpiRoute::start_receives() {
    check_mpi(MPI_Startall(static_cast<int>(receives_.size()), requests_.data()), "MPI_Startall");
}

void MpiRoute::start_send(int chunk) {
    check_mpi(MPI_Start(&requests_[receives_.size() + chunk]), "MPI_Start");
}

void MpiRoute::test_all() {
    int done = 0;
    check_mpi(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done,
                          MPI_STATUSES_IGNORE),
              "MPI_Testall");
}

std::span<const int> MpiRoute::arrivals(bool wait) {
    int count = 0;
    check_mpi(
        (wait ? MPI_Waitsome : MPI_Testsome)(static_cast<int>(receives_.size()), requests_.data(),
                                             &count, arrived_.data(), MPI_STATUSES_IGNORE),
        wait ? "MPI_Waitsome" : "MPI_Testsome");
    return std::span(arrived_).first(count == MPI_UNDEFINED ? 0 : count);
}

void MpiRoute::wait_all() {
    check_mpi(
        MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE),
        "MPI_Waitall");
}

}  // namespace halogen::detail
