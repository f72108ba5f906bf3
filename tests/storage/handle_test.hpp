#pragma once

#include <halogen/storage/copy/strided_copy.hpp>

#include "gate.hpp"
#include "helpers.hpp"

template <class Handle>
void check_ownership() {
    Handle own;
    const auto raw = own.get();
    TS_ASSERT(raw != nullptr && static_cast<decltype(raw)>(own) == raw);

    Handle moved = std::move(own);
    TS_ASSERT(own.empty());  // NOLINT(bugprone-use-after-move): that is the test.
    Handle adopter(moved.release());
    TS_ASSERT(moved.empty() && adopter.get() == raw);

    Handle other;
    other.reset(adopter.release());
    other.wait();
    TS_ASSERT(other.get() == raw && other.done());
    other.reset();
    TS_ASSERT(other.empty() && Handle(nullptr).empty());
}

inline std::size_t node_count(const Graph& graph) {
    std::size_t count = 0;
    HALOGEN_CUDA_CHECK(cudaGraphGetNodes(graph, nullptr, &count));
    return count;
}

class HandleGpuTest : public CxxTest::TestSuite {
public:
    void test_create_move_release_adopt_and_reset() {
        need_gpu();
        check_ownership<Stream>();
        check_ownership<Event>();
        check_ownership<Graph>();
    }

    void test_streams_are_non_blocking_and_may_have_priority() {
        need_gpu();
        const Stream normal, urgent(Stream::Priority::high);
        unsigned flags = 0;
        int normal_level = 0, urgent_level = 0;
        HALOGEN_CUDA_CHECK(cudaStreamGetFlags(normal, &flags));
        HALOGEN_CUDA_CHECK(cudaStreamGetPriority(normal, &normal_level));
        HALOGEN_CUDA_CHECK(cudaStreamGetPriority(urgent, &urgent_level));
        TS_ASSERT_EQUALS(flags, unsigned{cudaStreamNonBlocking});
        TS_ASSERT_LESS_THAN(urgent_level, normal_level);
    }

    void test_an_event_orders_two_streams() {
        need_gpu();
        const Stream first, second;
        Event event, later;
        TS_ASSERT(event.done());
        Gate gate(first);
        event.record(first);
        second.wait_for(event);
        later.record(second);
        TS_ASSERT(!first.done() && !event.done() && !later.done());
        TS_ASSERT_EQUALS(cudaPeekAtLastError(), cudaSuccess);

        gate.open();
        Stream(nullptr).wait_for(later);
        TS_ASSERT(event.done() && later.done());
    }

    void test_timing_events_give_seconds() {
        need_gpu();
        CUDAArray<int> array(1 << 20);
        const Stream stream;
        Event start(Event::Timing::on), stop(Event::Timing::on);
        start.record(stream);
        deep_copy(array.view(), 1, stream);
        stop.record(stream);
        const double seconds = seconds_between(start, stop);
        float milliseconds = 0;
        HALOGEN_CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
        TS_ASSERT_LESS_THAN(0, seconds);
        TS_ASSERT_DELTA(1000 * seconds, milliseconds, 1e-6);
    }

    // Only asynchronous work can be captured.
    void test_a_graph_replays_copies_in_every_direction() {
        need_gpu();
        PinnedBuffer<int> in(4), out(4, -1);
        CUDAArray<int> a(4), b(4);
        const Stream stream;
        Graph graph = Graph::capture(stream, [&] {
            a.load(in.data(), stream);
            deep_copy(b.view(), a.view(), stream);
            deep_copy(a.view(2, 2), b.view<Layout::right>(2, 2), stream);
            a.save(out.data(), stream);
        });
        TS_ASSERT_EQUALS(node_count(graph), 4U);
        TS_ASSERT_EQUALS(out[2], -1);

        in[1] = 5;
        graph.launch(stream);
        graph.wait();
        TS_ASSERT(graph.done() && out[2] == 5);

        in[1] = 6;
        graph.instantiate();
        graph.launch(nullptr);
        TS_ASSERT_EQUALS(out[2], 6);
    }

    void test_a_capture_that_throws_leaves_the_stream_usable() {
        need_gpu();
        const Stream stream;
        TS_ASSERT_THROWS(Graph::capture(stream, [] { throw InputError("no"); }), const InputError&);
        TS_ASSERT_THROWS(Graph::capture(nullptr, [] {}), const Error&);
        stream.wait();
        TS_ASSERT(stream.done());
    }

    void test_a_batch_is_one_launch_for_each_256_copies() {
        need_gpu();
        if (runtime_version() < 12010) TS_SKIP("large kernel parameters need CUDA 12.1");
        CUDAArray<int> array(300, 1);
        const Stream stream;
        const auto launches = [&](int count) {
            std::vector<detail::StridedCopy> fills(count, {nullptr, nullptr, 4});
            for (int i = 0; i < count; ++i) fills[i].to = array.data() + i;
            return node_count(
                Graph::capture(stream, [&] { detail::copy_batch(fills, Space::device, stream); }));
        };
        TS_ASSERT_EQUALS(launches(0), 0U);
        TS_ASSERT_EQUALS(launches(32), 1U);
        TS_ASSERT_EQUALS(launches(240), 1U);
        TS_ASSERT_EQUALS(launches(257), 2U);
    }
};
