#pragma once

#include "helpers.hpp"

template <class Handle>
constexpr bool is_move_only =
    std::is_nothrow_move_assignable_v<Handle> && !std::is_copy_constructible_v<Handle>;
static_assert(is_move_only<Stream> && is_move_only<Event> && is_move_only<Graph> &&
              is_move_only<Pool::Block>);

/// CTest hides the GPUs from this suite.
class NoDeviceTest : public CxxTest::TestSuite {
public:
    void test_asking_for_a_device_throws_no_device() {
        need_no_gpu();
        TS_ASSERT_THROWS_ASSERT(CUDAArray<int>(1), const NoDevice& e, {
            TS_ASSERT(has(e, "device memory needs a GPU"));
            TS_ASSERT_EQUALS(has(e, "has no CUDA"), !has_cuda());
        });
        TS_ASSERT_THROWS(ManagedBuffer<int>(1), const NoDevice&);
        TS_ASSERT_THROWS(Pool{Space::device}, const NoDevice&);
        TS_ASSERT_THROWS(device_info(0), const NoDevice&);
        TS_ASSERT_THROWS(device_memory(), const NoDevice&);
        TS_ASSERT_THROWS(current_device(), const NoDevice&);
        TS_ASSERT_THROWS(ScopedDevice{0}, const NoDevice&);
        TS_ASSERT_THROWS(Graph::capture(Stream(), [] {}), const NoDevice&);

        HostBuffer<int> host(2);
        const View<int, 1, Space::device> claimed(host.data() + 1, 1);
        TS_ASSERT_THROWS(deep_copy(claimed, 1), const NoDevice&);
        TS_ASSERT_THROWS(deep_copy(host.view(1), claimed), const NoDevice&);
    }

    void test_handles_are_empty_and_done() {
        need_no_gpu();
        const Stream stream(Stream::Priority::high);
        Event event(Event::Timing::on);
        Graph graph;
        event.record(stream);
        stream.wait_for(event);
        graph.launch(stream);
        graph.wait();
        event.wait();
        stream.wait();
        TS_ASSERT(stream.empty() && event.empty() && graph.empty());
        TS_ASSERT(stream.done() && event.done() && graph.done());
        TS_ASSERT_EQUALS(seconds_between(event, event), 0);
    }

    void test_host_and_pinned_memory_still_work() {
        need_no_gpu();
        start_profiler();
        const NvtxRange range("copy");
        const PinnedBuffer<int> pinned(3, 4);
        HostBuffer<int> host(3);
        deep_copy(host.view(), pinned.view(), Stream());
        stop_profiler();
        TS_ASSERT(saved(host) == std::vector({4, 4, 4}));
        TS_ASSERT(Pool(Space::pinned).acquire(8).data() != nullptr);
        TS_ASSERT_EQUALS(detail::allocation_count(), 0U);
        TS_ASSERT_EQUALS(runtime_version() > 0, has_cuda());
    }

private:
    static void need_no_gpu() {
        if (device_count() > 0) TS_SKIP("set CUDA_VISIBLE_DEVICES=-1");
    }
};
