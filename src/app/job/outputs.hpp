#pragma once

#include <halogen/app/flags/request.hpp>
#include <halogen/app/job/monitors.hpp>
#include <halogen/app/report/console.hpp>
#include <halogen/app/report/measured.hpp>
#include <halogen/io/folder/output_folder.hpp>
#include <halogen/io/format/file_header.hpp>

namespace halogen::detail {

/// Where a job that was asked for `request` writes that file.
std::string output_path(const Request& request, FileKind kind, Index step);

/// A job's folder, recorders, checkpoints and monitors. With `--output none` it has only the
/// monitors. Unless noted, calls are collective.
class Outputs {
public:
    /// Takes the folder. The arguments must outlive it.
    Outputs(const Request& request, const MonitorType& monitors, const AnySimulator& simulator,
            Console& console);
    Outputs(const Outputs&) = delete;
    Outputs& operator=(const Outputs&) = delete;

    /// Once a checkpoint has been restored, and before inputs are loaded. Throws InputError if the
    /// folder is another run's.
    void claim_folder();
    /// After the program's own events: adds the recorders and monitors to the loop. Throws
    /// InputError if their files would take the place of an input.
    void start();

    /// Throws Error if the folder has been deleted, moved or replaced.
    void check_folder() const;
    /// Prints a change to the state, and notes it in all later files. Not collective.
    void note_change(const std::string& change);
    /// Returns once the file is stored. It needs a folder, as the next two do.
    void save_snapshot();
    /// Does nothing if the newest one equals the state. The file is stored in the background.
    void begin_checkpoint();
    /// Returns once the checkpoint is durable.
    void save_checkpoint();
    /// Writes what the run's last step gets. `conclusion` is why it ended before its goal, if so.
    void finish(const std::string& conclusion);
    /// Brings `measured` up to this step. Neither the files nor the state change.
    void measure();

    // Not collective.
    const Measured& measured() const { return measured_; }
    /// Whether the monitors have stopped the loop.
    bool converged() const { return converged_; }
    /// When the last checkpoint was begun, or else `start` called, in wall_seconds.
    double saved_at() const { return saved_at_; }

private:
    class PeriodicCheckpoints;

    void add_recorders();
    void add_monitors();
    void take_values(const Monitors& monitors);

    const Request& request_;
    const MonitorType& monitor_type_;
    const AnySimulator& simulator_;
    Simulation& simulation_;
    EventLoop& loop_;
    Console& console_;

    std::optional<OutputFolder> folder_;
    std::shared_ptr<Snapshots> snapshots_;
    std::optional<Checkpoints> checkpoints_;
    std::optional<Monitors> monitors_;

    Index saved_step_ = -1;  ///< Of a checkpoint that still equals the state.
    double saved_at_ = 0;
    Measured measured_;
    bool converged_ = false;
};

}  // namespace halogen::detail
