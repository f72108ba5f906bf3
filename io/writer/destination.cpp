#include <algorithm>

#include <halogen/io/history/kinds.hpp>
#include <halogen/io/writer/destination.hpp>

namespace halogen::detail {

Destination::Destination(RunView run, const std::string& folder, const std::string& kind,
                         const std::string& contents)
    : ranks_(run.fields.communicator()),
      claim_{JobIdentity(run), kind, contents},
      hold_(OutputFolder::for_job(ranks_, folder, claim_.writer.job)),
      folder_(folder),
      queue_(OutputQueue::of(ranks_)) {
    on_rank_0(ranks_, [&] { history()->check_inputs(claim_); });
}

Index Destination::last_kept_row(RunView run) const {
    Index step = -1;
    on_rank_0(ranks_, [&] {
        step = history()->last_kept_row(claim_, run.record.step);
        if (const History::Written& files = written(run); files.has_later_files)
            step = std::min(step, files.last_step);
    });
    return ranks_.broadcast(step);
}

void Destination::make_way(RunView run) {
    // Each takes two file descriptors, and a sweep may write to thousands of folders.
    constexpr std::size_t most_folders_held = 8;
    auto& held = run.history.recent_folders;
    std::erase(held, hold_.keep_open());
    held.push_back(hold_.keep_open());
    if (held.size() > most_folders_held) held.erase(held.begin());

    on_rank_0(ranks_, [&] {
        History::Written& files = written(run);
        if (files.has_later_files) history()->go_back(claim_.writer, files.last_step);
        history()->make_way(claim_, run.record.step);
        files = {run.record.step, false};
    });
}

History::Written& Destination::written(RunView run) const {
    return run.history.written[std::filesystem::weakly_canonical(lock()->folder())];
}

std::filesystem::path Destination::path_at(Index step) const {
    return folder_ / name_at(claim_.kind, step);
}

std::vector<int> chosen_fields(const Schema& schema, const std::vector<std::string>& names) {
    if (names.empty()) {
        std::vector<int> all = schema.fields_with_any({FieldRole::cell, FieldRole::output});
        std::erase_if(all, [&](int field) { return schema.fields[field].name == active_field; });
        return all;
    }
    std::vector<int> fields;
    for (const std::string& name : names) {
        const int field = schema.find(name);
        if (std::find(fields.begin(), fields.end(), field) == fields.end()) fields.push_back(field);
    }
    return fields;
}

std::vector<int> checkpoint_fields(const Schema& schema) {
    return schema.fields_with_any({FieldRole::cell, FieldRole::previous, FieldRole::medium});
}

}  // namespace halogen::detail
