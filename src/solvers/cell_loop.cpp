#include <bit>
#include <mutex>

#include <halogen/solvers/cell_loop.hpp>
#include <halogen/storage/copy/deep_copy.hpp>

namespace halogen::detail {

void RowSum::add(double* terms, int count) {
    const int whole = round_up(count, lanes);
    std::fill(terms + count, terms + whole, 0);
    std::uint64_t any_left = 0;
    for (double* some = terms; some != terms + whole; some += lanes) {
        HALOGEN_INDEPENDENT
#pragma GCC unroll 1
        for (int i = 0; i < lanes; ++i) {
            some[i] = two_sum(low_[i], two_sum(high_[i], some[i]));
            any_left |= std::bit_cast<std::uint64_t>(some[i]) << 1;
        }
    }
    for (int i = 0; any_left != 0 && i < whole; ++i)
        if (terms[i] != 0) rest_.add(terms[i]);
}

ExactSum RowSum::finish() {
    for (int i = 0; i < lanes; ++i) {
        rest_.add(high_[i]);
        rest_.add(low_[i]);
    }
    return rest_;
}

double exact_total(const Communicator& ranks, Workspace& workspace, const Box& box,
                   const std::function<void(const Box&, RowSum&)>& on_host,
                   const std::function<void(ExactSum*)>& on_device) {
    ExactSum total;
    if (workspace.space() == Space::host) {
        std::mutex mutex;
        in_parallel_over(box, workspace.threads(), [&](const Box& part) {
            RowSum sum;
            on_host(part, sum);
            const std::scoped_lock lock(mutex);
            total.add(sum.finish());
        });
    } else if (!box.empty()) {
        constexpr Index bytes = device_sums * sizeof(ExactSum);
        const Pool::Block pinned = workspace.results().acquire(bytes);
        auto* sums = static_cast<ExactSum*>(workspace.temporary(bytes));
        workspace.copy(std::array{StridedCopy{
            .to = sums, .element_size = 8, .extent = {bytes / 8, 1, 1, 1}, .to_stride = {1}}});
        on_device(sums);
        copy_bytes(pinned.data(), Space::pinned, sums, Space::device, bytes, workspace.stream());
        workspace.stream().wait();
        for (const ExactSum& part : std::span(static_cast<ExactSum*>(pinned.data()), device_sums))
            total.add(part);
    }
    total.normalize();
    ranks.reduce(total.words(), MPI_SUM);
    return total.value();
}

}  // namespace halogen::detail
