#include <set>
#include <utility>

#include <fmt/format.h>

#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/recorders/checkpoints.hpp>
#include <halogen/io/writer/save.hpp>

namespace halogen {

using namespace detail;

struct Checkpoints::Impl {
    std::string folder;
    CheckpointOptions options;
    Index last_step = -1;
    std::string own_run{};
    /// On rank 0: this run's checkpoints past the step that it restarted from.
    std::set<Index> left_behind{};
    std::set<Index> unreadable{};  ///< On rank 0.
    std::optional<Destination> destination{};

    void open(RunView run) {
        if (destination) return;
        if (options.keep < 1)
            throw InputError(
                fmt::format("{} checkpoints cannot be kept: keep at least 1", options.keep));
        destination.emplace(run, folder);
        own_run = run.history.run;
        try {
            destination->queue().finish();
            // Broadcast, so that the message blames no rank.
            std::string foreign;
            run.fields.communicator().agree([&] {
                if (run.fields.communicator().rank() == 0)
                    foreign = survey(run.history.restart_step >= 0, run.record.step);
            });
            foreign = run.fields.communicator().broadcast(foreign);
            if (!foreign.empty())
                throw InputError(fmt::format(
                    "{} is another run's checkpoint: restart from it, remove that run's "
                    "checkpoints, or choose another output folder",
                    foreign));
        } catch (...) {
            destination.reset();
            throw;
        }
    }

    /// Notes the checkpoints that do not count. Gives the newest that is another run's, if any.
    std::string survey(bool restarted, Index step) {
        std::string foreign;
        for (const ListedFile& listed : list_files(folder, FileKind::checkpoint)) {
            const auto header = readable_header(listed.path);
            if (header ? header->run != own_run : !restarted) foreign = listed.path;
            if (!header) unreadable.insert(listed.step);
            if (header && header->run == own_run && listed.step > step)
                left_behind.insert(listed.step);
        }
        return foreign;
    }

    /// Renames what the restart left behind, so that no restart from the folder goes back to it.
    void set_aside(Index durable) {
        left_behind.erase(durable);
        for (const Index step : std::exchange(left_behind, {})) {
            const std::string name = file_name(FileKind::checkpoint, step);
            const std::filesystem::path place = folder;
            std::error_code failure;
            std::filesystem::rename(place / name, place / ("superseded_" + name), failure);
            if (failure && failure != std::errc::no_such_file_or_directory)
                throw Error(fmt::format("cannot set the checkpoint {} aside: {}",
                                        (place / name).string(), failure.message()));
        }
    }

    /// Removes this run's checkpoints that are older than the `keep` newest good ones up to
    /// `durable`.
    void prune(Index durable) {
        set_aside(durable);
        unreadable.erase(durable);
        const std::vector<ListedFile> files = list_files(folder, FileKind::checkpoint);
        int kept = 0;
        for (auto file = files.rbegin(); file != files.rend(); ++file) {
            if (file->step > durable) continue;
            if (kept < options.keep) {
                kept += unreadable.contains(file->step) ? 0 : 1;
            } else if (const auto header = readable_header(file->path);
                       header && header->run == own_run) {
                std::error_code failure;
                std::filesystem::remove(file->path, failure);
                if (failure)
                    throw Error(fmt::format("cannot remove the old checkpoint {}: {}",
                                            file->path.string(), failure.message()));
            }
        }
    }
};

Checkpoints::Checkpoints(std::string folder, CheckpointOptions options)
    : impl_(new Impl{std::move(folder), options}) {}
Checkpoints::Checkpoints(Checkpoints&&) noexcept = default;
Checkpoints& Checkpoints::operator=(Checkpoints&&) noexcept = default;
Checkpoints::~Checkpoints() = default;

void Checkpoints::start(RunView run) { impl_->open(run); }

void Checkpoints::record(RunView run) {
    impl_->open(run);
    run.fields.check_finite();
    impl_->destination->queue().collect_backlogs();
    const SavePlan plan{FileKind::checkpoint, checkpoint_fields(run.fields.schema()),
                        run.record.geometry.box()};
    save(run, *impl_->destination, plan,
         [self = impl_.get(), step = run.record.step] { self->prune(step); });
    impl_->last_step = run.record.step;
}

void Checkpoints::finish(RunView /*run*/) {
    if (impl_->destination) impl_->destination->queue().finish();
}

Index Checkpoints::last_step() const { return impl_->last_step; }

}  // namespace halogen
