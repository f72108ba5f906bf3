#pragma once

#include <memory>
#include <span>

#include <halogen/core/geometry/boundary.hpp>
#include <halogen/storage/copy/field_view.hpp>
#include <halogen/storage/device/event.hpp>
#include <halogen/storage/device/stream.hpp>
#include <halogen/storage/memory/pool.hpp>

namespace halogen::detail {

/// A field, and where it lies in a record on the host that holds one cell.
struct Column {
    FieldView view;
    ScalarType type;  ///< In the record.
    std::size_t offset = 0;
};

/// The most that passes through a temporary at once: small enough that a device can spare it, and
/// large enough for its link's full speed.
inline constexpr Index temporary_bytes = Index{16} << 20;

/// The streams, pools and threads with which a rank works on some fields, and the moves between
/// those and host memory.
/// On the host the streams are empty, and all is done at once.
class Workspace {
public:
    Workspace(Space space, int threads);
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace();

    /// Makes the GPU of the cells, if any, the calling thread's current device. CUDA keeps one for
    /// each thread, so whatever a program may call from any thread starts with this.
    void use_device() const;

    /// Waits for the device before memory that it may use is freed. It does not throw.
    void settle() const;

    Space space() const { return cells_->space(); }
    /// For work on the host, and for work on the cells, which on a device is 1.
    int threads() const { return threads_; }
    int cell_threads() const { return space() == Space::host ? threads_ : 1; }
    const Stream& stream() const { return stream_; }
    /// For halos and rims. Its kernels take the device ahead of what is left of `stream`'s.
    const Stream& urgent() const { return urgent_; }
    Pool& cells() { return *cells_; }
    const std::shared_ptr<Pool>& host() const { return host_; }
    /// Host memory for small results. A copy from a device to pageable memory waits for its stream
    /// inside the driver, where it holds up the writer thread: so use this, or wait first.
    Pool& results() { return *results_; }

    /// As copy_batch, in the cells' space, on a stream or on all threads.
    void copy(std::span<const StridedCopy> copies) const { copy(copies, stream_); }
    void copy(std::span<const StridedCopy> copies, const Stream& stream) const;

    /// Memory in the grid's space for work on `stream`, until the next call.
    void* temporary(Index bytes);

    /// A copy of some bytes in the cells' space. It waits for the device.
    Pool::Block beside_cells(std::span<const std::byte> bytes);

    /// Copies the cells `box.low + k * stride` within `box` into records, x fastest. Stepping may
    /// go on at once; the records are there after `downloaded()`.
    void download(std::span<const Column> columns, const Box& box, Coord stride, void* records,
                  Index record_bytes);
    /// An event that is done when all downloads so far are.
    Event downloaded();

    /// The inverse of `download`, for those cells of `box` that are in `region`. The records are
    /// free on return.
    void upload(std::span<const Column> columns, const Box& box, const void* records,
                Index record_bytes, const Box& region = endless_box);

private:
    Pool::Block staging(Index bytes);

    int threads_;
    int device_ = -1;
    std::shared_ptr<Pool> cells_, host_, results_;
    Stream stream_{nullptr}, urgent_{nullptr}, output_{nullptr};
    Event gathered_{nullptr};
    Pool::Block temporary_;
};

/// The box with one cell for each of `box.low + k * stride` within `box`; it starts at zero.
Box strided(const Box& box, Coord stride);

/// The part of `box` from which the cells `part` of its strided box come.
Box unstrided(const Box& box, Coord stride, const Box& part);

}  // namespace halogen::detail
