#pragma once

#include <deque>
#include <set>

#include <halogen/fields/checkpoint_state.hpp>
#include <halogen/fields/points/emitter.hpp>
#include <halogen/fields/points/gauge.hpp>
#include <halogen/fields/points/receiver.hpp>

namespace halogen::detail {

/// A run's sources and gauges. They meet the kernels in a *ring*, which has a row of values for
/// each of some hundred steps: what to add to marked cells, and what was tapped from them. When it
/// is full, its readings are worked out beside the cells and leave in one batch, while the steps go
/// on. Unless noted, calls are collective.
class Points final : public Checkpointed, public std::enable_shared_from_this<Points> {
public:
    /// `stored` gives the box that this rank's arrays hold of each member.
    Points(FieldSet& set, const RunRecord& run, std::function<Box()> stored);
    Points(const Points&) = delete;
    Points& operator=(const Points&) = delete;
    ~Points() override;

    /// Replaces the source of that field, name and members. Throws InputError for a bad one, and if
    /// the one to replace was injected after the last step or jump, or if a restart has made it
    /// unclear when this one should begin.
    void inject(Source source);
    /// Runs a program's `sources`. What that injects counts from step 0, and replaces what its
    /// earlier calls have injected.
    void renew_sources(const std::function<void()>& hook);
    /// The run has gone to another step. Sources that were waiting for the next step move with it.
    void note_jump();
    /// Not collective.
    const std::vector<Source>& sources() const { return sources_; }
    /// Takes sources that have been checked, and are in their order.
    void replace_sources(std::vector<Source> sources);
    /// Not collective. Points near a face are weighed by these rules, and not by the run's own. It
    /// must come before any point does.
    void weigh_by(const Boundaries& faces) { faces_ = faces; }
    /// With `now`, it also gets the present step. Throws InputError for a bad request.
    void add(const std::shared_ptr<Gauge>& gauge, bool now = false);

    /// Before a round: how many of the `available` steps it may take, if no round has over
    /// `longest`.
    Index begin_round(Index available, int longest);
    /// Not collective. For that round's kernels; null if they have nothing to do.
    const Marks* marks() const { return has_work_ ? &marks_ : nullptr; }
    /// After it, with the time of each of its steps.
    void end_round(const std::function<double(Index)>& time_at);
    /// After the events of the step at which it ended, which may have `changed` the cells.
    void close_step(bool changed);

    /// Gives a gauge the present step, out of turn.
    void read_now(const Gauge& gauge);
    /// Gives the gauges all of their readings so far.
    void flush();
    /// Not collective. Whether the last readings that were delivered ended in NaN or infinity.
    bool has_read_non_finite() const { return has_read_non_finite_; }
    /// Flushes, before the cells move to other ranks or faces, or the run to another step.
    void forget_layout();

    /// Of the sources.
    void keep(NamedArrays& arrays) override;
    void resume(const NamedArrays& arrays) override;

private:
    /// Readings on their way from the device.
    struct Batch {
        Readings readings;
        Pool::Block rows;
        std::vector<Pool::Block> results;
        Event done{nullptr};
    };

    struct Entry {
        std::weak_ptr<Gauge> gauge;
        bool is_probe, is_marked = false;
        std::vector<Receiver> receivers{};
        Index due = 0;
        Readings tapped{};  ///< Those in the ring, without their values.
        std::deque<Batch> batches{};
    };

    /// How a source has come, if that was after the last step.
    enum class Origin { program, hook, checkpoint };
    struct NewSource {
        Origin origin;
        bool waits_for_next_step = false;
        bool may_be_replaced = false;
    };
    using SourceKey = std::tuple<int, std::string, int>;

    static SourceKey key_of(const Source& source) {
        return {source.field, source.options.name, source.members.value_or(MemberRange{}).first};
    }
    /// Throws InputError if the source would replace another for only some of that one's members.
    void refuse_overlap(const Source& source) const;
    /// For a source without a first step: whether it is just what a checkpoint has brought back.
    bool repeats_restored(const Source& source, const Source* restored);
    void insert(Source source);
    void lay_out();
    void allocate();
    /// The row of the step that ends at `step`. Its taps are the values at `step`.
    std::byte* row_of(Index step) const;
    void note(Entry& entry, bool gathers, double time);
    void turn_ring(std::size_t batches_left);
    void send(Entry& entry);
    void deliver(Entry& entry);

    FieldSet& set_;
    Workspace& workspace_;
    const RunRecord& run_;
    std::function<Box()> stored_;
    std::optional<Boundaries> faces_;
    std::vector<Source> sources_;
    std::map<SourceKey, NewSource> new_sources_;
    std::set<SourceKey> repeated_after_end_;  ///< Those that `repeats_restored` may have misjudged.
    bool is_in_hook_ = false;
    std::deque<Entry> entries_;

    bool is_laid_out_ = false, has_work_ = false, has_read_non_finite_ = false;
    std::vector<Emitter> emitters_;
    MarkTable table_;
    Marks marks_;
    Pool::Block ring_;
    Index steps_ = 0;  ///< That the ring has room for. One more row holds the state before them.
    Index spread_until_ = 0;
};

}  // namespace halogen::detail
