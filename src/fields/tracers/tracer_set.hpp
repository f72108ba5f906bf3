#pragma once

#include <optional>

#include <halogen/fields/recorder.hpp>
#include <halogen/fields/tracers/sampled_fields.hpp>
#include <halogen/fields/tracers/tracer_store.hpp>

namespace halogen::detail {

/// With all members'.
inline constexpr Index max_tracers = 100'000'000;

/// Points that a run's velocity carries. Each member has all of them. It has its own workspace, so
/// it may outlive the simulator. Calls are collective, and their results are on every rank, as
/// (member, point, component).
class TracerSet final : public Checkpointed {
public:
    struct Request {
        std::vector<Point> points;
        std::vector<int> velocity;  ///< Fields that between them have a component for each axis.
        double diffusivity;
        std::vector<int> sampled;
        std::string name;
    };

    /// Releases the tracers now, unless the run has been restarted from a checkpoint that has them.
    /// Throws InputError for a request that does not suit the run.
    TracerSet(RunView run, const Request& request);

    /// Tells these tracers from those of another name, or that began elsewhere.
    const std::string& key() const { return key_; }
    Index updates() const { return updates_; }
    bool is_continued() const { return is_continued_; }
    /// Checkpoints no longer keep them.
    void stop() { is_stopped_ = true; }

    /// Moves them on to the run's present time.
    void update(RunView run);
    std::vector<Point> positions() const;
    /// Of one of the `sampled` fields.
    std::vector<double> values(RunView run, int field);

    void keep(NamedArrays& arrays) override;
    /// A run that has recorders cannot be restarted.
    void resume(const NamedArrays& /*arrays*/) override {}

private:
    void choose_key(RunView run, const Request& request);
    void release(RunView run, const std::vector<Point>& points, const std::vector<double>& saved);
    void refuse_idle_cells(RunView run, const std::vector<Point>& points);
    /// Makes the copies of the fields anew if the cells have moved between ranks.
    void follow_cells(RunView run);
    void move(RunView run, TracerPhase first, TracerPhase last);
    void sort() { store_.sort(fields_->domain(), fields_->grid(), geometry_); }
    Index number_of(const Tracer& tracer) const { return tracer.member * points_ + tracer.point; }

    Geometry geometry_;
    Index points_, total_;
    double diffusivity_;
    std::vector<int> velocity_, moving_, all_fields_;  ///< `moving_` adds the active cells.
    std::optional<int> active_;
    std::string key_;
    std::uint64_t stream_ = 0;  ///< Makes its random steps independent of another set's.
    double time_;
    Index updates_ = 0;
    bool is_continued_ = false, is_stopped_ = false;

    mutable Workspace workspace_;
    std::optional<SampledFields> fields_;
    TracerStore store_{workspace_};
};

}  // namespace halogen::detail
