#pragma once

#include <memory>
#include <span>
#include <vector>

#include <halogen/comm/transport/halo_transport.hpp>
#include <halogen/storage/device/event.hpp>

namespace halogen::detail {

/// An NCCL communicator. The library is loaded when the first is made. A call that fails aborts
/// it, and throws Error.
///
/// ncclCommDestroy is collective, but ranks may drop a simulator at different times, as when one
/// keeps a view of it. So the destructor calls no NCCL, and leaves the communicator to the next
/// `connect` of the same ranks.
class NcclRanks {
public:
    /// Collective. `members` are in ascending order, and each has a GPU of its own. The others get
    /// null. Throws Error on all ranks. NCCL has so many seconds to start, and as many again for
    /// the first exchange with a peer, in which it connects to it.
    static std::shared_ptr<NcclRanks> connect(const Communicator& ranks,
                                              const std::vector<int>& members,
                                              double seconds_to_connect = 120);

    virtual ~NcclRanks() = default;

    /// Queues them all at once. Their peers are numbered as in `ranks`, and each comes once.
    virtual void send_and_receive(std::span<const Message> sends, std::span<const Message> receives,
                                  const MessageBuffers& buffers, const Stream& stream) = 0;
    /// As `event.wait()`, which would never return if an exchange before it had failed.
    virtual void wait_for(const Event& event) = 0;
    /// Frees it for good, and loses what is under way. All members call it.
    virtual void abort() = 0;
};

}  // namespace halogen::detail
