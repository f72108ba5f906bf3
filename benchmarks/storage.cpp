#include "storage.hpp"

#include <algorithm>
#include <chrono>
#include <functional>

#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/storage.hpp>

namespace bench {

#if HALOGEN_HAS_CUDA

namespace {

using namespace halogen;
using Results = std::vector<Comparison>;

struct Job {
    std::function<void()> run;
    int repeats = 1;  ///< In one sample, for jobs too short for the clock.
};

double microseconds(const Job& job) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < job.repeats; ++i) job.run();
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    return time.count() / job.repeats;
}

double median(std::vector<double> samples) {
    std::sort(samples.begin(), samples.end());
    return samples[samples.size() / 2];
}

// The two take turns, so that a drifting clock rate favours neither.
Comparison compare(const std::string& name, const Job& ours, const std::string& baseline_name,
                   const Job& baseline) {
    constexpr int warm_up = 3, samples = 41;
    std::vector<double> our_times, baseline_times;
    for (int i = -warm_up; i < samples; ++i) {
        const double our_time = microseconds(ours), baseline_time = microseconds(baseline);
        if (i < 0) continue;
        our_times.push_back(our_time);
        baseline_times.push_back(baseline_time);
    }
    return {name, "us", baseline_name, median(our_times), median(baseline_times)};
}

void add_transfers(Results& results) {
    constexpr std::size_t bytes = std::size_t{64} << 20;
    PinnedBuffer<char> host(bytes);
    CUDAArray<char> device(bytes);
    const Stream stream;
    const auto upload = [&] {
        device.load(host.data(), stream);
        stream.wait();
    };
    const auto download = [&] {
        device.save(host.data(), stream);
        stream.wait();
    };
    const auto raw = [&](void* to, const void* from, cudaMemcpyKind kind) {
        return Job{[&stream, to, from, kind] {
            HALOGEN_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, kind, stream));
            HALOGEN_CUDA_CHECK(cudaStreamSynchronize(stream));
        }};
    };
    results.push_back(compare("64 MiB, pinned to device", {upload}, "cudaMemcpyAsync",
                              raw(device.data(), host.data(), cudaMemcpyHostToDevice)));
    results.push_back(compare("64 MiB, device to pinned", {download}, "cudaMemcpyAsync",
                              raw(host.data(), device.data(), cudaMemcpyDeviceToHost)));
}

template <Space Where>
void add_faces(Results& results, const View<double, 3, Space::device>& grid,
               const std::string& destination) {
    const Index n = grid.extent(0);
    const auto side = static_cast<std::size_t>(n);
    Buffer<double, Where> host(side * side);
    for (int axis = 0; axis < 3; ++axis) {
        const auto range = [&](int along) { return Range{along == axis ? n - 1 : 0, n}; };
        const auto face = subview(grid, range(0), range(1), range(2));
        const auto packed = host.view(face.extent(0), face.extent(1), face.extent(2));

        const auto length = [&](int along) { return along == axis ? 1 : side; };
        const std::size_t row = length(0) * sizeof(double);
        cudaMemcpy3DParms box{};
        box.srcPtr = {face.data(), side * sizeof(double), row, side};
        box.dstPtr = {host.data(), row, row, length(1)};
        box.extent = {row, length(1), length(2)};
        box.kind = cudaMemcpyDeviceToHost;

        results.push_back(compare("xyz"[axis] + (" face of 512^3 doubles to " + destination),
                                  {[&] { deep_copy(packed, face); }, 4}, "cudaMemcpy3D",
                                  {[&] { HALOGEN_CUDA_CHECK(cudaMemcpy3D(&box)); }, 4}));
    }
}

void add_pools(Results& results) {
    constexpr std::size_t bytes = std::size_t{4} << 20;
    Pool device(Space::device), pinned(Space::pinned);
    const Stream stream;
    void* data = nullptr;

    const auto pooled = [](Pool& pool) {
        return Job{[&pool] { pool.free(pool.allocate(bytes)); }, 1000};
    };
    const auto malloc_device = [&] {
        HALOGEN_CUDA_CHECK(cudaMalloc(&data, bytes));
        HALOGEN_CUDA_CHECK(cudaFree(data));
    };
    const auto malloc_host = [&] {
        HALOGEN_CUDA_CHECK(cudaMallocHost(&data, bytes));
        HALOGEN_CUDA_CHECK(cudaFreeHost(data));
    };
    const auto malloc_async = [&] {
        HALOGEN_CUDA_CHECK(cudaMallocAsync(&data, bytes, stream));
        HALOGEN_CUDA_CHECK(cudaFreeAsync(data, stream));
    };
    const auto pooled_on_stream = [&] { device.free(device.allocate(bytes), stream); };

    const std::string name = "allocate and free 4 MiB, ";
    results.push_back(compare(name + "device", pooled(device), "cudaMalloc", {malloc_device}));
    results.push_back(compare(name + "pinned", pooled(pinned), "cudaMallocHost", {malloc_host}));
    results.push_back(
        compare(name + "device, at once", pooled(device), "cudaMallocAsync", {malloc_async, 100}));
    results.push_back(compare(name + "device, on a stream", {pooled_on_stream, 100},
                              "cudaMallocAsync", {malloc_async, 100}));
    stream.wait();
}

}  // namespace

std::vector<Comparison> storage_benchmarks() {
    Results results;
    if (device_count() == 0) return results;
    add_transfers(results);
    constexpr std::size_t n = 512;
    CUDAArray<double> cells(n * n * n, 1.0);
    add_faces<Space::pinned>(results, cells.view(n, n, n), "pinned");
    add_faces<Space::host>(results, cells.view(n, n, n), "pageable");
    add_pools(results);
    return results;
}

#else

std::vector<Comparison> storage_benchmarks() { return {}; }

#endif

}  // namespace bench
