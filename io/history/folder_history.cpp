#include <algorithm>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/format/probe_rows.hpp>
#include <halogen/io/format/step_table.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/history/folder_history.hpp>
#include <halogen/io/history/kinds.hpp>
#include <halogen/io/history/revival.hpp>
#include <halogen/io/writer/writer_thread.hpp>

namespace halogen::detail {
namespace {

namespace fs = std::filesystem;

bool is_owner(const Owners& owners, const Claim& claim) {
    const auto owner = owners.find(claim.kind);
    return owner != owners.end() &&
           owner->second == Owner{claim.author.history.run, claim.author.job};
}

bool is_snapshot(const PlainFile& file) { return file.kind == snapshot_kind; }

Origin origin_of(const Takeover& plan, const fs::path& folder, const std::string& run) {
    const PlainFile* latest = nullptr;
    for (const auto* files : {&plan.superseded, &plan.moved})
        for (const PlainFile& file : *files)
            if (file.run == run && (is_snapshot(file) || file.kind == checkpoint_kind) &&
                (latest == nullptr || file.last_step > latest->last_step))
                latest = &file;
    const auto header = latest == nullptr ? std::nullopt : readable_header(folder / latest->name());
    return header ? Origin{run, header->record.step, header->notes} : Origin{};
}

}  // namespace

FolderHistory::FolderHistory(const FolderLock& lock, Voice voice)
    : lock_(lock), voice_(std::move(voice)), earlier_(lock), series_(lock) {}

FolderHistory::~FolderHistory() {
    try {
        if (!owners_.empty()) drop_repeated_rows();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): they are spare copies.
    }
}

void FolderHistory::add(const std::shared_ptr<Claim>& claim) {
    const std::scoped_lock guard(claims_mutex_);
    std::erase_if(claims_, [](const auto& held) { return held.expired(); });
    claims_.push_back(claim);
}

std::vector<std::shared_ptr<Claim>> FolderHistory::claims() const {
    const std::scoped_lock guard(claims_mutex_);
    std::vector<std::shared_ptr<Claim>> live;
    for (const auto& held : claims_)
        if (auto claim = held.lock()) live.push_back(std::move(claim));
    return live;
}

Index FolderHistory::kept_until(const Claim& claim) const {
    return is_owner(read_owners(lock_), claim) ? no_end
                                               : last_shared_step(lock_.folder(), claim.author);
}

int FolderHistory::checkpoints_to_keep() const {
    int most = 1;
    for (const auto& claim : claims()) most = std::max(most, claim->keep);
    return most;
}

void FolderHistory::make_way(Claim& claim, Index step) {
    lock_.check();
    if (!claim.granted) {
        if (!is_owner(owners_, claim)) changing_files([&] { take_over(claim); });
        claim.granted = true;
    } else if (!is_owner(owners_, claim)) {
        throw InputError(
            fmt::format("two simulators cannot both write {}: give each its own folder",
                        (lock_.name() / claim.kind).string()));
    }
    if (has_rows(claim.kind)) return;
    for (const auto& other : claims())
        if (other->kind == claim.kind && other->last_step == step &&
            other->author.job == claim.author.job && other->contents != claim.contents)
            resolve_clash(claim, *other);
    claim.last_step = step;
}

