#include <halogen/comm/transport/mpi_route.hpp>

namespace halogen::detail {

MpiRoute::MpiRoute(const Communicator& ranks, std::span<const Parcel> sends,
                   std::span<const Parcel> receives, const Mailboxes& packed,
                   const Mailboxes& posted)
    : sends_(sends.begin(), sends.end()),
      receives_(receives.begin(), receives.end()),
      packed_(packed) {
    const auto words = [](const Parcel& parcel) {
        return static_cast<int>(parcel.bytes / Parcel::word);
    };
    for (const Parcel& parcel : receives)
        check_mpi(MPI_Recv_init(posted.inbox(parcel), words(parcel), MPI_UINT64_T, parcel.peer,
                                parcel.tag, ranks.handle(), &requests_.emplace_back()),
                  "MPI_Recv_init");
    for (const Parcel& parcel : sends)
        check_mpi(MPI_Send_init(posted.outbox(parcel), words(parcel), MPI_UINT64_T, parcel.peer,
                                parcel.tag, ranks.handle(), &requests_.emplace_back()),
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

void MpiRoute::start_send(int parcel) {
    check_mpi(MPI_Start(&requests_[receives_.size() + parcel]), "MPI_Start");
}

void MpiRoute::test_all() {
    int done = 0;
    check_mpi(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done,
                          MPI_STATUSES_IGNORE),
              "MPI_Testall");
}

int MpiRoute::wait_for_any_receive() {
    int parcel = 0;
    check_mpi(MPI_Waitany(static_cast<int>(receives_.size()), requests_.data(), &parcel,
                          MPI_STATUS_IGNORE),
              "MPI_Waitany");
    return parcel;
}

void MpiRoute::wait_all() {
    check_mpi(
        MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE),
        "MPI_Waitall");
}

}  // namespace halogen::detail
