#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <halogen/fields/memory/grid_set.hpp>
#include <halogen/simulators/model/bound_model.hpp>
#include <halogen/storage/device/event.hpp>
#include <halogen/storage/device/stream.hpp>

namespace halogen::detail {

/// The faces whose ghosts a fused kernel makes by itself from the cells beside them.
struct KernelFaces {
    FieldMask mirrors = 0;         ///< A bit for each Face.
    std::vector<GhostRule> rules;  ///< As in Launch; none if they only mirror.

    KernelFaces(const BoundModel& bound, const FusedKernel& kernel);
};

/// The part of a fused pass within its reach of any other face whose ghosts change.
/// Those ghosts would cost the fused kernel registers everywhere, so these few cells are copied to
/// a thin grid of their own and take single stages there, on streams that run beside the fused
/// kernel.
class Shell {
public:
    /// For the passes of any of those kernels.
    Shell(const BoundModel& bound, const GridSet& grids, std::span<const FusedKernel> kernels,
          const Stream& stream);

    /// Runs a fused pass on `box`, with `core` to queue the part away from those faces, if any.
    /// `mirrored` is its kernel's.
    void advance(const Pass& pass, Box box, FieldMask mirrored, const Stream& stream,
                 const std::function<void(const Box&)>& core);

private:
    struct Side {
        int axis, side;
        GridSet grids;
        Stream stream{Stream::Priority::high};
        Event done{};
    };

    void run(Side& side, const Pass& pass, const Box& box);

    const BoundModel& bound_;
    const GridSet& grids_;
    Event ready_;
    std::vector<Side> sides_;
};

}  // namespace halogen::detail