void FolderHistory::resolve_clash(Claim& claim, Claim& other) {
    const std::string name = name_at(claim.kind, other.last_step);
    const std::string clash = fmt::format("two recorders with different options write {}",
                                          (lock_.name() / name).string());
    if (claim.scheduled && other.scheduled) throw InputError(clash + ": give each its own folder");
    changing_files([&] {
        if (!fs::exists(lock_.folder() / name)) return;
        earlier_.copy(name);
        if (!std::exchange(claim.warned, true))
            voice_.warn(fmt::format("{}; the first of each such pair goes to {}", clash,
                                    (lock_.name() / earlier_.current()).string()));
    });
    other.last_step = -1;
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

void FolderHistory::take_over(const Claim& claim) {
    const Owners before = read_owners(lock_);
    if (is_owner(before, claim)) {
        owners_ = before;
        return;
    }
    std::set<std::string> in_use;
    for (const auto& other : claims())
        if (other->author.job != claim.author.job && is_owner(before, *other))
            in_use.insert(other->kind);
    Takeover plan = plan_takeover(lock_, claim.author, claim.kind, in_use);
    carry_out(plan, claim);
    announce(plan, claim.author);
    if (plan.revives && revive(lock_, earlier_, claim.author, plan.owners)) {
        series_.relist(claim.author.history.run);
        voice_.say(fmt::format("brought back the output that leads to step {}",
                               claim.author.history.restart_step));
    }
    write_owners(lock_, plan.owners);
    owners_ = plan.owners;
}

// From the latest step backwards, and checkpoints first. So wherever a kill comes, the folder is as
// if an earlier job had been killed, and each checkpoint still has its output.
void FolderHistory::carry_out(const Takeover& plan, const Claim& claim) {
    if (!plan.moved.empty() || !plan.cut.empty()) drop_repeated_rows();
    earlier_.start_subfolder(origin_of(plan, lock_.folder(), claim.author.history.run));
    for (auto file = plan.superseded.rbegin(); file != plan.superseded.rend(); ++file)
        supersede(file->name());
    if (!plan.superseded.empty()) earlier_.sync();

    update_series(plan, claim);
    for (auto file = plan.moved.rbegin(); file != plan.moved.rend(); ++file)
        earlier_.move(file->name());
    if (!plan.moved.empty()) earlier_.sync();
    for (const PlainFile& file : plan.cut) {
        earlier_.copy(file.name());
        copy_rows(lock_.folder() / file.name(), plan.last_step, lock_);
    }
}

void FolderHistory::supersede(const std::string& name) {
    const fs::path plain = lock_.folder() / name, aside = lock_.folder() / superseded_name(name);
    lock_.check();
    if (!fs::exists(fs::symlink_status(aside))) {
        fs::rename(plain, aside);
    } else if (repeats(aside, plain, name)) {
        fs::remove(plain);
    } else {
        earlier_.drop_repeats_of(name);
        earlier_.move(name);
    }
}

void FolderHistory::update_series(const Takeover& plan, const Claim& claim) {
    const auto kept = std::ranges::find_if(plan.kept, is_snapshot);
    const bool loses = std::ranges::any_of(plan.moved, is_snapshot);
    if (kept == plan.kept.end()) {
        if (!loses && claim.kind != snapshot_kind) return;
        series_.replace(claim.author.history.run, {});
        if (loses && fs::exists(lock_.folder() / series_file_name)) earlier_.move(series_file_name);
    } else if (loses || kept->run == claim.author.history.run) {
        SnapshotSeries::Times times;
        for (const PlainFile& file : plan.kept)
            if (is_snapshot(file) && file.run == kept->run) times[file.last_step] = file.time;
        series_.replace(kept->run, times);
    }
}

void FolderHistory::announce(const Takeover& plan, const Author& author) const {
    const std::string past = fmt::format("past step {}", plan.last_step);
    if (!plan.superseded.empty())
        voice_.say(fmt::format("the checkpoints {} are now {}", past,
                               (lock_.name() / superseded_name(checkpoint_kind)).string()));
    if (earlier_.current().empty()) return;
    const auto is_own = [&](const PlainFile& file) { return file.run == author.history.run; };
    const bool others = !std::ranges::all_of(plan.moved, is_own);
    const bool own = !others || !plan.cut.empty() || std::ranges::any_of(plan.moved, is_own);
    voice_.say(fmt::format("moved {}{}{} to {}, which keeps what this job does not repeat",
                           own ? "the output " + past : "", own && others ? " and " : "",
                           others ? "an earlier run's files" : "",
                           (lock_.name() / earlier_.current()).string()));
}

void FolderHistory::drop_repeated_rows() {
    for (const char* name : {probes_file_name, monitors_file_name}) earlier_.drop_repeats_of(name);
}

void FolderHistory::stored(const Claim& claim, Index step, double time) {
    const std::scoped_lock guard(files_mutex_);
    if (claim.kind == snapshot_kind) series_.add(claim.author.history.run, step, time);
    earlier_.drop_repeats_of(name_at(claim.kind, step));
}

}  // namespace halogen::detail
