#pragma once

#include <vector>

#include <halogen/comm/transport/halo_transport.hpp>

namespace halogen::detail {

/// Room for parcels in some space.
struct Mailboxes {
    Mailboxes(Pool& pool, Index bytes) : out(pool.acquire(bytes)), in(pool.acquire(bytes)) {}

    std::byte* outbox(const Parcel& parcel) const {
        return static_cast<std::byte*>(out.data()) + parcel.offset;
    }
    std::byte* inbox(const Parcel& parcel) const {
        return static_cast<std::byte*>(in.data()) + parcel.offset;
    }

    Pool::Block out, in;
};

/// What the routes through MPI share: a persistent request for each parcel.
class MpiRoute : public Route {
public:
    /// Parcels are packed in `packed`, and MPI sends and receives them in `posted`.
    MpiRoute(const Communicator& ranks, std::span<const Parcel> sends,
             std::span<const Parcel> receives, const Mailboxes& packed, const Mailboxes& posted);
    MpiRoute(const MpiRoute&) = delete;
    MpiRoute& operator=(const MpiRoute&) = delete;
    ~MpiRoute() override;

    std::byte* outbox(int parcel) final { return packed_.outbox(sends_[parcel]); }
    std::byte* inbox(int parcel) final { return packed_.inbox(receives_[parcel]); }

protected:
    const std::vector<Parcel>& sends() const { return sends_; }
    const std::vector<Parcel>& receives() const { return receives_; }

    void start_all();
    void start_receives();
    void start_send(int parcel);
    void test_all();
    /// Waits for one more parcel to arrive, and says which.
    int wait_for_any_receive();
    void wait_all();

private:
    std::vector<Parcel> sends_, receives_;
    const Mailboxes& packed_;
    std::vector<MPI_Request> requests_;  ///< The receives, then the sends.
};

}  // namespace halogen::detail
