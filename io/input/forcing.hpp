#pragma once

#include <future>

#include <halogen/comm/partition/partition.hpp>
#include <halogen/io/history/author.hpp>
#include <halogen/io/input/grid_input.hpp>

namespace halogen::detail {

/// Makes a medium follow a file's time records, linearly between them. It keeps two beside the
/// cells, and reads the next in the background. What it writes depends on the time alone. Calls are
/// collective, and throw InputError.
class Forcing {
public:
    /// A positive `apart` is the time between records, in place of the file's times. The run's
    /// notes keep the date of its time 0.
    Forcing(RunView run, std::string_view field, const std::string& source,
            const LoadOptions& options, double apart, Notes& notes, const Warn& warn);
    Forcing(const Forcing&) = delete;
    Forcing& operator=(const Forcing&) = delete;
    ~Forcing();

    /// Throws if that is past the last record.
    void require(double time) const;
    /// Gives the medium its values at the present time. With `may_be_late`, the last record holds
    /// after its time.
    void apply(bool may_be_late = false);

private:
    struct Held {
        Index record = -1;
        Pool::Block values;
    };

    void read_times(double apart, Notes& notes);
    /// This rank's cells, as (z, y, x, component).
    std::vector<double> read(Index record, const Box& cells) const;
    const double* hold(Index record);

    RunView run_;
    int field_;
    std::unique_ptr<GridInput> input_;
    std::vector<double> times_;
    Partition partition_;       ///< By which the records were read.
    std::array<Held, 2> held_;  ///< Even and odd ones.
    Index coming_ = -1;
    std::future<std::vector<double>> ahead_;
};

}  // namespace halogen::detail
