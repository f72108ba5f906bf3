#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/fields/domain.hpp>
#include <halogen/fields/faces/face_rules.hpp>
#include <halogen/fields/points/points.hpp>

namespace halogen::detail {
namespace {

/// Bounds on the ring: its rows, its memory, and the readings that leave it in one batch.
constexpr Index most_steps = 1024, ring_bytes = Index{256} << 20, batch_bytes = Index{4} << 20;
/// A Mark has 32 bits for a place.
constexpr Index most_row_bytes = Index{1} << 32;

const char* noun_for(const Gauge::Request& request) {
    return request.is_probe ? "probe" : "receiver";
}

}  // namespace

Points::Points(FieldSet& set, const RunRecord& run, std::function<Box()> stored)
    : set_(set), workspace_(set.domain().workspace), run_(run), stored_(std::move(stored)) {}

Points::~Points() { workspace_.settle(); }

// After a restart, a program repeats its calls of `inject`, though the checkpoint has restored
// those sources. This says whether a call is such a repeat. If the program fires a source more than
// once, or the signal has been edited, the call could also mean a new source.
bool Points::repeats_restored(const Source& source, const Source* restored) {
    const SourceKey key = key_of(source);
    if (restored != nullptr && restored->first_step() == run_.step)
        return restored->has_signal_of(source);
    if (restored == nullptr && !repeated_after_end_.contains(key)) return false;
    const bool has_ended =
        restored == nullptr || steps_of(*restored, set_.schema()).second <= run_.step;
    if (restored == nullptr || !restored->has_signal_of(source) ||
        (has_ended && restored->first_step() > 0))
        throw InputError(fmt::format(
            "the checkpoint had a source of {}, so it is unclear whether the program's calls of "
            "inject mean that one or a new one: give each the first_step at which it begins",
            set_.schema().fields[source.field].name));
    if (has_ended) repeated_after_end_.insert(key);
    return true;
}

void Points::refuse_overlap(const Source& source) const {
    for (const Source& other : sources_)
        if (other.field == source.field && other.options.name == source.options.name &&
            other.members != source.members &&
            other.members->shared_with(*source.members).count() > 0)
            throw InputError(fmt::format(
                "{} has a source of this name for {}: give the new one another name, or first "
                "remove the old one in the way that it was injected",
                set_.schema().fields[source.field].name,
                other.members->count() == 1 ? "a single member" : "all members"));
}

void Points::inject(Source source) {
    check_source(source, run_, set_);
    refuse_overlap(source);
    const SourceKey key = key_of(source);
    const bool waits = !source.options.first_step && !is_in_hook_;
    const auto old = std::ranges::find_if(
        sources_, [&](const Source& other) { return other.has_place_of(source); });
    const auto news = new_sources_.find(key);
    const bool is_new = old != sources_.end() && news != new_sources_.end();
    const bool is_restored = is_new && news->second.origin == Origin::checkpoint;
    const bool adds = source.samples.size() > 0;
    if (waits && adds && repeats_restored(source, is_restored ? &*old : nullptr)) return;
    if (is_new && adds) {
        const Index first = waits ? run_.step : source.first_step();
        if (!news->second.may_be_replaced &&
            !(old->has_signal_of(source) && first == old->first_step()))
            throw InputError(fmt::format(
                "this source of {} would replace one that has just been injected: to have both, "
                "give each its own name; to replace it, first remove it by injecting no samples",
                set_.schema().fields[source.field].name));
    }
    if (waits) source.options.first_step = run_.step;
    new_sources_[key] = {is_in_hook_ ? Origin::hook : Origin::program, waits};
    insert(std::move(source));
}

void Points::renew_sources(const std::function<void()>& hook) {
    for (auto& [key, news] : new_sources_)
        if (news.origin == Origin::hook) news.may_be_replaced = true;
    struct InHook {
        bool& flag;
        ~InHook() { flag = false; }
    } const in_hook{is_in_hook_ = true};
    hook();
}

void Points::note_jump() {
    repeated_after_end_.clear();
    for (Source& source : sources_) {
        const auto news = new_sources_.find(key_of(source));
        if (news == new_sources_.end()) continue;
        news->second.may_be_replaced = true;
        if (news->second.origin == Origin::checkpoint) news->second.origin = Origin::program;
        if (!news->second.waits_for_next_step || source.first_step() == run_.step) continue;
        forget_layout();
        source.options.first_step = run_.step;
    }
}

void Points::insert(Source source) {
    forget_layout();
    std::erase_if(sources_, [&](const Source& other) { return other.has_place_of(source); });
    // By name, so that the order of the sums does not depend on that of the calls.
    const auto later = std::ranges::find_if(
        sources_, [&](const Source& other) { return other.options.name > source.options.name; });
    if (source.samples.size() > 0) sources_.insert(later, std::move(source));
}

void Points::replace_sources(std::vector<Source> sources) {
    forget_layout();
    sources_ = std::move(sources);
}

void Points::keep(NamedArrays& arrays) { keep_sources(sources_, set_.schema(), arrays); }

void Points::resume(const NamedArrays& arrays) {
    forget_layout();
    sources_.clear();
    new_sources_.clear();
    repeated_after_end_.clear();
    for (Source& source : kept_sources(arrays, set_.schema())) {
        check_source(source, run_, set_);
        new_sources_[key_of(source)] = {.origin = Origin::checkpoint, .may_be_replaced = true};
        insert(std::move(source));
    }
}

void Points::add(const std::shared_ptr<Gauge>& gauge, bool now) {
    const Gauge::Request& request = gauge->request();
    if (request.points.empty()) throw InputError("there are no points to record");
    for (const int field : request.fields) {
        if (const FieldInfo& info = set_.schema().fields[field]; info.role == FieldRole::scratch)
            throw InputError(
                fmt::format("the field {} is scratch, and has no value between steps", info.name));
        check_points(run_.geometry, set_.schema().fields[field], request.points,
                     request.interpolation, noun_for(request));
    }
    forget_layout();
    entries_.push_back({gauge, request.is_probe});
    entries_.back().due = now ? run_.step : -1;
    if (!now) return;
    lay_out();
    note(entries_.back(), true, run_.time());
}

void Points::forget_layout() {
    flush();
    if (!std::exchange(is_laid_out_, false)) return;
    workspace_.stream().wait();
    emitters_.clear();
    for (Entry& entry : entries_) entry.receivers.clear();
    table_ = {};
    ring_ = {};
}

void Points::lay_out() {
    if (is_laid_out_) return;
    std::erase_if(entries_, [](const Entry& entry) { return entry.gauge.expired(); });
    set_.communicator().agree([&] {
        try {
            allocate();
        } catch (const OutOfMemory& error) {
            throw InputError(fmt::format("the sources and receivers do not fit: {}", error.what()));
        }
    });
    steps_ = set_.communicator().reduce(steps_, MPI_MIN);
    marks_.first_step = spread_until_ = run_.step;
    is_laid_out_ = true;
}

void Points::allocate() {
    constexpr Index words = 8;
    Index row_bytes = 0, result_bytes = 1;
    const RunRecord weighed{.geometry = run_.geometry,
                            .clock = run_.clock,
                            .boundaries = faces_.value_or(run_.boundaries),
                            .members = run_.members};
    emitters_.clear();
    for (const Source& source : sources_)
        row_bytes +=
            words *
            ceil_div<Index>(
                emitters_.emplace_back(source, weighed, set_, stored_(), row_bytes).bytes(), words);
    for (Entry& entry : entries_) {
        const Gauge::Request& request = entry.gauge.lock()->request();
        entry.receivers.clear();
        // A kernel would tap a cell before its face has set it.
        entry.is_marked = std::ranges::all_of(request.fields, [&](int field) {
            return set_.marked_stage(field) >= 0 &&
                   !is_held(run_.boundaries, set_.schema().fields[field]);
        });
        for (const int field : request.fields) {
            PointWeights weights(weighed, set_.schema().fields[field], request.points,
                                 request.interpolation, noun_for(request), request.members);
            const Receiver& receiver = entry.receivers.emplace_back(field, std::move(weights), set_,
                                                                    entry.is_marked, row_bytes);
            row_bytes += words * ceil_div<Index>(receiver.bytes(), words);
            result_bytes += receiver.result_bytes();
        }
    }
    if (row_bytes >= most_row_bytes)
        throw InputError(
            "the cells around the sources and receivers take over 4 GiB on one rank: use more "
            "ranks");
    table_ = MarkTable(
        [&](const MarkVisitor& visit) {
            for (const Emitter& emitter : emitters_) emitter.list_marks(visit);
            for (const Entry& entry : entries_)
                for (const Receiver& receiver : entry.receivers)
                    receiver.list_marks(visit, stored_());
        },
        set_.owned().low.x, workspace_);

    // Batches are small, so that the last leaves little to wait for, but hold a deep round.
    constexpr Index deep_round = 48;
    steps_ = std::min(std::max(batch_bytes / result_bytes, deep_round),
                      ring_bytes / std::max(row_bytes, result_bytes));
    steps_ = std::clamp<Index>(steps_, 1, most_steps);
    ring_ = workspace_.cells().acquire((steps_ + 1) * row_bytes);
    // A layer's field is never tapped where it does not exist.
    workspace_.copy(std::array{StridedCopy{.to = ring_.data(),
                                           .element_size = 8,
                                           .extent = {(steps_ + 1) * row_bytes / 8, 1, 1, 1},
                                           .to_stride = {1, 0, 0, 0}}});
    marks_ = table_.marks();
    marks_.values = data_of<std::byte>(ring_) + row_bytes;
    marks_.row_bytes = row_bytes;
}

std::byte* Points::row_of(Index step) const {
    return marks_.values + (step - 1 - marks_.first_step) * marks_.row_bytes;
}

Index Points::begin_round(Index available, int longest) {
    has_work_ = has_read_non_finite_ = false;
    new_sources_.clear();
    if (std::ranges::any_of(entries_, [](const Entry& entry) { return entry.gauge.expired(); }))
        forget_layout();
    if (sources_.empty() && entries_.empty()) return available;
    lay_out();
    const Index step = run_.step;
    if (step < marks_.first_step ||
        step + std::min<Index>(available, longest) > marks_.first_step + steps_)
        turn_ring(1);
    available = std::min(available, marks_.first_step + steps_ - step);
    for (Entry& entry : entries_) {
        entry.due = entry.gauge.lock()->next_step(run_.clock, step);
        if (!entry.is_marked) available = std::min(available, entry.due - step);
    }

    const Index end = step + std::min<Index>(available, longest);
    for (const Entry& entry : entries_)
        has_work_ = has_work_ || (entry.is_marked && entry.due <= end);
    marks_.has_sources = std::ranges::any_of(sources_, [&](const Source& source) {
        const auto [first, last] = steps_of(source, set_.schema());
        return first < end && step < last;
    });
    has_work_ = (has_work_ || marks_.has_sources) && !marks_.bounds.empty();
    if (has_work_ && spread_until_ < end) {
        constexpr Index steps_worth_a_launch = 64;
        const Index first = std::max(step, spread_until_);
        spread_until_ =
            std::min(std::max(end, first + steps_worth_a_launch), marks_.first_step + steps_);
        for (const Emitter& emitter : emitters_)
            emitter.spread(first, spread_until_ - first, row_of(first + 1), marks_.row_bytes);
    }
    return available;
}

void Points::note(Entry& entry, bool gathers, double time) {
    if (gathers)
        for (const Receiver& receiver : entry.receivers) receiver.gather(row_of(entry.due));
    entry.tapped.steps.push_back(entry.due);
    entry.tapped.times.push_back(time);
    entry.due = entry.gauge.lock()->next_step(run_.clock, entry.due);
}

void Points::end_round(const std::function<double(Index)>& time_at) {
    for (Entry& entry : entries_)
        while (entry.due < run_.step || (entry.due == run_.step && !entry.is_probe))
            note(entry, !entry.is_marked, time_at(entry.due));
}

void Points::close_step(bool changed) {
    const auto is_due = [&](const Entry& entry) {
        return entry.due == run_.step && !entry.gauge.expired();
    };
    if (std::ranges::none_of(entries_, is_due)) return;
    lay_out();
    for (Entry& entry : entries_)
        if (is_due(entry)) note(entry, changed || !entry.is_marked, run_.time());
}

void Points::read_now(const Gauge& gauge) {
    lay_out();
    for (Entry& entry : entries_) {
        if (entry.gauge.lock().get() != &gauge) continue;
        entry.due = run_.step;
        note(entry, true, run_.time());
    }
}

void Points::flush() {
    workspace_.use_device();
    if (is_laid_out_) turn_ring(0);
}

void Points::turn_ring(std::size_t batches_left) {
    for (Entry& entry : entries_) send(entry);
    marks_.first_step = spread_until_ = run_.step;
    for (Entry& entry : entries_)
        while (entry.batches.size() > batches_left) deliver(entry);
}

void Points::send(Entry& entry) {
    if (entry.tapped.steps.empty()) return;
    Batch batch{std::exchange(entry.tapped, {}), {}, {}};
    const std::vector<Index>& steps = batch.readings.steps;
    batch.rows = workspace_.host()->acquire(steps.size() * sizeof(Index));
    const std::span rows(data_of<Index>(batch.rows), steps.size());
    std::ranges::transform(steps, rows.begin(),
                           [&](Index step) { return row_of(step) - marks_.values; });
    for (const Receiver& receiver : entry.receivers)
        batch.results.push_back(workspace_.host()->acquire(steps.size() * receiver.result_bytes()));
    for (std::size_t i = 0; i < entry.receivers.size(); ++i)
        entry.receivers[i].collect(marks_.values, rows, data_of<std::byte>(batch.results[i]));
    if (workspace_.space() == Space::device) {
        batch.done = Event();
        batch.done.record(workspace_.stream());
    }
    entry.batches.push_back(std::move(batch));
}

void Points::deliver(Entry& entry) {
    entry.batches.front().done.wait();
    Batch batch = std::move(entry.batches.front());
    entry.batches.pop_front();
    const std::shared_ptr<Gauge> gauge = entry.gauge.lock();
    if (!gauge) return;
    for (std::size_t i = 0; i < batch.results.size(); ++i) {
        const std::span<const std::byte> values =
            batch.readings.values.emplace_back(entry.receivers[i].finish(
                {data_of<std::byte>(batch.results[i]), batch.results[i].size()}));
        if (has_non_finite(set_.schema().fields[gauge->request().fields[i]],
                           values.last(values.size() / batch.readings.steps.size())))
            has_read_non_finite_ = true;
    }
    gauge->take(std::move(batch.readings));
}

}  // namespace halogen::detail
