// Usage: compatibility_storage host|gpu
//
// The storage layer by itself, without nvcc. With `gpu`, it exits with 77 where there is none.

#include <cstdint>
#include <cstdio>
#include <numeric>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <halogen/storage/storage.hpp>

#include "check.hpp"

void check_cuda_errors();
void check_kernel();

namespace {

using namespace halogen;
using compatibility::throws;

static_assert(std::is_same_v<HostBuffer<int>, Buffer<int, Space::host>>);
static_assert(std::is_same_v<PinnedBuffer<int>, Buffer<int, Space::pinned>>);
static_assert(std::is_same_v<CUDAArray<int>, Buffer<int, Space::device>>);
static_assert(std::is_same_v<ManagedBuffer<int>, Buffer<int, Space::managed>>);
static_assert(std::is_same_v<View<int, 2, Space::host>, View<int, 2, Space::host, Layout::left>>);
static_assert(std::is_trivially_copyable_v<View<int, 4, Space::device, Layout::strided>>);
static_assert(std::is_base_of_v<Error, OutOfMemory> && std::is_base_of_v<Error, NoDevice> &&
              std::is_base_of_v<Error, CudaError>);

using Values = std::vector<int>;

template <Space Where>
Values saved(const Buffer<int, Where>& buffer) {
    Values values(buffer.size());
    buffer.save(values.data());
    return values;
}

template <Space Where>
void buffers() {
    using Array = Buffer<int, Where>;
    const Values values{1, 2, 3};
    CHECK(Array().empty() && Array(0).empty());
    CHECK(saved(Array(2)) == Values{0, 0} && saved(Array(2, 7)) == Values{7, 7});
    CHECK(saved(Array(values.data(), 2)) == Values{1, 2});

    Array a(values);
    CHECK(a.size() == 3 && a.byte_size() == 3 * sizeof(int) && !a.empty());
    CHECK(reinterpret_cast<std::uintptr_t>(a.data()) % 256 == 0);
    const Array copy = a;
    a.load(Values{4, 5, 6}.data());
    CHECK(saved(copy) == values && saved(a) == Values{4, 5, 6});

    const Stream stream;
    PinnedBuffer<int> in(3, 8), out(3);
    a.load(in.data(), stream);
    a.save(out.data(), stream);
    stream.wait();
    CHECK(saved(out) == Values{8, 8, 8});

    if constexpr (Where != Space::device) {
        a[0] = 1;
        a.at(1) = 2;
        CHECK(a.span().size() == 3 && std::accumulate(a.begin(), a.end(), 0) == 11);
        CHECK(throws<Error>([&] { a.at(3) = 0; }));
    }

    constexpr std::size_t too_many = std::size_t{1} << 50;
    bool refused = false;
    try {
        const Buffer<char, Where> huge(too_many);
    } catch (const OutOfMemory& error) {
        refused =
            error.space() == Where && error.requested() == too_many && error.available() < too_many;
    }
    CHECK(refused && saved(copy) == values);
}

template <Space Where>
void copies() {
    Values values(24);
    std::iota(values.begin(), values.end(), 0);
    Buffer<int, Where> cells(values), turned(6);
    const auto grid = cells.view(4, 3, 2);
    CHECK(grid.data() == cells.data() && grid.size() == 24 && cells.view().extent(0) == 24);
    CHECK(grid.extent(1) == 3 && grid.stride(0) == 1 && grid.stride(2) == 12);
    CHECK(cells.view(2, 2, 3, 2).stride(3) == 12);

    deep_copy(turned.template view<Layout::right>(3, 2), subview(grid, 1, all, all));
    CHECK(saved(turned) == Values{1, 13, 5, 17, 9, 21});

    const Stream stream;
    HostBuffer<int> row(4);
    deep_copy(subview(grid, Range{1, 3}, all, all), -1, stream);
    deep_copy(row.view(), subview(grid, all, 2, 1), stream);
    stream.wait();
    CHECK(saved(row) == Values{20, -1, -1, 23});

    const View<int, 2, Where, Layout::strided> backwards(turned.data() + 5, {2, 2}, {-1, -2});
    deep_copy(row.view(2, 2), backwards);
    CHECK(saved(row) == Values{21, 9, 17, 5});

    CHECK(throws<Error>([&] { deep_copy(row.view(), turned.view()); }));
    CHECK(throws<Error>([&] { subview(grid, Range{2, 5}, all, all); }));
    release_staging_memory();
}

void host_views() {
    int plane[2][3] = {{0, 1, 2}, {3, 4, 5}};
    const View<int, 2, Space::host, Layout::right> rows(&plane[0][0], 2, 3);
    const View<int, 2, Space::host, Layout::left> columns(&plane[0][0], 3, 2);
    const View<int, 2, Space::host, Layout::strided> any = rows;
    rows(1, 0) = 9;
    CHECK(plane[1][0] == 9 && columns(0, 1) == 9 && any(1, 0) == 9 && any.stride(0) == 3);
}

void pool(Space space) {
    constexpr std::size_t chunk = std::size_t{1} << 20;
    Pool pool(space, chunk);
    const Stream stream;
    {
        Pool::Block block = pool.acquire(4000);
        const Pool::Block moved = std::move(block);
        const Pool::Statistics now = pool.statistics();
        CHECK(moved.data() != nullptr && now.in_use == 4096 && now.reserved == chunk);
        CHECK(now.largest_free == chunk - 4096 && now.chunks == 1 && now.free_blocks == 1);
    }
    Pool::Block scratch = pool.acquire(256);
    void* const first = pool.allocate(256);
    void* const second = pool.allocate(256);
    pool.free(first);
    CHECK(throws<Error>([&] { pool.free(first); }));
    pool.free(second, stream);
    scratch.release_after(stream);
    stream.wait();
    CHECK(pool.statistics().in_use == 0 && pool.statistics().peak == 4096);
    CHECK(pool.trim() == chunk && pool.statistics().reserved == 0);
}

template <class Handle>
void ownership() {
    CHECK(Handle(nullptr).empty() && Handle(nullptr).done());
    Handle made;
    const auto raw = made.get();
    CHECK(made.empty() == (device_count() == 0));
    Handle adopted(made.release());
    CHECK(made.empty() && adopted.get() == raw);
    Handle moved = std::move(adopted);
    moved.wait();
    CHECK(moved.get() == raw && moved.done());
    moved.reset();
    CHECK(moved.empty());
}

/// The same path serves with a GPU and without.
void streams_and_events() {
    ownership<Stream>();
    ownership<Event>();
    ownership<Graph>();

    const Stream first, second(Stream::Priority::high);
    Event start(Event::Timing::on), stop(Event::Timing::on);
    start.record(first);
    second.wait_for(start);
    stop.record(second);
    stop.wait();
    CHECK(start.done() && stop.done() && seconds_between(start, stop) >= 0);

    start_profiler();
    {
        const NvtxRange range("released");
    }
    stop_profiler();
}

void graphs() {
    PinnedBuffer<int> in(256), out(256);
    CUDAArray<int> device(256);
    const Stream stream;
    Graph round_trip = Graph::capture(stream, [&] {
        device.load(in.data(), stream);
        device.save(out.data(), stream);
    });
    round_trip.instantiate();
    for (int i = 1; i <= 3; ++i) {
        in[0] = i;
        round_trip.launch(stream);
        round_trip.wait();
        CHECK(round_trip.done() && out[0] == i);
    }
}

void devices() {
    CHECK(has_cuda() && driver_version() >= 1000 && runtime_version() >= 1000);
    set_current_device(0);
    {
        const ScopedDevice scope(device_count() - 1);
        CHECK(current_device() == device_count() - 1);
    }
    CHECK(current_device() == 0);

    const DeviceInfo info = device_info(0);
    CHECK(!info.name.empty() && info.compute_major > 0 && info.compute_minor >= 0);
    CHECK(info.multiprocessors > 0 && info.warp_size == 32 && info.unified_addressing);
    CHECK(info.max_threads_per_block > 0 && info.max_threads_per_multiprocessor > 0);
    CHECK(info.max_block_size[0] > 0 && info.max_grid_size[2] > 0);
    CHECK(info.shared_memory_per_block > 0 && info.shared_memory_per_block_opt_in > 0);
    CHECK(info.shared_memory_per_multiprocessor > 0 && info.l2_bytes > 0 && info.total_memory > 0);
    const auto memory = device_memory();
    CHECK(memory.free > 0 && memory.free <= memory.total);
}

void on_the_host() {
    buffers<Space::host>();
    buffers<Space::pinned>();
    copies<Space::host>();
    copies<Space::pinned>();
    host_views();
    pool(Space::host);
    pool(Space::pinned);
    streams_and_events();
    check_cuda_errors();

    CHECK(has_cuda() == (HALOGEN_HAS_CUDA == 1));
    CHECK(throws<NoDevice>([] { device_info(device_count()); }));
    if (!has_cuda()) CHECK(device_count() == 0 && driver_version() == 0 && runtime_version() == 0);
    if (device_count() == 0) {
        CHECK(throws<NoDevice>([] { const CUDAArray<int> array(1); }));
        CHECK(throws<NoDevice>([] { const ManagedBuffer<int> array(1); }));
    }
}

void on_the_gpu() {
    devices();
    buffers<Space::device>();
    buffers<Space::managed>();
    copies<Space::device>();
    copies<Space::managed>();
    pool(Space::device);
    pool(Space::managed);
    streams_and_events();
    graphs();
    check_kernel();
}

}  // namespace

int main(int argc, char** argv) try {
    CHECK(argc == 2);
    const std::string part = argv[1];
    if (part == "host") {
        on_the_host();
        return 0;
    }
    if (device_count() == 0) return 77;
    on_the_gpu();
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
