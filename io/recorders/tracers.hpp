#pragma once

#include <memory>
#include <string>
#include <vector>

#include <halogen/fields/recorder.hpp>

namespace halogen {

namespace detail {
class PointSeries;
}  // namespace detail

struct TracerOptions {
    /// A field for each axis, or one that has a component for each.
    std::vector<std::string> velocity;
    double diffusivity = 0;
    std::string folder{};  ///< For FOLDER/tracks.hdf. If it is empty, there is no file.
    std::vector<std::string> fields{};  ///< Those that the file has at each tracer.
    int store_every = 1;                ///< The file gets one update in so many.
    std::string name{};                 ///< Tells them from others that start at the same points.
};

/// Points that the flow carries: `sim.every(4, halogen::Tracers(points, {.velocity = {"u",
/// "v"}}))`. They are released when the next run begins, and each event moves them on to the
/// present time. Checkpoints keep them. Copies share them.
class Tracers : public detail::Recorder {
public:
    Tracers(std::vector<Point> points, TracerOptions options);

    /// Collective. In the order of the points, for one member after another, on every rank, as of
    /// the last update. Throws Error until a run has begun.
    std::vector<Point> positions() const;

private:
    detail::Phase phase() const override { return detail::Phase::series; }
    /// Throws InputError for points or options that do not suit the run.
    void start(detail::RunView run) override;
    bool records_its_start() const override { return true; }
    void record(detail::RunView run) override;
    void finish(detail::RunView run) override;
    void finish_failed(detail::RunView run) override { finish(run); }
    void stop(detail::RunView run) override;

    struct Impl;
    std::shared_ptr<Impl> impl_;
    /// Only the copy that a simulator has been given holds the file, which so ends with that.
    std::shared_ptr<detail::PointSeries> file_;
};

}  // namespace halogen
