#pragma once

#include "helpers.hpp"

/// These make CUDA calls fail on purpose, which compute-sanitizer would report.
class FaultGpuTest : public CxxTest::TestSuite {
public:
    void test_out_of_memory_says_how_much_and_leaves_the_device_usable() {
        need_gpu();
        const CUDAArray<int> earlier(3, 7);
        const std::size_t total = device_memory().total;
        TS_ASSERT_THROWS_ASSERT(CUDAArray<char>(2 * total), const OutOfMemory& e, {
            TS_ASSERT_EQUALS(e.requested(), 2 * total);
            TS_ASSERT(e.space() == Space::device && e.available() > 0 && e.available() < total);
            TS_ASSERT(has(e, std::to_string(2 * total)) && has(e, std::to_string(e.available())));
        });
        TS_ASSERT_EQUALS(cudaPeekAtLastError(), cudaSuccess);
        TS_ASSERT(saved(earlier) == saved(CUDAArray<int>(3, 7)));
    }

    void test_a_pool_whose_chunk_is_refused_takes_just_the_request() {
        need_gpu();
        Pool pool(Space::device, 2 * device_memory().total);
        const Pool::Block block = pool.acquire(1024);
        TS_ASSERT_EQUALS(pool.statistics().reserved, 1024U);
    }

    void test_an_error_names_the_call_its_place_and_the_fault() {
        need_gpu();
        int calls = 0;
        const std::string place = "fault_test.hpp:" + std::to_string(__LINE__ + 1);
        const auto fail = [&] { HALOGEN_CUDA_CHECK(cudaSetDevice(1000 + calls++)); };
        TS_ASSERT_THROWS_ASSERT(fail(), const CudaError& e, {
            TS_ASSERT_EQUALS(e.code(), int{cudaErrorInvalidDevice});
            TS_ASSERT(has(e, "cudaSetDevice(") && has(e, place) &&
                      has(e, "cudaErrorInvalidDevice"));
        });
        TS_ASSERT_EQUALS(calls, 1);
        TS_ASSERT_EQUALS(cudaPeekAtLastError(), cudaSuccess);
    }

    void test_waiting_inside_a_capture_throws_and_leaves_the_stream_usable() {
        need_gpu();
        const Stream stream;
        TS_ASSERT_THROWS(Graph::capture(stream, [&] { stream.wait(); }), const CudaError&);
        stream.wait();
        TS_ASSERT(stream.done());
    }
};
