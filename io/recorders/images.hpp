#pragma once

#include <memory>
#include <optional>
#include <string>

#include <halogen/fields/recorder.hpp>

namespace halogen {
namespace detail {
class Destination;
}

struct ImageOptions {
    /// The model's first field, if empty.
    std::string field{};
    /// Of an array field; without one, the magnitude is shown.
    std::optional<int> component{};
    /// The plane of a 3-D grid, as "z=10" or "x=0"; if empty, the middle one in z.
    std::string slice{};
    /// "perceptual", "diverging" or "gray".
    std::string colormap = "perceptual";
    /// The values at the ends of the colour map, as "LOW:HIGH". If empty, each frame spans its own
    /// values, and a diverging map is centred on 0.
    std::string range{};
    /// Which to show, in a run that has members.
    std::optional<int> member{};
};

/// An event that writes DIRECTORY/FIELD_00000100.png, one pixel a cell with y upward. It takes
/// every n-th cell of a grid that is over 2048 cells across. Bad options throw InputError.
class Images : public detail::Recorder {
public:
    explicit Images(std::string directory, ImageOptions options = {});

private:
    detail::Phase phase() const override { return detail::Phase::snapshot; }
    /// Takes the folder and, at step 0, records.
    void start(detail::RunView run) override;
    void record(detail::RunView run) override;
    using Recorder::finish;
    void open(detail::RunView run);

    std::string directory_;
    ImageOptions options_;
    std::shared_ptr<detail::Destination> destination_;
};

namespace detail {

/// Throws InputError for options that do not suit the grid. It does not communicate.
void check_image_options(RunView run, const ImageOptions& options);

}  // namespace detail
}  // namespace halogen
