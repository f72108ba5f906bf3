#include <cmath>
#include <numeric>
#include <utility>

#include <halogen/simulators/planning/balance.hpp>

namespace halogen::detail {

std::vector<int> balanced_cuts(const std::vector<int>& cuts, const std::vector<double>& seconds,
                               int thinnest) {
    const auto parts = static_cast<int>(seconds.size());
    std::vector<double> speeds(parts);
    for (int i = 0; i < parts; ++i) speeds[i] = (cuts[i + 1] - cuts[i]) / seconds[i];
    std::partial_sum(speeds.begin(), speeds.end(), speeds.begin());

    std::vector<int> moved = cuts;
    const int size = cuts.back();
    for (int i = 1; i < parts; ++i)
        moved[i] = std::clamp(static_cast<int>(std::lround(size * speeds[i - 1] / speeds.back())),
                              moved[i - 1] + thinnest, size - (parts - i) * thinnest);
    return moved;
}

std::optional<Rebalancing> propose_balance(const Communicator& communicator,
                                           const Partition& partition, double own_seconds,
                                           int thinnest) {
    constexpr double noise = 0.05, shortest = 1e-9;
    std::optional<Rebalancing> best;
    for (int axis = 0; axis < partition.dims(); ++axis) {
        const int parts = partition.layout()[axis];
        if (parts == 1) continue;
        // The ranks between two cuts are as slow as the slowest of them.
        std::vector<double> seconds(parts, shortest);
        if (communicator.rank() < partition.working_ranks())
            seconds[partition.place_of(communicator.rank())[axis]] += own_seconds;
        communicator.reduce(std::span(seconds), MPI_MAX);

        const std::vector<int>& cuts = partition.cuts(axis);
        std::vector<int> moved = balanced_cuts(cuts, seconds, thinnest);
        double after = 0;
        for (int i = 0; i < parts; ++i)
            after =
                std::max(after, seconds[i] * (moved[i + 1] - moved[i]) / (cuts[i + 1] - cuts[i]));
        const double before = *std::ranges::max_element(seconds);
        if (before - after <= std::max(noise * before, best ? best->seconds_saved : 0)) continue;
        best = Rebalancing{partition, before - after};
        best->partition.set_cuts(axis, std::move(moved));
    }
    return best;
}

std::optional<Partition> Balancer::propose(const Communicator& communicator,
                                           const Partition& partition, double computed,
                                           int thinnest, double windows) {
    const auto best = propose_balance(communicator, partition,
                                      computed - std::exchange(computed_, computed), thinnest);
    if (!best || best->seconds_saved * windows <= move_seconds_) return std::nullopt;
    return best->partition;
}

void Balancer::note_move(double seconds) {
    move_seconds_ = seconds;
    ++moves_;
}

void Balancer::give_up() { move_seconds_ = HUGE_VAL; }

}  // namespace halogen::detail
