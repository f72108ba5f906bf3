#include <algorithm>
#include <bit>
#include <cmath>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/fields/blend.hpp>
#include <halogen/fields/domain.hpp>
#include <halogen/io/format/checksum.hpp>
#include <halogen/io/input/forcing.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {
namespace {

/// What a checkpoint notes of a forced medium.
struct ForcingNote {
    Index used = 0;
    std::uint64_t checksum = 0;
    double sequel_start = 0;  ///< A file that starts at this time or later follows the present one.
    bool is_late = false;     ///< The medium was given the last record, at a later time.
    std::string settings;

    std::string text() const {
        return fmt::format("{} {} {} {:d} {}", used, checksum, sequel_start, is_late, settings);
    }
    static ForcingNote parse(const std::string& text) {
        ForcingNote note;
        std::istringstream words(text);
        words >> note.used >> note.checksum >> note.sequel_start >> note.is_late;
        std::getline(words.ignore(), note.settings, '\0');
        return note;
    }
};

std::string forcing_settings(const std::string& source, const LoadOptions& options, double apart) {
    const Box box = options.box.value_or(Box{});
    return fmt::format("{} box {} {} missing {} pad {} dt {}", source, position_text(box.low, 3),
                       position_text(box.high, 3), options.missing, options.pad, apart);
}

}  // namespace

Forcing::Forcing(RunView run, std::string_view field, const std::string& source,
                 const LoadOptions& options, double apart)
    : run_(run),
      field_(run.fields.schema().find(field)),
      partition_(run.fields.domain().partition),
      note_key_(fmt::format("forced_{}", field)),
      settings_(forcing_settings(source, options, apart)) {
    const FieldInfo& info = run.fields.schema().fields[field_];
    if (info.role != FieldRole::medium)
        throw InputError(fmt::format("only a medium can be forced, and {} is none", field));
    if (!is_floating(info.type))
        throw InputError(
            fmt::format("the medium {} holds whole numbers, and cannot be forced", field));
    run.fields.communicator().agree([&] {
        const Geometry& grid = run.record.geometry;
        input_ = std::make_unique<GridInput>(source, info, grid.dims, grid, options, true);
        read_times(apart);
    });
    run.history.inputs.insert(input_->path());
    resume();
}

Forcing::~Forcing() { run_.fields.domain().workspace.settle(); }

void Forcing::read_times(double apart) {
    const auto refuse = [&](const std::string& problem) {
        throw InputError(input_->label() + " " + problem);
    };
    const InputAxis* axis = input_->time();
    if (axis == nullptr) return refuse("has no records in time: load it with --init");
    if (axis->length > InputAxis::most_coordinates)
        refuse(fmt::format("has over {} records", InputAxis::most_coordinates));
    for (Index i = 0; apart > 0 && i < axis->length; ++i)
        times_.push_back(static_cast<double>(i) * apart);
    if (apart > 0) return;

    const std::vector<double>& numbers = axis->coordinates;
    if (numbers.empty()) refuse("does not say how long its records are apart: give --forcing-dt");
    const std::optional<TimeUnits> units = time_units(*axis);
    if (!units)
        return refuse(
            fmt::format("has times in '{}', which is no fixed length of time: convert them to "
                        "days, or give --forcing-dt",
                        axis->units));
    const bool has_dates = !units->calendar.empty();
    const double start = has_dates ? seconds_into_run(*units, numbers[0]) : 0;
    for (const double number : numbers) {
        const double time = start + (number - (has_dates ? numbers[0] : 0)) * units->seconds;
        if (!std::isfinite(time) || (!times_.empty() && time <= times_.back()))
            refuse(fmt::format("has times that do not rise, at record {}", times_.size()));
        times_.push_back(time);
    }
    if (!has_reached(run_.record.time(), times_[0]))
        refuse(fmt::format("starts at time {}, but the run is at {}: {}", times_[0],
                           run_.record.time(),
                           has_dates ? "it needs a record at or before that date"
                                     : "give it an earlier record, or give --forcing-dt"));
}

// The run's first file with dates says when its time 0 is.
double Forcing::seconds_into_run(const TimeUnits& units, double first) {
    auto& notes = run_.history.notes;
    const double date = units.reference + first * units.seconds;
    const auto [zero, is_first] = notes.emplace("forcing_start", fmt::to_string(date));
    const auto [calendar, had_none] = notes.emplace("forcing_calendar", units.calendar);
    if (calendar->second != units.calendar)
        throw InputError(fmt::format(
            "{} has dates in the calendar '{}', but the run's are in '{}': convert them",
            input_->label(), units.calendar, calendar->second));
    const double start = number_in(zero->second).value_or(date);
    if (is_first || !had_none) return date - start;
    // A checkpoint that names no calendar has counted its start naively.
    const double since = units.naive_reference + first * units.seconds - start;
    zero->second = fmt::to_string(date - since);
    return since;
}

