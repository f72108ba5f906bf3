#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/folder/descriptor.hpp>
#include <halogen/io/folder/output_folder.hpp>
#include <halogen/io/history/earlier_files.hpp>
#include <halogen/io/history/takeover.hpp>
#include <halogen/io/recorders/sums/box_sums.hpp>

namespace halogen::detail {
namespace {

namespace fs = std::filesystem;

/// The array with a recorder's family, options and file name, a line each. No field has this name.
constexpr std::string_view label_array = "made-by";

/// An empty file, such as mkstemp makes, has nothing to lose.
bool holds_something(const fs::path& file) {
    return fs::exists(file) && !(fs::is_regular_file(file) && fs::is_empty(file));
}

}  // namespace

void BoxSums::note_interval(Index steps, double time) {
    interval_ = fmt::format("every {} steps, {} in time:", steps, time);
}

std::vector<std::shared_ptr<BoxSums>> BoxSums::others() const {
    std::vector<std::shared_ptr<BoxSums>> running;
    for (const auto& other : others_)
        if (auto alive = other.lock(); alive && !alive->is_stopped_) running.push_back(alive);
    return running;
}

void BoxSums::check_file(RunView run) {
    job_.emplace(run);
    others_.clear();
    for (const auto& part : run.state.parts())
        if (const auto other = std::dynamic_pointer_cast<BoxSums>(part)) others_.push_back(other);
    if (file_.empty()) return;
    on_rank_0(run.fields.communicator(), [&] {
        check_box_path(file_);
        for (const auto& other : others())
            if (!other->file_.empty() && fs::weakly_canonical(fs::absolute(other->file_)) ==
                                             fs::weakly_canonical(fs::absolute(file_)))
                throw InputError(fmt::format(
                    "two recorders would write {}: give each its own file, or remove the first",
                    file_.string()));
        refuse_to_move_input(*job_, file_);
        if (holds_something(file_) && !read_box_stamp(file_))
            throw InputError(fmt::format(
                "the {} would overwrite {}, which is no file of Halogen's spectra or averages: "
                "choose another name",
                header.kind, file_.string()));
    });
}

void BoxSums::begin(RunView run, const std::string& key_suffix, double first_time) {
    header.model = run.fields.schema().model;
    header.job = job_->job;
    header.first_time = header.time = std::max(run.record.time(), first_time);
    wants_the_past_ = first_time < run.record.time();
    family_ = header.key(file_) + key_suffix;
    options_ = interval_;
    for (const Array& array : arrays()) options_ += " " + array.name;
    for (const auto& entry : run.state.restored())
        if (entry.first.starts_with(header.kind + ".")) held_.insert(entry);
    for (const auto& other : others()) other->others_.push_back(weak_from_this());
    run.state.add(shared_from_this());
}

std::vector<BoxSums::Saved> BoxSums::saved_recorders() const {
    std::vector<Saved> all;
    bool has_family = false;
    for (const auto& [name, bytes] : held_) {
        has_family = has_family || name.starts_with(family_);
        if (!name.ends_with(label_array)) continue;
        Saved& saved = all.emplace_back();
        saved.key = name.substr(0, name.size() - label_array.size());
        std::istringstream lines(
            std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
        std::getline(lines, saved.family);
        std::getline(lines, saved.options);
        std::getline(lines, saved.file, '\0');
    }
    // Labels are an optional part of the format.
    if (all.empty() && has_family) all.push_back({family_, family_, "", file_.filename()});
    return all;
}

bool BoxSums::can_continue(const Saved& saved, const NamedArrays& held) {
    return saved.family == family_ && std::ranges::all_of(arrays(), [&](const Array& array) {
               const auto found = held.find(saved.key + array.name);
               return found != held.end() &&
                      found->second.size() ==
                          (array.is_times ? 2 : array.values.size()) * sizeof(double);
           });
}

// A recorder continues the one that had the same options. Failing that, it continues one that had
// another interval or more fields, as long as no two could be mistaken for each other.
std::optional<BoxSums::Saved> BoxSums::choose(const std::vector<Saved>& all) {
    const auto peers = others();
    const auto any_other = [&](const auto& test) {
        return std::ranges::any_of(peers, [&](const auto& other) { return test(*other); });
    };
    const auto is_of = [](const Saved& saved, const BoxSums& sums) {
        return saved.family == sums.family_ && saved.options == sums.options_;
    };
    const auto shares_sums = [&](BoxSums& other) {
        const std::vector<Array> theirs = other.arrays();
        return std::ranges::any_of(arrays(), [&](const Array& own) {
            return !own.is_times && std::ranges::count(theirs, own.name, &Array::name) > 0;
        });
    };
    std::vector<Saved> possible;
    bool is_contested = false, would_drop = false;
    for (const Saved& saved : all) {
        const auto has_taken = [&](BoxSums& other) {
            return other.continued_ && other.continued_->key == saved.key;
        };
        if (!can_continue(saved, held_)) {
            would_drop =
                would_drop || (saved.file == file_.filename() && !any_other([&](BoxSums& other) {
                                   return other.can_continue(saved, held_);
                               }));
        } else if (is_of(saved, *this) && !any_other(has_taken)) {
            return saved;
        } else if (!any_other([&](BoxSums& other) { return is_of(saved, other); })) {
            possible.push_back(saved);
            is_contested = is_contested || any_other([&](BoxSums& other) {
                               return has_taken(other) && shares_sums(other);
                           });
        }
    }
    if (possible.size() == 1 && !is_contested) return possible[0];
    if (!wants_the_past_ || (possible.empty() && !would_drop)) return std::nullopt;
    const std::string name = file_.empty() ? "without a file" : "for " + file_.string();
    throw InputError(fmt::format(
        "the {} {} cannot continue those of the checkpoint, which have {}: give the options as "
        "they were, and start any new {} under another file name",
        header.kind, name,
        possible.empty() ? "another box, other fields or other options" : "other intervals",
        header.kind));
}

void BoxSums::take_saved() {
    if (!key_.empty() || family_.empty()) return;
    const std::vector<Saved> all = saved_recorders();
    continued_ = choose(all);
    if (continued_) {
        for (const Array& array : arrays()) {
            const std::vector<double> values =
                values_of<double>(held_, continued_->key + array.name);
            if (array.is_times) {
                header.first_time = values[0];
                header.time = continued_time_ = values[1];
            } else {
                std::ranges::copy(values, array.values.begin());
            }
        }
    }
    const auto is_free = [&](const std::string& key) {
        const bool is_own = continued_ && continued_->key == key;
        return std::ranges::count(others(), key, &BoxSums::key_) == 0 &&
               (is_own || std::ranges::count(all, key, &Saved::key) == 0);
    };
    key_ = family_;
    for (int number = 2; !is_free(key_); ++number) key_ = fmt::format("{}{}.", family_, number);
    held_.clear();
}

void BoxSums::keep(NamedArrays& kept) {
    if (is_stopped_) return;
    take_saved();
    const std::string label =
        fmt::format("{}\n{}\n{}", family_, options_, file_.filename().string());
    kept[key_ + std::string(label_array)] = TableBytes(std::as_bytes(std::span(label)));
    for (const Array& array : arrays())
        kept[key_ + array.name] = array.is_times
                                      ? array_of(std::vector{header.first_time, header.time})
                                      : TableBytes(std::as_bytes(array.values));
}

// The file may be replaced only by one that has all of its samples.
void BoxSums::make_way() {
    if (!holds_something(file_)) return;
    if (const auto stamp = read_box_stamp(file_)) {
        if (has_written_ && stamp->job == job_->job) return;
        if (continued_ && continued_->options == options_ && stamp->job == job_->parent_job &&
            stamp->time <= continued_time_)
            return;
    }
    const fs::path subfolder = move_aside(file_, job_->job);
    sync_folder(subfolder);
    announce_move("the earlier " + file_.filename().string(), file_.parent_path(), subfolder);
}

void BoxSums::prepare_sample(const Communicator& ranks) {
    take_saved();
    is_written_ = false;
    // Now, so that a run which fails leaves no other run's file to pass for its own.
    if (!std::exchange(has_made_way_, true) && !file_.empty())
        on_rank_0(ranks, [&] { make_way(); });
}

void BoxSums::finish(const Communicator& ranks) {
    if (family_.empty()) return;
    take_saved();
    arrays();
    if (!is_written_ && !file_.empty()) {
        on_rank_0(ranks, [&] {
            make_way();
            write_box_file(file_, header, datasets());
        });
        has_written_ = true;
    }
    is_written_ = true;
}

}  // namespace halogen::detail
