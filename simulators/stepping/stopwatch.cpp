#include <utility>

#include <halogen/simulators/stepping/stopwatch.hpp>

namespace halogen::detail {

void Stopwatch::lap(Spent spent) {
    if (stream_.empty()) {
        const double now = wall_seconds();
        add(spent, now - std::exchange(last_, now));
        return;
    }
    constexpr std::size_t in_flight = 32;
    collect(in_flight);
    if (spare_.empty()) spare_.emplace_back(Event::Timing::on);
    laps_.emplace_back(std::move(spare_.back()), spent);
    spare_.pop_back();
    laps_.back().first.record(stream_);
}

Stopwatch::Totals Stopwatch::totals() {
    collect(1);
    return totals_;
}

void Stopwatch::add(Spent spent, double seconds) {
    if (spent == Spent::computing) totals_.computing += seconds;
    if (spent == Spent::waiting) totals_.waiting += seconds;
}

void Stopwatch::collect(std::size_t keep) {
    for (; laps_.size() > keep; laps_.pop_front()) {
        add(laps_[1].second, seconds_between(laps_[0].first, laps_[1].first));
        spare_.push_back(std::move(laps_[0].first));
    }
}

}  // namespace halogen::detail
