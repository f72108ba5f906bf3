#pragma once

#include <cstdio>

#include <halogen/app/job/program.hpp>

namespace halogen::detail {

/// A model's monitors, and their file. Its calls are collective, but for the last two.
class Monitors {
public:
    /// `every` may be 0, for the first and last step only. `path` is empty for no file. On a
    /// restart, the file loses the rows that an undisturbed run would not have by this step.
    /// While `later_checkpoints` still need those rows, it stays as it is, until the first `sync`.
    Monitors(const MonitorType& type, const AnySimulator& simulator, Index every, std::string path,
             bool later_checkpoints);

    /// Measures and adds a row. Returns whether the model says that it has converged.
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
    bool is_due(Index step) const { return step == 0 || (every_ > 0 && step % every_ == 0); }
    void open_file();
    void write_out();
    [[noreturn]] void fail_to_write() const;

    struct Closer {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    const MonitorType& type_;
    const AnySimulator& simulator_;
    Simulation& simulation_;
    Index every_;
    std::string path_;
    std::unique_ptr<std::FILE, Closer> file_;  ///< On rank 0.
    bool holding_back_;
    std::optional<Index> cut_at_;  ///< The length to which the file has yet to be cut.
    std::string unwritten_;
    std::vector<Parameter> newest_;
};

}  // namespace halogen::detail
