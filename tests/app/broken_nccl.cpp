// Stands in for libnccl.so.2. It moves nothing. Rank 1's link breaks after some trades or, with
// BROKEN_FROM_THE_START in the environment, at once.

#include <cstdlib>

namespace {

constexpr int success = 0, remote_error = 6;
struct UniqueId {
    char bytes[128];
};
bool is_second = false;
int trades = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NCCL's names.
extern "C" {

int ncclCommInitRankConfig(void** ranks, int /*count*/, UniqueId /*id*/, int rank,
                           void* /*config*/) {
    *ranks = &trades;
    is_second = rank == 1;
    return is_second && std::getenv("BROKEN_FROM_THE_START") != nullptr ? remote_error : success;
}

int ncclCommGetAsyncError(void* /*ranks*/, int* state) {
    *state = is_second && trades > 30 ? remote_error : success;
    return success;
}

int ncclGroupEnd() {
    ++trades;
    return success;
}

const char* ncclGetErrorString(int /*status*/) { return "the link broke"; }
int ncclGetUniqueId(UniqueId* /*id*/) { return success; }
int ncclCommFinalize(void* /*ranks*/) { return success; }
int ncclCommDestroy(void* /*ranks*/) { return success; }
int ncclCommAbort(void* /*ranks*/) { return success; }
int ncclGroupStart() { return success; }
int ncclSend() { return success; }
int ncclRecv() { return success; }
}
// NOLINTEND(readability-identifier-naming)
