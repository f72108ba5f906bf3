#pragma once

#include <vector>

#include <halogen/comm/transport/halo_transport.hpp>

namespace halogen::detail {

/// What the routes through MPI share. All that goes to one rank is cut into *chunks*, so that a
/// GPU's end can copy some while others travel, and each chunk has a persistent request.
class MpiRoute : public Route {
public:
    /// Parcels are packed in `packed`, and MPI sends and receives them in `posted`.
    MpiRoute(const Communicator& ranks, std::span<const Parcel> sends,
             std::span<const Parcel> receives, const Mailboxes& packed, const Mailboxes& posted);
    MpiRoute(const MpiRoute&) = delete;
    MpiRoute& operator=(const MpiRoute&) = delete;
    ~MpiRoute() override;

    std::byte* outbox(const Parcel& parcel) final { return packed_.outbox(parcel); }
    std::byte* inbox(const Parcel& parcel) final { return packed_.inbox(parcel); }

protected:
    struct Chunk : Parcel {
        int number;  ///< Among those of its rank.
    };

    /// The ranks take turns.
    const std::vector<Chunk>& sends() const { return sends_; }
    const std::vector<Chunk>& receives() const { return receives_; }

    void start_all();
    void start_receives();
    void start_send(int chunk);
    void test_all();
    /// The chunks that have come since the last call; with `wait`, one at least.
    std::span<const int> arrivals(bool wait);
    void wait_all();

private:
    static std::vector<Chunk> chunks_of(std::span<const Parcel> parcels);

    std::vector<Chunk> sends_, receives_;
    const Mailboxes& packed_;
    std::vector<MPI_Request> requests_;  ///< The receives, then the sends.
    std::vector<int> arrived_;
};

}  // namespace halogen::detail
