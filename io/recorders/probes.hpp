#pragma once

#include <memory>
#include <string>
#include <vector>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/fields/points/point_options.hpp>
#include <halogen/fields/recorder.hpp>

namespace halogen {

struct ProbeOptions {
    /// Cell, output or medium fields. None: all cell and output fields.
    std::vector<std::string> fields{};
    Interpolation interpolation = Interpolation::nearest;
    std::vector<std::string> names{};  ///< For the file: one for each point, or none.
};

/// Records the values at some points, given in physical coordinates, into FOLDER/probes.hdf:
/// `sim.every(1, halogen::Probes("out", {{0.5, 2.0}}))`. The file is brought up to date before each
/// checkpoint and when a run returns or blows up. It fails as Snapshots does.
class Probes : public detail::Recorder {
public:
    Probes(std::string folder, std::vector<Point> points, ProbeOptions options = {});
    Probes(Probes&&) noexcept;
    Probes& operator=(Probes&&) noexcept;
    ~Probes() override;

private:
    detail::Phase phase() const override { return detail::Phase::series; }
    bool takes_schedule(const std::function<Index(const detail::Clock&, Index)>& next) override;
    /// Takes the folder. At step 0 it records; later it continues the file from this step. Throws
    /// InputError for too many points, one outside the grid, or a file to continue that has other
    /// probes.
    void start(detail::RunView run) override;
    void record(detail::RunView run) override;
    void finish(detail::RunView run) override;
    void finish_failed(detail::RunView run) override { finish(run); }
    void stop(detail::RunView run) override;

    struct Impl;
    std::shared_ptr<Impl> impl_;
};

/// Reads a text file of points with `dims` coordinates, one a line. `columns` chooses them as
/// --probe-columns does, as in "stlo,stla". Throws InputError, naming the line.
std::vector<Point> read_points(const std::string& path, int dims, const std::string& columns = "");

namespace detail {

struct Stations {
    std::vector<Point> points;
    std::vector<std::string> names;      ///< None if the file has none.
    std::array<std::string, 3> units{};  ///< Of each axis, if the file says.
};

/// As `read_points`.
Stations read_stations(const std::string& path, int dims, const std::string& columns = "");

/// Throws InputError for probes that do not suit the grid. It does not communicate.
void check_probes(RunView run, const std::vector<Point>& points, const ProbeOptions& options);

/// One line of a file of points, as in "0.5,2". Throws InputError.
Point parse_point(const std::string& text, int dims);

}  // namespace detail
}  // namespace halogen
