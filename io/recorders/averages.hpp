#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <halogen/fields/recorder.hpp>

namespace halogen {

struct AveragesOptions {
    /// Cell or output fields. None: all of those, or only the products' if there are any.
    std::vector<std::string> fields{};
    std::optional<Box> box{};  ///< A plane is one cell thick. None: the whole grid.
    /// Pairs of fields, or of components such as "velocity[0]".
    std::vector<std::array<std::string, 2>> products{};
    double first_time = 0;  ///< The simulated time before which nothing counts.
};

/// Running means and variances of each cell: `sim.every(10, halogen::Averages("out/means.hdf"))`.
/// Each sample is weighted by the time since the last. Checkpoints keep them, and the file is
/// written when a run returns; an earlier one moves to a subfolder. Copies share them.
class Averages : public detail::Recorder {
public:
    /// With an empty `file`, it writes none. The name must not be that of any other kind of file.
    explicit Averages(std::string file, AveragesOptions options = {});

    // Each is as (z, y, x, component), on every rank; empty before the first run, and NaN until a
    // sample has counted. From an event, all ranks must ask. Each throws InputError for what it
    // does not average.
    std::vector<double> mean(const std::string& field) const;
    std::vector<double> variance(const std::string& field) const;
    /// The mean of the product, and that less the product of the means.
    std::vector<double> product(const std::string& a, const std::string& b) const;
    std::vector<double> covariance(const std::string& a, const std::string& b) const;

private:
    detail::Phase phase() const override { return detail::Phase::series; }
    void note_interval(Index steps, double time) override;
    /// Throws InputError for options that do not suit the run.
    void start(detail::RunView run) override;
    void record(detail::RunView run) override;
    void finish(detail::RunView run) override;
    void stop(detail::RunView run) override;

    class Impl;
    std::shared_ptr<Impl> impl_;
};

}  // namespace halogen
