#pragma once

#include "helpers.hpp"
#include "view_kernel.hpp"

class DeviceGpuTest : public CxxTest::TestSuite {
public:
    void test_info_agrees_with_the_runtimes_attributes() {
        need_gpu();
        const DeviceInfo info = device_info(0);
        const std::pair<std::size_t, cudaDeviceAttr> pairs[] = {
            {info.compute_major, cudaDevAttrComputeCapabilityMajor},
            {info.compute_minor, cudaDevAttrComputeCapabilityMinor},
            {info.multiprocessors, cudaDevAttrMultiProcessorCount},
            {info.warp_size, cudaDevAttrWarpSize},
            {info.max_threads_per_block, cudaDevAttrMaxThreadsPerBlock},
            {info.max_threads_per_multiprocessor, cudaDevAttrMaxThreadsPerMultiProcessor},
            {info.max_block_size[2], cudaDevAttrMaxBlockDimZ},
            {info.max_grid_size[0], cudaDevAttrMaxGridDimX},
            {info.max_grid_size[1], cudaDevAttrMaxGridDimY},
            {info.shared_memory_per_block, cudaDevAttrMaxSharedMemoryPerBlock},
            {info.shared_memory_per_block_opt_in, cudaDevAttrMaxSharedMemoryPerBlockOptin},
            {info.shared_memory_per_multiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor},
            {info.l2_bytes, cudaDevAttrL2CacheSize},
            {info.unified_addressing, cudaDevAttrUnifiedAddressing}};
        for (const auto& [value, attribute] : pairs) {
            int expected = 0;
            HALOGEN_CUDA_CHECK(cudaDeviceGetAttribute(&expected, attribute, 0));
            TS_ASSERT_EQUALS(value, static_cast<std::size_t>(expected));
        }
        TS_ASSERT(!info.name.empty());
        const DeviceMemory memory = device_memory();
        TS_ASSERT(memory.free > 0 && memory.free < memory.total);
        TS_ASSERT_LESS_THAN_EQUALS(memory.free, info.total_memory);
    }

    void test_versions() {
        need_gpu();
        int runtime = 0;
        HALOGEN_CUDA_CHECK(cudaRuntimeGetVersion(&runtime));
        TS_ASSERT_EQUALS(runtime_version(), runtime);
        TS_ASSERT_LESS_THAN_EQUALS(runtime / 1000, driver_version() / 1000);
    }

    void test_a_scoped_device_is_put_back() {
        need_gpu();
        {
            const ScopedDevice last(device_count() - 1);
            TS_ASSERT_EQUALS(current_device(), device_count() - 1);
        }
        TS_ASSERT_THROWS(ScopedDevice{device_count()}, const NoDevice&);
        TS_ASSERT_THROWS(device_info(-1), const NoDevice&);
        TS_ASSERT_EQUALS(current_device(), 0);
    }

    void test_each_space_is_what_cuda_calls_it() {
        need_gpu();
        const auto type_of = [](Space space) {
            const detail::Allocation memory(space, 8);
            cudaPointerAttributes attributes{};
            HALOGEN_CUDA_CHECK(cudaPointerGetAttributes(&attributes, memory.data()));
            return attributes.type;
        };
        TS_ASSERT_EQUALS(type_of(Space::pinned), cudaMemoryTypeHost);
        TS_ASSERT_EQUALS(type_of(Space::device), cudaMemoryTypeDevice);
        TS_ASSERT_EQUALS(type_of(Space::managed), cudaMemoryTypeManaged);
    }

    void test_views_work_in_a_profiled_kernel() {
        need_gpu();
        CUDAArray<int> cells(6);
        const Stream stream;
        start_profiler();
        {
            const NvtxRange range("number");
            number_cells(cells.view<Layout::right>(2, 3), stream);
            stream.wait();
        }
        stop_profiler();
        TS_ASSERT(saved(cells) == std::vector({0, 100, 200, 1, 101, 201}));
    }
};
