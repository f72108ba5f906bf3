#pragma once

#include <complex>
#include <optional>
#include <string>
#include <vector>

#include <halogen/fields/recorder.hpp>

namespace halogen {

struct SpectraOptions {
    /// Cell or output fields of a floating type. None: all of those.
    std::vector<std::string> fields{};
    std::optional<Box> box{};  ///< A plane is one cell thick. None: the whole grid.
};

/// Running Fourier sums: `sim.every(4, halogen::Spectra("out/spectra.hdf", {0.05, 0.1}))`. Each
/// time, a cell's value times exp(-2 pi i f t) times the time since the last is added for each
/// frequency f. A frequency above half the sampling rate throws InputError. Checkpoints keep the
/// sums, and the file is written when a run returns; an earlier one moves to a subfolder. Copies
/// share them.
class Spectra : public detail::Recorder {
public:
    /// With an empty `file`, it writes none. The name must not be that of any other kind of file.
    Spectra(std::string file, std::vector<double> frequencies, SpectraOptions options = {});

    /// A field's sums so far as (frequency, z, y, x, component), on every rank; none before the
    /// first run. From an event, all ranks must ask. Throws InputError for a field that it does not
    /// sum.
    std::vector<std::complex<double>> values(const std::string& field) const;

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
