#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include <halogen/comm/communicator.hpp>
#include <halogen/comm/halo.hpp>
#include <halogen/storage/event.hpp>
#include <halogen/storage/field_view.hpp>
#include <halogen/storage/pool.hpp>
#include <halogen/storage/stream.hpp>

namespace halogen::detail {

/// Whether the MPI library says that it takes device pointers.
bool mpi_takes_device_pointers();

/// Fills a rank's halos from its neighbours and, on unsplit periodic axes, from itself.
///
/// All fields for one neighbour travel in one message, with one launch to pack all messages and one
/// to unpack them. Messages are the same whatever the back end, so CPU and GPU ranks can mix.
class HaloExchange {
public:
    /// Does what copy_batch does.
    using Copier = std::function<void(std::span<const StridedCopy>, Space, const Stream&)>;

    /// `cells` is a pool of the grid's space, and `host` one that MPI can reach. `stream` is the
    /// one that steps the grid. No exchange may be wider or have more bytes a cell than the limits.
    HaloExchange(Communicator communicator, Halo halo, int max_width, Index max_cell_bytes,
                 Pool& cells, Pool& host, const Stream& stream, Copier copy = copy_batch);
    ~HaloExchange();

    /// Whether device pointers go to MPI. Only between exchanges.
    void set_direct(bool direct);

    /// Collective. When work queued after it runs, the owned cells have been packed and the halos
    /// that the rank has from itself are filled.
    void start(std::span<const FieldView> fields, int width, bool diagonals);
    /// Lets MPI move the messages of a grid on the host. It does not wait.
    void progress();
    /// Collective. Work queued after it sees all halos.
    void finish();

private:
    struct Plan;
    Plan& plan_for(int width, bool diagonals, Index cell_bytes);
    void wrap_around(int width);
    void move_cells(bool pack);
    void send_from_device();
    void receive_on_device();

    Communicator communicator_;
    Halo halo_;
    Space space_;
    const Stream& stream_;
    Copier copy_;
    /// Copies to and from the host, each way at once, beside the stream that steps.
    Stream downloads_{nullptr}, uploads_{nullptr};
    Event packed_{nullptr}, uploaded_{nullptr};
    std::vector<Event> downloaded_;
    Pool::Block send_, receive_, host_send_, host_receive_;
    bool direct_ = false;

    std::map<std::tuple<int, bool, Index>, std::unique_ptr<Plan>> plans_;
    Plan* active_ = nullptr;
    std::vector<FieldView> fields_;
    std::vector<StridedCopy> copies_;
};

}  // namespace halogen::detail
