#include <mutex>
#include <utility>

#include <halogen/core/runtime.hpp>
#include <halogen/simulators/planning/engine_options.hpp>

namespace halogen::detail {
namespace {

struct InnermostScope {
    std::mutex mutex;
    std::optional<Options> outer;
};

std::optional<Options> replace_scope(std::optional<Options> outer) {
    auto& scope = process_wide<InnermostScope>();
    const std::scoped_lock lock(scope.mutex);
    return std::exchange(scope.outer, std::move(outer));
}

}  // namespace

InheritedOptions::InheritedOptions(const Options& outer) : enclosing_(replace_scope(outer)) {}
InheritedOptions::~InheritedOptions() { replace_scope(std::move(enclosing_)); }

EngineOptions InheritedOptions::applied_to(EngineOptions options, bool has_cuda_kernels) {
    auto& scope = process_wide<InnermostScope>();
    const std::scoped_lock lock(scope.mutex);
    if (!scope.outer) return options;
    if (options.backend == Backend::automatic && has_cuda_kernels)
        options.backend = scope.outer->backend;
    if (options.threads == 0) options.threads = scope.outer->threads;
    if (options.depth == 0) options.depth = scope.outer->depth;
    if (options.transport == Transport::automatic) options.transport = scope.outer->transport;
    return options;
}

}  // namespace halogen::detail
