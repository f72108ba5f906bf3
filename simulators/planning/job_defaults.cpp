#include <utility>

#include <halogen/core/runtime.hpp>
#include <halogen/simulators/planning/job_defaults.hpp>

namespace halogen::detail {
namespace {

struct RunningJob {
    std::mutex mutex;
    std::optional<Options> how;
};

std::optional<Options> replace_job(std::optional<Options> how) {
    auto& job = process_wide<RunningJob>();
    const std::scoped_lock lock(job.mutex);
    return std::exchange(job.how, std::move(how));
}

}  // namespace

JobDefaults::JobDefaults(const Options& how) : outer_(replace_job(how)) {}
JobDefaults::~JobDefaults() { replace_job(std::move(outer_)); }

TestOptions JobDefaults::applied_to(TestOptions options, bool has_cuda_kernels) {
    auto& job = process_wide<RunningJob>();
    const std::scoped_lock lock(job.mutex);
    if (!job.how) return options;
    if (options.backend == Backend::automatic && has_cuda_kernels)
        options.backend = job.how->backend;
    if (options.threads == 0) options.threads = job.how->threads;
    if (options.depth == 0) options.depth = job.how->depth;
    if (options.transport == Transport::automatic) options.transport = job.how->transport;
    return options;
}

}  // namespace halogen::detail
