#pragma once

#include <vector>

#include <halogen/comm/transport/halo_transport.hpp>

namespace halogen::detail {

/// What the routes through MPI share. All that goes to one rank is cut into *chunks*, so that a
/// GPU's end can copy some while others travel, and each chunk has a persistent request.
class MpiRoute : public Route {
public:
    /// Messages are packed and unpacked in `packed`. MPI sends and receives them in `posted`.
    MpiRoute(const Communicator& ranks, std::span<const Message> sends,
             std::span<const Message> receives, const MessageBuffers& packed,
             const MessageBuffers& posted);
    MpiRoute(const MpiRoute&) = delete;
    MpiRoute& operator=(const MpiRoute&) = delete;
    ~MpiRoute() override;

    std::byte* outbox(const Message& message) final { return packed_.outbox(message); }
    std::byte* inbox(const Message& message) final { return packed_.inbox(message); }

protected:
    struct Chunk : Message {
        int number;  ///< Among the chunks of its peer.
    };

    /// In the order of their numbers, so that no peer waits for all of another's chunks.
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
    static std::vector<Chunk> chunks_of(std::span<const Message> messages);

    std::vector<Chunk> sends_, receives_;
    const MessageBuffers& packed_;
    std::vector<MPI_Request> requests_;  ///< The receives, then the sends.
    std::vector<int> arrived_;
};

}  // namespace halogen::detail
