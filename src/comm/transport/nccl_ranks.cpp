#include <halogen/comm/transport/nccl_ranks.hpp>
#include <halogen/core/error.hpp>

#if HALOGEN_HAS_NCCL

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <exception>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include <dlfcn.h>
#include <fmt/format.h>
#include <nccl.h>

#include <halogen/core/runtime.hpp>
#include <halogen/core/wall_clock.hpp>
#include <halogen/storage/device/device.hpp>

namespace halogen::detail {

/// The communicators that no simulator uses, the newest last.
struct SpareNccl {
    struct Entry {
        ncclComm_t handle = nullptr;
        std::uint64_t serial = 0;  ///< The same on all its members, and never 0.
        std::vector<int> world_ranks;
        int device = -1;
    };

    std::mutex mutex;
    std::vector<Entry> entries;
};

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
    HALOGEN_NCCL_FUNCTION(ncclCommAbort);
    HALOGEN_NCCL_FUNCTION(ncclGetErrorString);
    HALOGEN_NCCL_FUNCTION(ncclGroupStart);
    HALOGEN_NCCL_FUNCTION(ncclGroupEnd);
    HALOGEN_NCCL_FUNCTION(ncclSend);
    HALOGEN_NCCL_FUNCTION(ncclRecv);
};

std::vector<int> world_ranks_of(const Communicator& ranks, const std::vector<int>& members) {
    MPI_Group own = MPI_GROUP_NULL, world = MPI_GROUP_NULL;
    std::vector<int> in_world(members.size());
    check_mpi(MPI_Comm_group(ranks.handle(), &own), "MPI_Comm_group");
    check_mpi(MPI_Comm_group(MPI_COMM_WORLD, &world), "MPI_Comm_group");
    check_mpi(MPI_Group_translate_ranks(own, static_cast<int>(members.size()), members.data(),
                                        world, in_world.data()),
              "MPI_Group_translate_ranks");
    for (MPI_Group* group : {&own, &world}) check_mpi(MPI_Group_free(group), "MPI_Group_free");
    return in_world;
}

/// It is in NCCL's non-blocking mode, since a blocking call could not be ended when another rank
/// fails.
class LoadedNccl final : public NcclRanks {
public:
    LoadedNccl(const Communicator& ranks, std::vector<int> members, double seconds_to_connect)
        : members_(std::move(members)),
          own_{.world_ranks = world_ranks_of(ranks, members_),
               .device = device_count() > 0 ? current_device() : -1},
          seconds_to_connect_(seconds_to_connect) {}
    LoadedNccl(const LoadedNccl&) = delete;
    LoadedNccl& operator=(const LoadedNccl&) = delete;

    ~LoadedNccl() override {
        // An exception may have left an exchange unfinished.
        if (std::uncaught_exceptions() > 0) LoadedNccl::abort();
        leave_as_spare();
    }

    /// Takes the spare communicator of that serial, or with none the newest of these members.
    /// Returns its serial, or 0 if there is none.
    std::uint64_t take_spare(std::optional<std::uint64_t> serial) {
        const std::scoped_lock lock(spare_.mutex);
        for (auto entry = spare_.entries.end(); entry != spare_.entries.begin();) {
            --entry;
            if (entry->world_ranks != own_.world_ranks || entry->device != own_.device ||
                entry->serial != serial.value_or(entry->serial))
                continue;
            own_ = std::move(*entry);
            spare_.entries.erase(entry);
            return own_.serial;
        }
        return 0;
    }

    void leave_as_spare() {
        const std::scoped_lock lock(spare_.mutex);
        if (own_.handle != nullptr) spare_.entries.push_back(own_);
        own_.handle = nullptr;
    }

    ncclUniqueId make_id() {
        ncclUniqueId id{};
        check(nccl_.ncclGetUniqueId(&id));
        return id;
    }

    void join(const ncclUniqueId& id, int rank) {
        own_.serial = std::hash<std::string_view>{}({id.internal, sizeof id.internal}) | 1;
        ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
        config.blocking = 0;
        deadline_ = wall_seconds() + seconds_to_connect_;
        complete(nccl_.ncclCommInitRankConfig(&own_.handle, static_cast<int>(members_.size()), id,
                                              number_of(rank), &config));
    }

