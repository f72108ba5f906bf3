#include <halogen/fields/memory/parallel.hpp>
#include <halogen/fields/points/point_jobs.hpp>
#include <halogen/storage/copy/deep_copy.hpp>

namespace halogen::detail {
namespace {

template <class Job>
void run_range(const Job& job, Index first, Index end) {
    for (Index i = first; i < end; ++i) job(i);
}

/// A sinc has 64 or 512 terms, and these constants take most of the work out of each.
template <int Dims>
[[gnu::flatten]] void collect_sincs_of_floats(const Collect& job, Index first, Index end) {
    Collect known = job;
    known.weights = {Dims, 8, job.weights.factors};
    known.type = ScalarType::f32;
    known.components = 1;
    for (Index i = first; i < end; ++i) known(i);
}

void run_range(const Collect& job, Index first, Index end) {
    const bool is_common =
        job.weights.width == 8 && job.type == ScalarType::f32 && job.components == 1;
    if (is_common && job.weights.dims == 2) return collect_sincs_of_floats<2>(job, first, end);
    if (is_common && job.weights.dims == 3) return collect_sincs_of_floats<3>(job, first, end);
    run_range<Collect>(job, first, end);
}

}  // namespace

template <class Job>
void run_job(const Job& job, Index count, const Workspace& workspace) {
    if (count == 0) return;
#if HALOGEN_HAS_CUDA
    if (workspace.space() == Space::device) return run_on_device(job, count, workspace.stream());
#endif
    constexpr Index worth_a_thread = 2048;
    const auto parts =
        static_cast<int>(std::clamp<Index>(count / worth_a_thread, 1, workspace.threads()));
    in_parallel(
        parts, [&](int part) { run_range(job, count * part / parts, count * (part + 1) / parts); });
}

template void run_job(const Emission&, Index, const Workspace&);
template void run_job(const Gather&, Index, const Workspace&);
template void run_job(const Collect&, Index, const Workspace&);
template void run_job(const Transform&, Index, const Workspace&);

Pool::Block copy_beside_cells(std::span<const std::byte> bytes, Workspace& workspace) {
    Pool::Block block = workspace.cells().acquire(bytes.size());
    workspace.stream().wait();  // See Workspace::results.
    copy_bytes(block.data(), workspace.space(), bytes.data(), Space::host, std::ssize(bytes),
               workspace.stream());
    workspace.stream().wait();
    return block;
}

}  // namespace halogen::detail
