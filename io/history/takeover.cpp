#include <algorithm>

#include <halogen/core/error.hpp>
#include <halogen/core/notebook.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/history/takeover.hpp>

namespace halogen::detail {
namespace {

/// The other runs whose files stay: those of this program's other simulators, and outside a
/// notebook those that have a checkpoint here, unless the job takes a kind of file from them.
std::set<std::string> neighbouring_runs(const FolderLock& lock, const std::vector<PlainFile>& files,
                                        const JobIdentity& job, const std::string& kind) {
    std::set<std::string> displaced, staying;
    for (const PlainFile& file : files)
        if (file.kind == kind && file.run != job.run) displaced.insert(file.run);
    for (const PlainFile& file : files) {
        const bool is_saved = file.kind == checkpoint_kind;
        if (displaced.contains(file.run)) {
            if (is_saved) protect_foreign_checkpoint(lock.name() / file.name());
        } else if ((is_saved && !process_wide<Notebook>().is_open()) ||
                   is_run_of_this_process(file.run)) {
            staying.insert(file.run);
        }
    }
    return staying;
}

}  // namespace

Index last_shared_step(const FolderLock& lock, const Owners& owners, const JobIdentity& job) {
    if (job.restart_step < 0) return -1;
    const auto is_parents = [&](const auto& entry) { return entry.second.job == job.parent_job; };
    if (std::ranges::any_of(owners, is_parents)) return job.restart_step;
    const auto saved = readable_header(lock.folder() / name_at(checkpoint_kind, job.restart_step));
    return saved && job_of(saved->run, saved->notes) == job.parent_job ? job.restart_step : -1;
}

Takeover plan_takeover(const FolderLock& lock, const JobIdentity& job, const std::string& kind) {
    const Owners before = read_owners(lock);
    const std::vector<PlainFile> files = survey(lock, before, job, kind);
    const std::set<std::string> neighbours = neighbouring_runs(lock, files, job, kind);
    Takeover plan;
    plan.last_step = last_shared_step(lock, before, job);
    for (const auto& [its_kind, owner] : before)
        if (owner.job == job.job || (owner.run != job.run && neighbours.contains(owner.run)))
            plan.owners[its_kind] = owner;
    for (const PlainFile& file : files) {
        const bool is_own = file.run == job.run;
        if (is_own ? owns(before, job, file.kind) || file.last_step <= plan.last_step
                   : neighbours.contains(file.run)) {
            plan.kept.push_back(file);
        } else if (is_own && file.first_step <= plan.last_step) {
            plan.cut.push_back(file);
        } else {
            refuse_to_move_input(job, lock.name() / file.name());
            plan.moved.push_back(file);
            continue;
        }
        plan.owners.emplace(file.kind, Owner{file.run, is_own ? job.job : ""});
    }
    plan.owners[kind] = {job.run, job.job};
    return plan;
}

Takeover plan_going_back(const FolderLock& lock, const JobIdentity& job, Index step) {
    Takeover plan;
    plan.last_step = step;
    plan.owners = read_owners(lock);
    for (const PlainFile& file : survey(lock, plan.owners, job, "")) {
        if (!owns(plan.owners, job, file.kind) || file.last_step <= step)
            plan.kept.push_back(file);
        else
            (file.first_step <= step ? plan.cut : plan.moved).push_back(file);
    }
    return plan;
}

void protect_foreign_checkpoint(const std::filesystem::path& file) {
    if (process_wide<Notebook>().is_open()) return;
    throw InputError(fmt::format(
        "{} is another run's checkpoint: restart from it, remove that run's checkpoints, or choose "
        "another output folder",
        file.string()));
}

void refuse_to_move_input(const JobIdentity& job, const std::filesystem::path& file) {
    std::error_code ignored;
    for (const std::string& input : job.inputs)
        if (std::filesystem::equivalent(input, file, ignored))
            throw InputError(fmt::format(
                "{} is an input of this run, whose output would take its place: write to another "
                "folder, or read a copy of the file from elsewhere",
                file.string()));
}

}  // namespace halogen::detail
