#include <fmt/format.h>

#include <halogen/fields/domain.hpp>
#include <halogen/storage/device/errors.hpp>
#include <halogen/storage/memory/host_memory.hpp>

namespace halogen::detail {

void allocate_or_refuse(const Domain& domain, Index host_bytes,
                        const std::function<void()>& allocate) {
    const Partition& partition = domain.partition;
    const auto refuse = [&](std::string_view why) {
        throw InputError(fmt::format(
            "a grid of {} does not fit: {}",
            partition.stack().grid_text(partition.member_box().size(), partition.dims()), why));
    };
    // The kernel grants host memory that it lacks, and kills a process that then uses it.
    const double on_node = domain.ranks.node.reduce(static_cast<double>(host_bytes), MPI_SUM);
    domain.ranks.all.agree([&] {
        if (on_node == 0) return;
        if (const auto limit = static_cast<double>(host_memory_limit()); on_node > limit)
            refuse(fmt::format("it needs {:.1f} GB of memory on {}, which has {:.1f} GB",
                               on_node / 1e9, host_name(), limit / 1e9));
    });
    domain.ranks.all.agree([&] {
        try {
            allocate();
        } catch (const OutOfMemory& error) {
            refuse(error.what());
        }
    });
}

}  // namespace halogen::detail
