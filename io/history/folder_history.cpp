#include <algorithm>

#include <halogen/core/error.hpp>
#include <halogen/io/folder/output_folder.hpp>
#include <halogen/io/format/probe_rows.hpp>
#include <halogen/io/format/step_table.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/history/earlier_files.hpp>
#include <halogen/io/history/folder_history.hpp>
#include <halogen/io/writer/writer_thread.hpp>

namespace halogen::detail {
namespace {

namespace fs = std::filesystem;

void cut_rows(const FolderLock& lock, const std::string& name, Index last_step) {
    const fs::path path = lock.folder() / name;
    writing_to(lock.name() / name, &lock, [&] {
        PendingFile shorter(path, &lock);
        if (is_series_of_points(name)) {
            shorter.copy(path, static_cast<Index>(fs::file_size(path)));
            cut_probes(shorter.path(), last_step);
        } else {
            shorter.copy(path, table_up_to(path, last_step).value_or(TableStart{}).bytes);
        }
        shorter.commit();
    });
}

}  // namespace

void FolderHistory::check_inputs(const Claim& claim) {
    const auto lies_here = [&](const fs::path& input) {
        std::error_code ignored;
        return fs::equivalent(fs::canonical(input, ignored).parent_path(), lock_.folder(), ignored);
    };
    if (!owns(owners_, claim.writer, claim.kind) &&
        std::ranges::any_of(claim.writer.inputs, lies_here))
        changing_files([&] { plan_takeover(lock_, claim.writer, claim.kind); });
}

Index FolderHistory::last_kept_row(const Claim& claim, Index step) const {
    const Owners owners = read_owners(lock_);
    return owns(owners, claim.writer, claim.kind) ? step
                                                  : last_shared_step(lock_, owners, claim.writer);
}

void FolderHistory::make_way(Claim& claim, Index step) {
    lock_.check();
    if (!claim.granted && !owns(owners_, claim.writer, claim.kind))
        changing_files([&] {
            owners_ = read_owners(lock_);
            if (owns(owners_, claim.writer, claim.kind)) return;
            const Takeover plan = plan_takeover(lock_, claim.writer, claim.kind);
            carry_out(plan, claim.writer);
            write_owners(lock_, plan.owners);
            owners_ = plan.owners;
        });
    claim.granted = true;
    if (!owns(owners_, claim.writer, claim.kind))
        throw InputError(
            fmt::format("two simulators cannot both write {}: give each its own folder",
                        (lock_.name() / claim.kind).string()));
    if (!has_rows(claim.kind)) spare_namesake(claim, step);
}

void FolderHistory::go_back(const JobIdentity& job, Index step) {
    changing_files([&] { carry_out(plan_going_back(lock_, job, step), job); });
}

// The moves are in the order of `survey`. So wherever a kill comes, the folder is as if an earlier
// job had been killed, and each checkpoint that is left still has its output.
void FolderHistory::carry_out(const Takeover& plan, const JobIdentity& job) {
    fs::path subfolder;
    const auto set_aside = [&](decltype(&move_aside) how, const std::string& name) {
        lock_.check();
        subfolder = how(lock_.folder() / name, job.job);
    };
    const auto sync = [&] {
        if (subfolder.empty()) return;
        sync_folder(subfolder);
        sync_folder(lock_.folder());
    };
    const auto is_snapshot = [](const PlainFile& file) { return file.kind == snapshot_kind; };

    auto file = plan.moved.begin();
    for (; file != plan.moved.end() && file->kind == checkpoint_kind; ++file)
        set_aside(move_aside, file->name());
    sync();
    // The series must never name a file that is gone.
    if (std::ranges::any_of(plan.moved, is_snapshot)) {
        SnapshotSeries::Times times;
        for (const PlainFile& kept : plan.kept)
            if (is_snapshot(kept)) times[kept.last_step] = kept.time;
        series_.replace(job.run, times);
        for (const char* name : series_file_names)
            if (times.empty() && fs::exists(lock_.folder() / name)) set_aside(move_aside, name);
    }
    for (; file != plan.moved.end(); ++file) set_aside(move_aside, file->name());
    for (const PlainFile& rows : plan.cut) set_aside(copy_aside, rows.name());
    sync();
    for (const PlainFile& rows : plan.cut) cut_rows(lock_, rows.name(), plan.last_step);
    if (subfolder.empty()) return;
    const std::string what = plan.last_step < 0
                                 ? "the earlier output"
                                 : fmt::format("the output past step {}", plan.last_step);
    announce_move(what, lock_.name(), subfolder);
}

// A file may be replaced by one with the same contents, which is how recorders that agree share a
// step. Any other that has the name is kept in the subfolder.
void FolderHistory::spare_namesake(const Claim& claim, Index step) {
    const std::string name = name_at(claim.kind, step);
    const fs::path path = lock_.folder() / name;
    const LastFile last = std::exchange(last_files_[{claim.writer.job, claim.kind}],
                                        {step, claim.contents, claim.scheduled});
    if (last.step == step ? last.contents == claim.contents : !fs::exists(path)) return;
    if (last.step == step && last.scheduled && claim.scheduled)
        throw InputError(
            fmt::format("two recorders with different options write {}: give each its own folder",
                        (lock_.name() / name).string()));
    changing_files([&] {
        if (!fs::exists(path) || (claim.kind == checkpoint_kind && readable_header(path))) return;
        const fs::path subfolder = copy_aside(path, claim.writer.job);
        sync_folder(subfolder);
        announce_move("the earlier " + name, lock_.name(), subfolder);
    });
}

void FolderHistory::changing_files(const std::function<void()>& work) {
    // Any simulator's files may still be on their way.
    WriterThread::wait_until_idle();
    const std::scoped_lock guard(files_mutex_);
    try {
        work();
    } catch (const fs::filesystem_error& error) {
        lock_.check();
        throw Error(
            fmt::format("cannot set {} aside: {}", error.path1().string(), error.code().message()));
    } catch (const Error&) {
        lock_.check();  // What it has found may be another job's.
        throw;
    }
}

void FolderHistory::add_to_series(const std::string& run, Index step, double time) {
    const std::scoped_lock guard(files_mutex_);
    series_.add(run, step, time);
}

}  // namespace halogen::detail
