#pragma once

#include <halogen/app/flags/request.hpp>
#include <halogen/app/report/console.hpp>
#include <halogen/app/report/measured.hpp>

namespace halogen::detail {

/// Tells how a job runs and how it went, on the console and in the file of --report. Its calls are
/// collective.
class Reporter {
public:
    /// `started` is when the program started, in wall_seconds.
    Reporter(const Communicator& ranks, const Request& request, Console& console, double started)
        : ranks_(ranks), request_(request), console_(console), started_(started) {}

    /// The first line, and any warning about the resources.
    void open(const Simulation& simulation) const;
    /// Throws InputError unless the file could be written. It may lie in the output folder.
    void check_file() const;
    /// The closing lines and the file. `ended` is as the file has it.
    void close(const std::string& ended, const Simulation& simulation, const Timing& timing,
               const Measured& monitors) const;
    /// Only the file, for a job that found its run over.
    void close_idle(const std::string& ended, const RunRecord& record) const;

private:
    const Communicator& ranks_;
    const Request& request_;
    Console& console_;
    double started_;
};

}  // namespace halogen::detail
