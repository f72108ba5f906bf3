#pragma once

#include <halogen/app/job/program.hpp>
#include <halogen/io/recorders/table_file.hpp>

namespace halogen::detail {

/// A model's monitors, and their file. Its calls are collective, but for the last two.
class Monitors {
public:
    /// Without a schedule, it has the first and last step only. `folder` is empty for no file. On a
    /// restart, the file loses the rows that an undisturbed run would not have by this step.
    Monitors(const MonitorType& type, const AnySimulator& simulator,
             std::optional<Schedule> schedule, const std::string& folder);

    /// Measures, and adds a row for each member. Returns whether the model says that all of them
    /// have converged.
    bool record();
    /// Adds the last step, unless it has its row. What the model remembers stays as it was, so
    /// that a longer run could continue from here.
    void record_last();
    /// Makes the rows durable.
    void sync();

    /// The newest values, as "energy 1.5, peak 3"; empty before the first.
    std::string summary() const;
    /// The same, by column.
    const std::vector<Parameter>& newest() const { return newest_; }

private:
    bool is_due(Index step) const;

    const MonitorType& type_;
    const AnySimulator& simulator_;
    Simulation& simulation_;
    std::optional<Schedule> schedule_;
    std::optional<TableFile> file_;
    std::vector<Parameter> newest_;
};

}  // namespace halogen::detail
