#include <halogen/fields/memory/parallel.hpp>
#include <halogen/fields/points/point_jobs.hpp>
#include <halogen/storage/copy/deep_copy.hpp>

namespace halogen::detail {

template <class Job>
void run_job(const Job& job, Index count, const Workspace& workspace) {
    if (count == 0) return;
#if HALOGEN_HAS_CUDA
    if (workspace.space() == Space::device) return run_on_device(job, count, workspace.stream());
#endif
    constexpr Index worth_a_thread = 2048;
    const auto parts =
        static_cast<int>(std::clamp<Index>(count / worth_a_thread, 1, workspace.threads()));
    in_parallel(parts, [&](int part) {
        for (Index i = count * part / parts, end = count * (part + 1) / parts; i < end; ++i) job(i);
    });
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
