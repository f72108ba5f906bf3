#include <algorithm>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/history/kinds.hpp>
#include <halogen/io/history/takeover.hpp>

namespace halogen::detail {
namespace {

/// The other runs whose files stay, unless they are of the kind that is wanted: those that may yet
/// be continued from a checkpoint here, and those of the same program's other simulators.
std::set<std::string> neighbouring_runs(const std::vector<PlainFile>& files, const Owners& owners,
                                        const std::string& wanted) {
    std::set<std::string> saved, runs;
    for (const PlainFile& file : files) {
        if (file.kind == checkpoint_kind) saved.insert(file.run);
        if (is_run_of_this_process(file.run)) runs.insert(file.run);
    }
    // Runs that have shared the folder stay together.
    if (std::ranges::any_of(owners, [&](const auto& entry) {
            return saved.contains(entry.second.run) || is_run_of_this_process(entry.second.run);
        }))
        for (const auto& [kind, owner] : owners) runs.insert(owner.run);
    // A run that loses one kind has been succeeded.
    for (const PlainFile& file : files)
        if (file.kind == wanted) runs.erase(file.run);
    runs.merge(saved);
    runs.erase("");
    return runs;
}

void refuse_to_part_a_checkpoint_from_its_output(const FolderLock& lock,
                                                 const std::vector<PlainFile>& files,
                                                 const Author& author, const std::string& wanted) {
    // Only these say whose they are.
    if (!wanted.ends_with(".hdf")) return;
    std::set<std::string> losers;
    for (const PlainFile& file : files)
        if (file.kind == wanted && file.run != author.history.run) losers.insert(file.run);
    for (auto file = files.rbegin(); file != files.rend(); ++file)
        if (file->kind == checkpoint_kind && losers.contains(file->run))
            refuse_foreign_checkpoint(lock.name() / file->name());
}

/// Whether the run has written here without entering the list, as the first release does.
bool is_outdated(const Owners& owners, const std::vector<PlainFile>& files,
                 const std::string& run) {
    return !owners.empty() &&
           std::ranges::none_of(owners, [&](auto& entry) { return entry.second.run == run; }) &&
           std::ranges::any_of(files, [&](const PlainFile& file) {
               return file.run == run && file.kind != checkpoint_kind;
           });
}

/// The list in which a file of the author's own run belongs.
std::vector<PlainFile>& fate_of_own(Takeover& plan, const PlainFile& file) {
    if (file.last_step <= std::min(plan.last_step, file.parts_at)) return plan.kept;
    if (file.kind == checkpoint_kind) return plan.superseded;
    return has_rows(file.kind) && file.first_step <= plan.last_step ? plan.cut : plan.moved;
}

}  // namespace

Takeover plan_takeover(const FolderLock& lock, const Author& author, const std::string& kind,
                       const std::set<std::string>& in_use) {
    Owners before = read_owners(lock);
    const Owner self{author.history.run, author.job};
    std::vector<PlainFile> files = survey(lock.folder(), author, before, kind);
    if (is_outdated(before, files, self.run)) {
        before.clear();
        files = survey(lock.folder(), author, before, kind);
    }
    refuse_to_part_a_checkpoint_from_its_output(lock, files, author, kind);
    const std::set<std::string> neighbours = neighbouring_runs(files, before, kind);
    const auto is_left_alone = [&](const std::string& its_kind, const std::string& run) {
        return its_kind != kind &&
               (in_use.contains(its_kind) || (run != self.run && neighbours.contains(run)));
    };

    Takeover plan;
    const bool starts =
        std::ranges::none_of(before, [&](const auto& entry) { return entry.second == self; });
    plan.last_step = last_shared_step(lock.folder(), author);
    plan.revives = starts && plan.last_step < author.history.restart_step;
    for (const auto& [its_kind, owner] : before) {
        if (is_left_alone(its_kind, owner.run))
            plan.owners[its_kind] = owner;
        else if (owner.run == self.run)
            plan.owners[its_kind] = self;
    }
    for (const PlainFile& file : files) {
        if (is_left_alone(file.kind, file.run)) {
            plan.kept.push_back(file);
            plan.owners.emplace(file.kind, Owner{file.run, ""});
        } else if (file.run == self.run) {
            fate_of_own(plan, file).push_back(file);
            plan.owners[file.kind] = self;
        } else {
            plan.moved.push_back(file);
        }
    }
    plan.owners[kind] = self;
    return plan;
}

void refuse_foreign_checkpoint(const std::filesystem::path& path) {
    throw InputError(fmt::format(
        "{} is another run's checkpoint: restart from it, remove that run's checkpoints, or choose "
        "another output folder",
        path.string()));
}

}  // namespace halogen::detail
