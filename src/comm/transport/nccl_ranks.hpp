#pragma once

#include <memory>
#include <span>
#include <vector>

#include <halogen/comm/transport/halo_transport.hpp>
#include <halogen/storage/device/event.hpp>

namespace halogen::detail {

/// An NCCL communicator. The library is loaded when the first is made. A call that fails ends the
/// communicator's work on the device, and throws Error.
class NcclRanks {
public:
    /// Collective. `members` are in ascending order, and each has a GPU of its own. The others get
    /// null. Throws Error on all ranks.
    static std::shared_ptr<NcclRanks> connect(const Communicator& ranks, std::vector<int> members);

    virtual ~NcclRanks() = default;

    /// Queues them all at once. Their peers are numbered as in `ranks`, and each comes once.
    virtual void trade(std::span<const Parcel> sends, std::span<const Parcel> receives,
                       const Mailboxes& boxes, const Stream& stream) = 0;
    /// As `event.wait()`, which would never return if a trade before it had failed.
    virtual void wait_for(const Event& event) = 0;
};

}  // namespace halogen::detail
