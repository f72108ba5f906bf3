#pragma once

#include <future>

#include <halogen/comm/partition/partition.hpp>
#include <halogen/io/input/cf/times.hpp>
#include <halogen/io/input/grid_input.hpp>

namespace halogen::detail {

/// Makes a medium follow a file's time records, linearly between them. It keeps two beside the
/// cells, and reads the next in the background. What it writes depends on the time alone.
///
/// The run's notes, and so its checkpoints, keep the date of its time 0 and a checksum of the
/// records that it has used. Calls are collective, and throw InputError.
class Forcing {
public:
    /// A positive `apart` is the time between records, in place of the file's times. After a
    /// restart, it throws if the file no longer holds the records that the run has used.
    Forcing(RunView run, std::string_view field, const std::string& source,
            const LoadOptions& options, double apart);
    Forcing(const Forcing&) = delete;
    Forcing& operator=(const Forcing&) = delete;
    ~Forcing();

    /// Throws if that is past the last record.
    void require(double time) const;
    /// Gives the medium its values at the present time. With `may_be_late`, the last record holds
    /// after its time.
    void apply(bool may_be_late = false);
    /// The time of the first record that is later, or infinity. Not collective.
    double next_record_after(double time) const;

private:
    /// This rank's cells of a record, as (z, y, x, component), and their share of its checksum.
    struct Record {
        std::vector<double> values;
        std::uint64_t checksum = 0;
    };
    struct Held {
        Index record = -1;
        Pool::Block values;
        std::uint64_t checksum = 0;
    };

    void read_times(double apart);
    double seconds_into_run(const TimeUnits& units, double first);
    void resume();
    Record read(Index record, const Box& cells) const;
    const double* hold(Index record);
    void add_to_checksum(Index records);

    RunView run_;
    int field_;
    std::unique_ptr<GridInput> input_;
    std::vector<double> times_;
    Partition partition_;       ///< By which the records were read.
    std::array<Held, 2> held_;  ///< Even and odd ones.
    Index coming_ = -1;
    std::future<Record> ahead_;

    std::string note_key_;
    std::string settings_;  ///< The source, and the options that give the records their values.
    Index used_ = 0;        ///< So many records, from the first on, are in the checksum.
    std::uint64_t checksum_ = 0;
};

}  // namespace halogen::detail
