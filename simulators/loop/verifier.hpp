#pragma once

#include <optional>
#include <string>

#include <halogen/fields/points/gauge.hpp>
#include <halogen/simulators/loop/event_loop.hpp>
#include <halogen/simulators/stepping/reference/reference_stepper.hpp>

namespace halogen::detail {

/// Sources, in the order of their names, and fields to record at points.
struct GivenPoints {
    std::vector<Source> sources{};
    std::vector<Gauge::Request> records{};  ///< Each of one field.
};

/// Holds the reference stepper's every step on a small grid, and compares other runs with them.
class Verifier {
public:
    /// Whether the first and the last step also try what the model reads.
    enum class Probing { off, on };

    /// Every rank steps the whole grid. Throws Error for a read outside the stencil or, with
    /// probing, one that the model's `reads` leaves out.
    /// `given` replaces initial values, and lists media before cells.
    Verifier(const ModelInstance& model, const Options& options, int steps,
             std::vector<GivenField> given = {}, Probing probing = Probing::off,
             GivenPoints points = {});

    /// False if the steps left every cell as it was, so that a comparison says little.
    bool cells_changed() const;

    /// With probing, for a model without `reads`: as ReadSurvey::declaration.
    const std::string& reads_seen() const { return reads_seen_; }

    struct Verdict {
        RunInfo run;
        /// Names the first step, field and cell whose bits differ. All NaNs count as one.
        std::optional<std::string> difference;
    };

    /// Collective. `options` may differ from the constructor's only in how to run.
    Verdict compare(EngineOptions options) const;

private:
    void fill(Simulation& simulation) const;
    std::optional<std::string> difference(Simulation& simulation) const;

    ModelInstance model_;
    std::vector<GivenField> given_;
    GivenPoints points_;
    std::vector<std::vector<std::byte>> traces_;  ///< For each of its records.
    std::string reads_seen_;
    std::vector<std::vector<std::vector<std::byte>>> expected_;  ///< By step, then field.
};

}  // namespace halogen::detail
