#include <halogen/comm/transport/nccl_ranks.hpp>
#include <halogen/core/error.hpp>

#if HALOGEN_HAS_NCCL

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

#include <dlfcn.h>
#include <fmt/format.h>
#include <nccl.h>

#include <halogen/core/wall_clock.hpp>

namespace halogen::detail {
namespace {

void* nccl_symbol(const char* name) {
    static void* library = nullptr;
    if (library == nullptr) library = dlopen("libnccl.so.2", RTLD_NOW);
    void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
    if (symbol == nullptr)
        throw InputError(fmt::format("the nccl transport needs NCCL 2.14 or later: {}", dlerror()));
    return symbol;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares that name.
#define HALOGEN_NCCL_FUNCTION(name) \
    decltype(&::name) name = reinterpret_cast<decltype(&::name)>(nccl_symbol(#name))
// NOLINTEND(bugprone-macro-parentheses)

struct NcclLibrary {
    HALOGEN_NCCL_FUNCTION(ncclGetUniqueId);
    HALOGEN_NCCL_FUNCTION(ncclCommInitRankConfig);
    HALOGEN_NCCL_FUNCTION(ncclCommGetAsyncError);
    HALOGEN_NCCL_FUNCTION(ncclCommFinalize);
    HALOGEN_NCCL_FUNCTION(ncclCommDestroy);
    HALOGEN_NCCL_FUNCTION(ncclCommAbort);
    HALOGEN_NCCL_FUNCTION(ncclGetErrorString);
    HALOGEN_NCCL_FUNCTION(ncclGroupStart);
    HALOGEN_NCCL_FUNCTION(ncclGroupEnd);
    HALOGEN_NCCL_FUNCTION(ncclSend);
    HALOGEN_NCCL_FUNCTION(ncclRecv);
};

/// It does not block, as a call that did could not be ended when another rank fails.
class LoadedNccl final : public NcclRanks {
public:
    explicit LoadedNccl(std::vector<int> members) : members_(std::move(members)) {}
    LoadedNccl(const LoadedNccl&) = delete;
    LoadedNccl& operator=(const LoadedNccl&) = delete;

    // What this rank has sent may not have left it yet, and an abort would lose that.
    ~LoadedNccl() override {
        try {
            if (std::uncaught_exceptions() > 0) end_at_once();
            if (ranks_ == nullptr) return;
            complete(nccl_.ncclCommFinalize(ranks_), seconds_to_end);
            nccl_.ncclCommDestroy(ranks_);
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has been aborted instead.
        }
    }

    ncclUniqueId make_id() {
        ncclUniqueId id{};
        check(nccl_.ncclGetUniqueId(&id));
        return id;
    }

    void join(const ncclUniqueId& id, int rank) {
        ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
        config.blocking = 0;
        complete(nccl_.ncclCommInitRankConfig(&ranks_, static_cast<int>(members_.size()), id,
                                              number_of(rank), &config),
                 seconds_to_join);
    }

    void trade(std::span<const Parcel> sends, std::span<const Parcel> receives,
               const Mailboxes& boxes, const Stream& stream) override {
        if (ranks_ == nullptr) throw Error("NCCL has failed before");
        check(nccl_.ncclGroupStart());
        // The group must end whatever happens, and its end reports any failure in it.
        for (const Parcel& out : sends)
            nccl_.ncclSend(boxes.outbox(out), out.bytes, ncclChar, number_of(out.peer), ranks_,
                           stream);
        for (const Parcel& in : receives)
            nccl_.ncclRecv(boxes.inbox(in), in.bytes, ncclChar, number_of(in.peer), ranks_, stream);
        complete(nccl_.ncclGroupEnd(), HUGE_VAL);
    }

    // Kernels also end when they fail, so the last look comes after they have.
    void wait_for(const Event& event) override {
        for (bool done = false; !done; std::this_thread::yield()) {
            done = event.done();
            check(state());
        }
    }

private:
    static constexpr double seconds_to_join = 120, seconds_to_end = 10;

    int number_of(int rank) const {
        return static_cast<int>(std::ranges::lower_bound(members_, rank) - members_.begin());
    }

    ncclResult_t state() const {
        ncclResult_t state = ncclSuccess;
        const ncclResult_t status = nccl_.ncclCommGetAsyncError(ranks_, &state);
        return status != ncclSuccess ? status : state;
    }

    void complete(ncclResult_t status, double seconds) {
        for (const double start = wall_seconds(); status == ncclInProgress; status = state()) {
            if (wall_seconds() - start > seconds)
                fail(fmt::format("the other ranks did not answer in {} s", seconds));
            std::this_thread::yield();
        }
        check(status);
    }

    void check(ncclResult_t status) {
        if (status != ncclSuccess && status != ncclInProgress)
            fail(nccl_.ncclGetErrorString(status));
    }

    [[noreturn]] void fail(const std::string& why) {
        end_at_once();
        throw Error(fmt::format("NCCL failed: {}; NCCL_DEBUG=WARN tells more", why));
    }

    void end_at_once() {
        if (ranks_ != nullptr) nccl_.ncclCommAbort(std::exchange(ranks_, nullptr));
    }

    NcclLibrary nccl_;
    std::vector<int> members_;
    ncclComm_t ranks_ = nullptr;
};

}  // namespace

std::shared_ptr<NcclRanks> NcclRanks::connect(const Communicator& ranks, std::vector<int> members) {
    const int first = members.front();
    std::shared_ptr<LoadedNccl> nccl;
    ncclUniqueId id{};
    ranks.agree([&] {
        if (std::ranges::binary_search(members, ranks.rank()))
            nccl = std::make_shared<LoadedNccl>(std::move(members));
        if (ranks.rank() == first) id = nccl->make_id();
    });
    id = ranks.broadcast(id, first);
    ranks.agree([&] {
        if (nccl) nccl->join(id, ranks.rank());
    });
    return nccl;
}

}  // namespace halogen::detail

#else

std::shared_ptr<halogen::detail::NcclRanks> halogen::detail::NcclRanks::connect(const Communicator&,
                                                                                std::vector<int>) {
    throw InputError("the nccl transport needs a Halogen that was built with CUDA and nccl.h");
}

#endif
