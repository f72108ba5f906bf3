#pragma once

#include <optional>

#include <halogen/simulators/planning/test_options.hpp>

namespace halogen::detail {

/// While it lives, a new simulator whose back end, threads, depth or transport is automatic takes
/// the job's.
class JobDefaults {
public:
    explicit JobDefaults(const Options& how);
    JobDefaults(const JobDefaults&) = delete;
    JobDefaults& operator=(const JobDefaults&) = delete;
    ~JobDefaults();

    /// A model that was compiled without CUDA stays on the CPU.
    static TestOptions applied_to(TestOptions options, bool has_cuda_kernels);

private:
    std::optional<Options> outer_;
};

}  // namespace halogen::detail
