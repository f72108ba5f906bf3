#include <halogen/fields/memory/parallel.hpp>
#include <halogen/fields/memory/workspace.hpp>
#include <halogen/storage/copy/deep_copy.hpp>
#include <halogen/storage/device/device.hpp>
#include <halogen/storage/memory/shared_pool.hpp>

namespace halogen::detail {
namespace {

FieldView in_records(const Column& column, const void* records, const Box& box,
                     Index record_bytes) {
    return FieldView::interleaved(static_cast<const std::byte*>(records) + column.offset,
                                  column.type, column.view.components, box, record_bytes);
}

}  // namespace

Box strided(const Box& box, Coord stride) {
    const Coord size = box.size();
    return {
        {},
        {(size.x - 1) / stride.x + 1, (size.y - 1) / stride.y + 1, (size.z - 1) / stride.z + 1}};
}

Box unstrided(const Box& box, Coord stride, const Box& part) {
    Box cells;
    for (int axis = 0; axis < 3; ++axis)
        cells = with_range(cells, axis, part.low[axis] * stride[axis],
                           (part.high[axis] - 1) * stride[axis] + 1);
    return shift(cells, box.low);
}

Workspace::Workspace(Space space, int threads)
    : threads_(threads),
      cells_(shared_pool(space, PoolUse::cells)),
      host_(shared_pool(space == Space::device ? Space::pinned : Space::host, PoolUse::staging)),
      results_(shared_pool(host_->space(), PoolUse::results)) {
    if (space != Space::device) return;
    device_ = current_device();
    stream_ = Stream();
    urgent_ = Stream(Stream::Priority::high);
    output_ = Stream();
    gathered_ = Event();
    staging(temporary_bytes);  // The pool keeps it, before the grid can take all the memory.
}

Workspace::~Workspace() {
    settle();
    temporary_ = {};
    try {
        // Grids do not come from the pool, so what it keeps is lost to them.
        if (space() == Space::device) cells_->trim();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a failed device keeps its memory.
    }
}

void Workspace::use_device() const {
    if (device_ >= 0 && current_device() != device_) set_current_device(device_);
}

void Workspace::copy(std::span<const StridedCopy> copies, const Stream& stream) const {
    copy_in_parallel(copies, cell_threads(), space(), stream);
}

void Workspace::settle() const {
    try {
        use_device();
        stream_.wait();
        urgent_.wait();
        output_.wait();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a failed device has no work left.
    }
}

void* Workspace::temporary(Index bytes) {
    if (static_cast<std::size_t>(bytes) > temporary_.size()) {
        temporary_.release_after(stream_);
        temporary_ = staging(bytes);
    }
    return temporary_.data();
}

Pool::Block Workspace::beside_cells(std::span<const std::byte> bytes) {
    Pool::Block block = cells_->acquire(bytes.size());
    stream_.wait();  // See `results`.
    copy_bytes(block.data(), space(), bytes.data(), Space::host, std::ssize(bytes), stream_);
    stream_.wait();
    return block;
}

Pool::Block Workspace::staging(Index bytes) {
    try {
        return cells_->acquire(bytes);
    } catch (const OutOfMemory&) {
        stream_.wait();
        output_.wait();
        return cells_->acquire(bytes);
    }
}

void Workspace::download(std::span<const Column> columns, const Box& box, Coord stride,
                         void* records, Index record_bytes) {
    if (box.empty()) return;
    const Box all = strided(box, stride);
    const bool on_device = space() == Space::device;
    for_each_slab(
        all, on_device ? temporary_bytes / record_bytes : all.count(), [&](const Box& slab) {
            void* out = static_cast<std::byte*>(records) + index_in(all, slab.low) * record_bytes;
            Pool::Block block = on_device ? staging(slab.count() * record_bytes) : Pool::Block();
            std::vector<StridedCopy> copies;
            for (const Column& column : columns)
                copies.push_back(
                    copy_of(in_records(column, on_device ? block.data() : out, slab, record_bytes),
                            slab, column.view, unstrided(box, stride, slab).low, stride));
            copy_batch(copies, space(), stream_);
            if (!on_device) return;
            gathered_.record(stream_);
            output_.wait_for(gathered_);
            copy_bytes(out, Space::host, block.data(), space(), block.size(), output_);
            block.release_after(output_);
        });
}

Event Workspace::downloaded() {
    if (space() != Space::device) return nullptr;
    Event event;
    event.record(output_);
    return event;
}

void Workspace::upload(std::span<const Column> columns, const Box& box, const void* records,
                       Index record_bytes, const Box& region) {
    const bool on_device = space() == Space::device;
    for_each_slab(
        box, on_device ? temporary_bytes / record_bytes : box.count(), [&](const Box& slab) {
            const Box part = intersect(slab, region);
            if (part.empty()) return;
            const void* in =
                static_cast<const std::byte*>(records) + index_in(box, slab.low) * record_bytes;
            if (on_device) {
                void* copy = temporary(slab.count() * record_bytes);
                copy_bytes(copy, space(), in, Space::host, slab.count() * record_bytes, stream_);
                in = copy;
            }
            std::vector<StridedCopy> copies;
            for (const Column& column : columns)
                copies.push_back(
                    copy_of(column.view, part, in_records(column, in, slab, record_bytes)));
            copy_batch(copies, space(), stream_);
        });
    stream_.wait();
}

}  // namespace halogen::detail
