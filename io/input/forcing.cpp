#include <chrono>
#include <sstream>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/fields/blend.hpp>
#include <halogen/fields/domain.hpp>
#include <halogen/io/input/forcing.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {
namespace {

/// Of the CF conventions' "hours since 2001-01-01"; 0 for months, years and all else.
double seconds_in(const std::string& units) {
    const std::string word = boost::to_lower_copy(units.substr(0, units.find(' ')));
    for (const auto& [words, seconds] : {std::pair{" nanoseconds ", 1e-9},
                                         {" microseconds ", 1e-6},
                                         {" milliseconds ms ", 1e-3},
                                         {" seconds second secs sec s ", 1.},
                                         {" minutes minute mins min ", 60.},
                                         {" hours hour hrs hr h ", 3600.},
                                         {" days day d ", 86400.}})
        if (is_among(words, word)) return seconds;
    return 0;
}

/// The date in those units as seconds since 1970, by today's calendar and without its time zone.
double reference_of(const std::string& units) {
    std::string date = units.substr(units.find(" since ") + 7);
    std::ranges::replace_if(date, [](char c) { return c == '-' || c == ':' || c == 'T'; }, ' ');
    int year = 1970;
    unsigned month = 1, day = 1;
    double hour = 0, minute = 0, second = 0;
    std::istringstream(date) >> year >> month >> day >> hour >> minute >> second;
    const std::chrono::sys_days days =
        std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
    return 86400. * static_cast<double>(days.time_since_epoch().count()) + 3600 * hour +
           60 * minute + second;
}

}  // namespace

Forcing::Forcing(RunView run, std::string_view field, const std::string& source,
                 const LoadOptions& options, double apart, Notes& notes, const Warn& warn)
    : run_(run),
      field_(run.fields.schema().find(field)),
      partition_(run.fields.domain().partition) {
    const FieldInfo& info = run.fields.schema().fields[field_];
    if (info.role != FieldRole::medium)
        throw InputError(fmt::format("only a medium can be forced, and {} is none", field));
    if (!is_floating(info.type))
        throw InputError(
            fmt::format("the medium {} holds whole numbers, and cannot be forced", field));
    run.fields.communicator().agree([&] {
        const Geometry& grid = run.record.geometry;
        input_ = std::make_unique<GridInput>(source, info, grid.dims, grid, options, true);
        read_times(apart, notes);
    });
    for (const std::string& warning : input_->warnings()) warn("warning: " + warning);
}

Forcing::~Forcing() { run_.fields.domain().workspace.settle(); }

void Forcing::read_times(double apart, Notes& notes) {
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

    const bool has_dates = axis->units.find(" since ") != std::string::npos;
    const double seconds = seconds_in(axis->units);
    if (axis->coordinates.empty() || (has_dates && seconds == 0))
        refuse("does not say how long its records are apart: give --forcing-dt");
    double start = 0;
    if (has_dates) {
        const double first = reference_of(axis->units) + axis->coordinates[0] * seconds;
        // The run's first file with dates says when its time 0 is.
        const auto zero = notes.emplace("forcing_start", fmt::format("{}", first)).first;
        start = first - number_in(zero->second).value_or(first);
    }
    for (const double time : axis->coordinates) {
        const double since =
            start + (time - (has_dates ? axis->coordinates[0] : 0)) * (seconds > 0 ? seconds : 1);
        if (!times_.empty() && !(since > times_.back()))
            refuse(fmt::format("has times that do not rise, at record {}", times_.size()));
        times_.push_back(since);
    }
    if (!has_reached(run_.record.time(), times_[0]))
        refuse(fmt::format("starts at time {}, but the run is at {}: give --forcing-dt", times_[0],
                           run_.record.time()));
}

void Forcing::require(double time) const {
    if (!has_reached(times_.back(), time))
        throw InputError(fmt::format("{} ends at time {}, but the run goes on to {}",
                                     input_->label(), times_.back(), time));
}

std::vector<double> Forcing::read(Index record, const Box& cells) const {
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
    return all;
}

const double* Forcing::hold(Index record) {
    Held& held = held_[record % 2];
    if (held.record == record) return data_of<double>(held.values);
    const Box cells = run_.fields.owned();
    Workspace& workspace = run_.fields.domain().workspace;
    run_.fields.communicator().agree([&] {
        if (coming_ != record) ahead_ = {};  // It waits, as only one thread may read.
        const std::vector<double> values = ahead_.valid() ? ahead_.get() : read(record, cells);
        workspace.stream().wait();
        held = {};
        if (!cells.empty()) held.values = beside_cells(values, workspace);
    });
    held.record = record;
    coming_ = record + 1;
    if (coming_ < std::ssize(times_))
        ahead_ = std::async(std::launch::async,
                            [this, record, cells] { return read(record + 1, cells); });
    return data_of<double>(held.values);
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
    Blend job{{},
              fields.owned(),
              hold(before),
              hold(after),
              after > before ? (time - times_[before]) / (times_[after] - times_[before]) : 0};
    fields.begin_write(field_);
    for (const FieldSet::Target& target : fields.targets(field_)) {
        job.field = target.view;
        run_job(job, job.box.count(), fields.domain().workspace);
    }
}

}  // namespace halogen::detail
