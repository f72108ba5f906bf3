// Stands in for libnccl.so.2, for all the ranks of MPI_COMM_WORLD. It moves the bytes by MPI, from
// the host's memory or a GPU's. NCCL_FAULT in the environment chooses what goes wrong:
//
//   join     rank 1 cannot join
//   connect  the first group never ends
//   garble   what rank 1 receives from rank 0 has a wrong bit
//   later    rank 1's link breaks after some exchanges

#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

#include <dlfcn.h>
#include <mpi.h>

namespace {

constexpr int success = 0, remote_error = 6, in_progress = 7, tag = 77;

struct UniqueId {
    char bytes[128];
};

struct Transfer {
    bool is_send;
    void* data;
    int peer;
    bool is_on_gpu;
    std::vector<char> bytes;
};

std::vector<Transfer> group;
int own_rank = 0, exchanges = 0, joins = 0, aborts = 0;

bool has_fault(std::string_view fault) {
    const char* chosen = std::getenv("NCCL_FAULT");
    return chosen != nullptr && chosen == fault;
}

void copy(void* to, const void* from, const Transfer& transfer) {
    if (!transfer.is_on_gpu) {
        std::memcpy(to, from, transfer.bytes.size());
        return;
    }
    void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
    const auto wait = reinterpret_cast<int (*)()>(dlsym(driver, "cuCtxSynchronize"));
    const auto move =
        reinterpret_cast<int (*)(void*, const void*, std::size_t)>(dlsym(driver, "cuMemcpy"));
    if (wait() != 0 || move(to, from, transfer.bytes.size()) != 0 || wait() != 0) std::abort();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NCCL's names.
extern "C" {

int fake_joins() { return joins; }
int fake_aborts() { return aborts; }

int ncclGetUniqueId(UniqueId* id) {
    std::memcpy(id->bytes, &joins, sizeof joins);
    return success;
}

int ncclCommInitRankConfig(void** ranks, int /*count*/, UniqueId /*id*/, int rank,
                           void* /*config*/) {
    *ranks = &joins;
    own_rank = rank;
    exchanges = 0;
    ++joins;
    return rank == 1 && has_fault("join") ? remote_error : success;
}

int ncclCommGetAsyncError(void* /*ranks*/, int* state) {
    *state = exchanges > 0 && has_fault("connect")                   ? in_progress
             : own_rank == 1 && exchanges > 30 && has_fault("later") ? remote_error
                                                                     : success;
    return success;
}

int ncclGroupStart() {
    group.clear();
    return success;
}

int ncclSend(void* data, std::size_t count, int /*type*/, int peer, void* /*ranks*/, void* stream) {
    group.push_back({true, data, peer, stream != nullptr, std::vector<char>(count)});
    return success;
}

int ncclRecv(void* data, std::size_t count, int /*type*/, int peer, void* /*ranks*/, void* stream) {
    group.push_back({false, data, peer, stream != nullptr, std::vector<char>(count)});
    return success;
}

int ncclGroupEnd() {
    ++exchanges;
    if (has_fault("connect")) return in_progress;
    std::vector<MPI_Request> requests;
    for (Transfer& each : group) {
        const auto count = static_cast<int>(each.bytes.size());
        MPI_Request* const request = &requests.emplace_back();
        if (each.is_send) {
            copy(each.bytes.data(), each.data, each);
            MPI_Isend(each.bytes.data(), count, MPI_BYTE, each.peer, tag, MPI_COMM_WORLD, request);
        } else {
            MPI_Irecv(each.bytes.data(), count, MPI_BYTE, each.peer, tag, MPI_COMM_WORLD, request);
        }
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    for (Transfer& each : group) {
        if (each.is_send) continue;
        if (own_rank == 1 && each.peer == 0 && has_fault("garble")) each.bytes.back() ^= 1;
        copy(each.data, each.bytes.data(), each);
    }
    return success;
}

int ncclCommAbort(void* /*ranks*/) {
    ++aborts;
    return success;
}

const char* ncclGetErrorString(int /*status*/) { return "the link broke"; }
}
// NOLINTEND(readability-identifier-naming)
