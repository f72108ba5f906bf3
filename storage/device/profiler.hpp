#pragma once

namespace halogen {

/// Bound what `nsys profile --capture-range=cudaProfilerApi` collects. No-ops without a GPU.
void start_profiler();
void stop_profiler();

/// Names the rest of its scope on a profiler's timeline. It needs no GPU and makes no context.
/// A no-op in a build without CUDA.
class NvtxRange {
public:
    explicit NvtxRange(const char* name) noexcept;
    ~NvtxRange();  // NOLINT(performance-trivially-destructible): only without CUDA.
    NvtxRange(const NvtxRange&) = delete;
    NvtxRange& operator=(const NvtxRange&) = delete;
};

}  // namespace halogen
