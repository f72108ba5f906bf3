#include <set>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/folder/descriptor.hpp>
#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/history/kinds.hpp>
#include <halogen/io/recorders/checkpoints.hpp>
#include <halogen/io/restart/partners.hpp>
#include <halogen/io/writer/save.hpp>

namespace halogen {

using namespace detail;

struct Checkpoints::Impl {
    std::string folder;
    CheckpointOptions options;
    Index last_step = -1;
    std::set<Index> unreadable{};  ///< On rank 0.
    std::optional<Destination> destination{};

    void open(RunView run) {
        if (destination && destination->serves(run)) return;
        if (options.keep < 1)
            throw InputError(
                fmt::format("{} checkpoints cannot be kept: keep at least 1", options.keep));
        if (destination) destination->queue().finish();
        const Communicator& ranks = run.fields.communicator();
        destination.emplace(run, folder, checkpoint_kind);
        try {
            destination->queue().finish();
            on_rank_0(ranks, [&] {
                survey(run.history);
                int& partners = destination->history()->checkpoint_partners;
                if (partners >= 0 && partners != std::ssize(options.together))
                    throw InputError(fmt::format(
                        "the checkpoints of {} must all be together with the same simulators",
                        folder));
                partners = static_cast<int>(options.together.size());
                std::atomic<int>& keep = destination->history()->checkpoints_to_keep;
                keep = std::max(keep.load(), options.keep);
            });
        } catch (...) {
            destination.reset();
            throw;
        }
    }

    /// Notes the checkpoints that do not count, and refuses another run's.
    void survey(const History& history) {
        unreadable.clear();
        const std::vector<ListedFile> files = list_files(folder, FileKind::checkpoint);
        for (auto file = files.rbegin(); file != files.rend(); ++file) {
            const auto header = readable_header(file->path);
            if (header ? header->run != history.run : history.restart_step < 0)
                protect_foreign_checkpoint(file->path);
            if (!header) unreadable.insert(file->step);
        }
    }

    /// Returns the note that lists them.
    std::string save_partners(RunView run) const {
        std::string names;
        for (const RunView& other : options.together) {
            if (&other.fields == &run.fields)
                throw InputError("a simulator cannot be checkpointed together with itself");
            const std::string name = fmt::format(
                "{:08}_{}", run.record.step, run.fields.communicator().broadcast(unique_token()));
            Checkpoints own((std::filesystem::path(folder) / partners_name / name).string());
            own.record(other);
            own.finish(other);
            names += name + ' ';
        }
        on_rank_0(run.fields.communicator(), [&] {
            sync_folder(std::filesystem::path(folder) / partners_name);
            sync_folder(folder);
        });
        return names;
    }

    /// Removes this run's checkpoints that are older than the newest good ones up to `durable`.
    void prune(Index durable) {
        unreadable.erase(durable);
        const std::string& own_run = destination->writer().run;
        const int keep = destination->history()->checkpoints_to_keep;
        const std::vector<ListedFile> files = list_files(folder, FileKind::checkpoint);
        int kept = 0;
        for (auto file = files.rbegin(); file != files.rend(); ++file) {
            if (file->step > durable) continue;
            if (kept < keep) {
                kept += unreadable.contains(file->step) ? 0 : 1;
            } else if (const auto header = readable_header(file->path);
                       header && header->run == own_run) {
                destination->lock()->check();
                std::error_code failure;
                std::filesystem::remove(file->path, failure);
                if (failure)
                    throw Error(fmt::format("cannot remove the old checkpoint {}: {}",
                                            file->path.string(), failure.message()));
            }
        }
        if (!options.together.empty()) remove_unnamed_partners(folder, durable);
    }
};

Checkpoints::Checkpoints(std::string folder, CheckpointOptions options)
    : impl_(new Impl{std::move(folder), std::move(options)}) {}
Checkpoints::Checkpoints(Checkpoints&&) noexcept = default;
Checkpoints& Checkpoints::operator=(Checkpoints&&) noexcept = default;
Checkpoints::~Checkpoints() = default;

void Checkpoints::start(RunView run) { impl_->open(run); }

void Checkpoints::record(RunView run) {
    impl_->open(run);
    run.fields.check_finite();
    impl_->destination->make_way(run);
    impl_->destination->queue().collect_backlogs();
    const SavePlan plan{FileKind::checkpoint, checkpoint_fields(run.fields.schema()),
                        run.record.geometry.box()};
    struct Noting {
        Notes& notes;
        ~Noting() { notes.erase(partners_name); }
    } const noting{run.history.notes};
    if (!impl_->options.together.empty()) noting.notes[partners_name] = impl_->save_partners(run);
    save(run, *impl_->destination, plan,
         [self = impl_.get(), step = run.record.step] { self->prune(step); });
    impl_->last_step = run.record.step;
}

void Checkpoints::finish(RunView /*run*/) {
    if (impl_->destination) impl_->destination->queue().finish();
}

Index Checkpoints::last_step() const { return impl_->last_step; }

}  // namespace halogen
