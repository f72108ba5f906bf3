#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <halogen/simulators/planning/balance.hpp>

namespace halogen::detail {

namespace {

/// For each place from 0 to `size`, the work before it.
std::vector<double> work_before(std::span<const double> work, int size) {
    std::vector<double> sums(size + 1);
    for (int i = 0; i < size; ++i) sums[i + 1] = sums[i] + (work.empty() ? 1 : work[i]);
    return sums;
}

}  // namespace

std::vector<int> balanced_cuts(const std::vector<int>& cuts, const std::vector<double>& seconds,
                               int thinnest, std::span<const double> work) {
    const auto parts = static_cast<int>(seconds.size());
    const int size = cuts.back();
    const std::vector<double> before = work_before(work, size);
    std::vector<double> speeds(parts);
    for (int i = 0; i < parts; ++i)
        speeds[i] = (before[cuts[i + 1]] - before[cuts[i]]) / seconds[i];
    std::partial_sum(speeds.begin(), speeds.end(), speeds.begin());

    std::vector<int> moved = cuts;
    for (int i = 1; i < parts; ++i) {
        const double share = before.back() * speeds[i - 1] / speeds.back();
        const auto nearest =
            std::ranges::min_element(before, {}, [&](double sum) { return std::abs(sum - share); });
        moved[i] = std::clamp(static_cast<int>(nearest - before.begin()), moved[i - 1] + thinnest,
                              size - (parts - i) * thinnest);
    }
    return moved;
}

std::optional<Rebalancing> propose_balance(const Communicator& communicator,
                                           const Partition& partition, double own_seconds,
                                           int thinnest, const WorkAlong& work_along) {
    constexpr double noise = 0.05, shortest = 1e-9;
    std::optional<Rebalancing> best;
    for (int axis = 0; axis < partition.dims(); ++axis) {
        const int parts = partition.layout()[axis];
        if (parts == 1 || (axis == 2 && partition.stack().members > 0)) continue;
        // The ranks between two cuts are as slow as the slowest of them.
        std::vector<double> seconds(parts, shortest);
        if (communicator.rank() < partition.working_ranks())
            seconds[partition.place_of(communicator.rank())[axis]] += own_seconds;
        communicator.reduce(std::span(seconds), MPI_MAX);

        const std::vector<int>& cuts = partition.cuts(axis);
        const std::vector<double> work = work_along ? work_along(axis) : std::vector<double>{};
        std::vector<int> moved = balanced_cuts(cuts, seconds, thinnest, work);
        const std::vector<double> sums = work_before(work, cuts.back());
        double after = 0;
        for (int i = 0; i < parts; ++i)
            after = std::max(after, seconds[i] * (sums[moved[i + 1]] - sums[moved[i]]) /
                                        (sums[cuts[i + 1]] - sums[cuts[i]]));
        const double before = *std::ranges::max_element(seconds);
        if (before - after <= std::max(noise * before, best ? best->seconds_saved : 0)) continue;
        best = Rebalancing{partition, before - after};
        best->partition.set_cuts(axis, std::move(moved));
    }
    return best;
}

std::optional<Partition> Balancer::propose(const Communicator& communicator,
                                           const Partition& partition, double computed,
                                           int thinnest, double windows,
                                           const WorkAlong& work_along) {
    const auto best =
        propose_balance(communicator, partition, computed - std::exchange(computed_, computed),
                        thinnest, work_along);
    if (!best || best->seconds_saved * windows <= move_seconds_) return std::nullopt;
    return best->partition;
}

void Balancer::note_move(double seconds) {
    move_seconds_ = seconds;
    ++moves_;
}

void Balancer::give_up() { move_seconds_ = HUGE_VAL; }

}  // namespace halogen::detail
