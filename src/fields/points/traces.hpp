#pragma once

#include <algorithm>

#include <halogen/fields/points/gauge.hpp>
#include <halogen/fields/recorder.hpp>

namespace halogen {
namespace detail {

/// The rows behind Traces.
class Recording final : public Gauge, public Checkpointed {
public:
    /// Collective. Takes up the rows of a checkpoint that has just been restored, if it has these.
    static std::shared_ptr<Recording> start(RunView run, Request request);

    Recording(RunView run, Request request);

    /// Collective, while a run is under way.
    const std::vector<std::byte>& values();
    Index first_step() const { return first_step_; }
    bool is_of(const Points& points) const { return points_.lock().get() == &points; }

    const Request& request() const override { return request_; }
    Index next_step(const Clock& /*clock*/, Index step) const override { return step + 1; }
    void take(Readings readings) override;
    void keep(NamedArrays& arrays) override;
    void resume(const NamedArrays& arrays) override;

private:
    Request request_;
    std::weak_ptr<Points> points_;
    std::string key_;
    Index first_step_;
    std::vector<std::byte> values_;
};

/// Collective. The present values of a request's one field, as (point, component), on every rank.
std::vector<std::byte> sample(RunView run, Gauge::Request request);

}  // namespace detail

/// What Simulator::record has gathered. Recording goes on for as long as a copy of this lives, and
/// the values outlast the simulator.
template <class T>
class Traces {
public:
    Traces() = default;
    explicit Traces(std::shared_ptr<detail::Recording> recording)
        : recording_(std::move(recording)) {}

    /// As (row, point, component), on every rank. Row k is what the step from `first_step() + k`
    /// has left. From an event, all ranks must ask.
    std::vector<T> values() const {
        if (!recording_) return {};
        const std::vector<std::byte>& bytes = recording_->values();
        std::vector<T> all(bytes.size() / sizeof(T));
        std::copy_n(reinterpret_cast<const T*>(bytes.data()), all.size(), all.begin());
        return all;
    }
    Index first_step() const { return recording_ ? recording_->first_step() : 0; }
    const std::shared_ptr<detail::Recording>& recording() const { return recording_; }

private:
    std::shared_ptr<detail::Recording> recording_;
};

}  // namespace halogen