void Forcing::resume() {
    const auto found = run_.history.notes.find(note_key_);
    if (found == run_.history.notes.end()) return;
    const ForcingNote note = ForcingNote::parse(found->second);
    // Other settings are a change that the user has asked for, and a sequel has no past to compare.
    if (note.settings == settings_ && times_[0] < note.sequel_start) {
        add_to_checksum(std::min(note.used, std::ssize(times_)));
        if (checksum_ != note.checksum)
            throw InputError(fmt::format(
                "{} no longer holds the records that the run has used: put the earlier file back, "
                "or start afresh; to go on with these data, give the file another name",
                input_->label()));
    }
    if (note.is_late) apply(true);  // The file may have grown past the present time.
}

double Forcing::next_record_after(double time) const {
    const auto next = std::ranges::partition_point(
        times_, [&](double record) { return has_reached(time, record); });
    return next == times_.end() ? HUGE_VAL : *next;
}

void Forcing::require(double time) const {
    if (!has_reached(times_.back(), time))
        throw InputError(fmt::format("{} ends at time {}, but the run goes on to {}",
                                     input_->label(), times_.back(), time));
}

Forcing::Record Forcing::read(Index record, const Box& cells) const {
    const Schema& schema = run_.fields.schema();
    const FieldInfo& info = schema.fields[field_];
    std::vector<double> all(cells.count() * info.components), narrowed;
    input_->read(cells, record, [&](const Box& box, const InputValues& values) {
        narrowed.resize(box.count() * info.components);
        narrow_into(narrowed.data(), values, info, box, schema.dims, input_->label());
        Index next = 0;
        for_each_cell(box, [&](Coord cell) {
            for (int k = 0; k < info.components; ++k)
                all[index_in(cells, cell) * info.components + k] =
                    number_at(narrowed.data(), info.type, next++);
        });
    });
    FieldInfo wide;
    wide.type = ScalarType::f64;
    wide.components = info.components;
    const std::uint64_t checksum = checksum_box(wide, input_->placement().size, cells, all.data());
    return {std::move(all), checksum};
}

const double* Forcing::hold(Index record) {
    Held& held = held_[record % 2];
    if (held.record == record) return data_of<double>(held.values);
    const Halo halo = run_.fields.domain().halo();
    const Box cells = halo.owned();
    Workspace& workspace = run_.fields.domain().workspace;
    run_.fields.communicator().agree([&] {
        if (coming_ != record) ahead_ = {};  // It waits, as only one thread may read.
        const Record found = ahead_.valid() ? ahead_.get() : read(record, cells);
        workspace.stream().wait();
        held = {};
        if (!cells.empty()) held.values = beside_cells(found.values, workspace);
        held.checksum = halo.members().contains(0) ? found.checksum : 0;
    });
    held.record = record;
    coming_ = record + 1;
    if (coming_ < std::ssize(times_))
        ahead_ = std::async(std::launch::async,
                            [this, record, cells] { return read(record + 1, cells); });
    return data_of<double>(held.values);
}

void Forcing::add_to_checksum(Index records) {
    for (; used_ < records; ++used_) {
        hold(used_);
        const std::array terms{
            run_.fields.communicator().reduce(held_[used_ % 2].checksum, MPI_SUM),
            std::bit_cast<std::uint64_t>(times_[used_])};
        checksum_ += checksum_run(ScalarType::u64, terms.data(), 2 * used_, 2);
    }
}

void Forcing::apply(bool may_be_late) {
    FieldSet& fields = run_.fields;
    const double time = run_.record.time();
    if (!may_be_late) require(time);
    if (std::exchange(partition_, fields.domain().partition) != fields.domain().partition)
        coming_ = held_[0].record = held_[1].record = -1;
    const Index before =
        std::max<Index>(std::ranges::upper_bound(times_, time) - times_.begin() - 1, 0);
    const Index after = std::min(before + 1, std::ssize(times_) - 1);
    const Index used = (time > times_[before] ? after : before) + 1;
    const bool is_late = time > times_.back();
    if (is_late || used > used_) {
        add_to_checksum(used);
        const Index recent = std::min(std::max<Index>(used_ - 2, 1), std::ssize(times_) - 1);
        run_.history.notes[note_key_] =
            ForcingNote{used_, checksum_, times_[recent], is_late, settings_}.text();
    }
    Blend job{{},
              {},
              hold(before),
              hold(after),
              after > before ? (time - times_[before]) / (times_[after] - times_[before]) : 0};
    fields.begin_write(field_);
    for (const FieldSet::Target& target : fields.targets(field_)) {
        const Box cells = intersect(target.region, fields.owned());
        fields.stack().for_each_part(cells, [&](int member, const Box& part) {
            job.field = target.view;
            job.box = fields.stack().place(part, member);
            run_op(job, job.box.count(), fields.domain().workspace);
        });
    }
}

}  // namespace halogen::detail
