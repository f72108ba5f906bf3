#include <algorithm>
#include <charconv>
#include <mutex>
#include <set>

#include <fmt/format.h>

#include <halogen/core/runtime.hpp>
#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/history/author.hpp>

namespace halogen::detail {

struct RunsOfThisProcess {
    std::mutex mutex;
    std::set<std::string> runs;
};

namespace {

void remember_run(const std::string& run) {
    auto& known = process_wide<RunsOfThisProcess>();
    const std::scoped_lock lock(known.mutex);
    known.runs.insert(run);
}

std::string_view note_of(const Notes& notes, const char* name) {
    const auto found = notes.find(name);
    return found == notes.end() ? std::string_view() : found->second;
}

std::string_view job_named_in(const History& history) {
    return history.restart_step < 0 ? history.run : note_of(history.notes, "job");
}

Index step_of_line(std::string_view line) {
    constexpr std::string_view opening = "step ";
    Index step = no_end;
    if (line.starts_with(opening))
        std::from_chars(line.data() + opening.size(), line.data() + line.size(), step);
    return step;
}

/// Of two lists of lines "step N: ...", the step of the first line that only one has.
Index first_difference(std::string_view a, std::string_view b) {
    const std::string_view same(a.begin(), std::ranges::mismatch(a, b).in1);
    const std::size_t line = same.rfind('\n') + 1;
    return std::min(step_of_line(a.substr(line)), step_of_line(b.substr(line)));
}

}  // namespace

Author::Author(RunView view) {
    if (view.history.run.empty())
        view.history.run = view.fields.communicator().broadcast(unique_token());
    history = view.history;
    job = job_named_in(history);
    for (const FieldInfo& field : view.fields.schema().fields) fields.push_back(field.name);
    remember_run(history.run);
}

bool Author::is_writing(RunView view) const {
    return view.history.run == history.run && job_named_in(view.history) == job;
}

Index Author::parts_from(const Notes& notes) const {
    Index step = no_end;
    for (const char* list : branching_notes)
        step = std::min(step, first_difference(note_of(history.notes, list), note_of(notes, list)));
    return step;
}

History resumed_history(const Communicator& ranks, const FileHeader& checkpoint) {
    History history{checkpoint.run, checkpoint.record.step, checkpoint.notes};
    history.notes["job"] = ranks.broadcast(unique_token());
    remember_run(history.run);
    return history;
}

void note_possible_branch(History& history) {
    history.notes["restarts"] +=
        fmt::format("step {}: job {}\n", history.restart_step, history.notes["job"]);
}

bool is_run_of_this_process(const std::string& run) {
    auto& known = process_wide<RunsOfThisProcess>();
    const std::scoped_lock lock(known.mutex);
    return known.runs.contains(run);
}

}  // namespace halogen::detail