    void send_and_receive(std::span<const Message> sends, std::span<const Message> receives,
                          const MessageBuffers& buffers, const Stream& stream) override {
        if (own_.handle == nullptr) throw Error("NCCL has failed before");
        bool connects = false;
        check(nccl_.ncclGroupStart());
        // The group must end whatever happens, and its end reports any failure in it.
        for (const Message& out : sends)
            nccl_.ncclSend(buffers.outbox(out), out.bytes, ncclChar, number_of(out.peer),
                           own_.handle, stream);
        for (const Message& in : receives) {
            nccl_.ncclRecv(buffers.inbox(in), in.bytes, ncclChar, number_of(in.peer), own_.handle,
                           stream);
            connects = connected_.insert(in.peer).second || connects;
        }
        // Later, a neighbour may be late by any time, as when it writes a file.
        deadline_ = connects ? wall_seconds() + seconds_to_connect_ : HUGE_VAL;
        complete(nccl_.ncclGroupEnd());
    }

    // Kernels also end when they fail, so NCCL's state is read once more after the event.
    void wait_for(const Event& event) override {
        for (bool done = false; !done;) {
            done = event.done();
            check(state());
            if (!done) pause();
        }
    }

    void abort() override {
        if (own_.handle != nullptr) nccl_.ncclCommAbort(std::exchange(own_.handle, nullptr));
    }

private:
    int number_of(int rank) const {
        return static_cast<int>(std::ranges::lower_bound(members_, rank) - members_.begin());
    }

    ncclResult_t state() const {
        ncclResult_t state = ncclSuccess;
        const ncclResult_t status = nccl_.ncclCommGetAsyncError(own_.handle, &state);
        return status != ncclSuccess ? status : state;
    }

    void complete(ncclResult_t status) {
        for (; status == ncclInProgress; status = state()) pause();
        check(status);
    }

    void pause() {
        if (wall_seconds() > deadline_)
            fail(fmt::format("the other ranks did not answer in {} s", seconds_to_connect_));
        std::this_thread::yield();
    }

    void check(ncclResult_t status) {
        if (status != ncclSuccess && status != ncclInProgress)
            fail(nccl_.ncclGetErrorString(status));
    }

    [[noreturn]] void fail(const std::string& why) {
        abort();
        throw Error(fmt::format("NCCL failed: {}; NCCL_DEBUG=WARN tells more", why));
    }

    NcclLibrary nccl_;
    SpareNccl& spare_ = process_wide<SpareNccl>();
    std::vector<int> members_;
    SpareNccl::Entry own_;
    std::set<int> connected_;
    double seconds_to_connect_, deadline_ = HUGE_VAL;
};

}  // namespace

std::shared_ptr<NcclRanks> NcclRanks::connect(const Communicator& ranks,
                                              const std::vector<int>& members,
                                              double seconds_to_connect) {
    const int first = members.front();
    const bool is_first = ranks.rank() == first;
    std::shared_ptr<LoadedNccl> nccl;
    ranks.agree([&] {
        if (std::ranges::binary_search(members, ranks.rank()))
            nccl = std::make_shared<LoadedNccl>(ranks, members, seconds_to_connect);
    });

    const std::uint64_t serial = ranks.broadcast(is_first ? nccl->take_spare({}) : 0, first);
    const bool has_it = serial != 0 && (is_first || !nccl || nccl->take_spare(serial) != 0);
    if (ranks.reduce(has_it ? 1 : 0, MPI_MIN) == 1) return nccl;

    ncclUniqueId id{};
    ranks.agree([&] {
        if (nccl) nccl->leave_as_spare();
        if (is_first) id = nccl->make_id();
    });
    id = ranks.broadcast(id, first);
    ranks.agree([&] {
        if (nccl) nccl->join(id, ranks.rank());
    });
    return nccl;
}

}  // namespace halogen::detail

#else

std::shared_ptr<halogen::detail::NcclRanks> halogen::detail::NcclRanks::connect(
    const Communicator&, const std::vector<int>&, double) {
    throw InputError("the nccl transport needs a Halogen that was built with CUDA and nccl.h");
}

#endif
