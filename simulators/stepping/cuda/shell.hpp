#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <halogen/simulators/model/bound_model.hpp>
#include <halogen/storage/device/event.hpp>
#include <halogen/storage/device/stream.hpp>

namespace halogen::detail {

/// Whether a face is one that the fused kernels cannot handle: the model's, or a wide mirror.
inline bool needs_shell(const BoundModel& bound, int axis, int side) {
    return bound.is_live(axis, side) &&
           (bound.radius() != 1 || bound.boundaries[axis][side].kind == BoundaryKind::model);
}

/// The part of a fused pass within its reach of such a face. Their ghosts would cost the
/// fused kernel registers everywhere, so these few cells are copied to a thin grid of their own and
/// take single stages there, on streams that run beside the fused kernel.
class Shell {
public:
    /// No pass may reach further than `max_reach`.
    Shell(const BoundModel& bound, const Grid& grid, int max_reach, const Stream& stream);

    /// Runs a fused pass on `box`, with `core` to queue the part away from those faces, if any.
    void advance(const Pass& pass, Box box, const std::function<void(const Box&)>& core);

private:
    struct Slab {
        int axis, side;
        Grid grid;
        Stream stream{Stream::Priority::high};
        Event done{};
    };

    void run(Slab& slab, const Pass& pass, const Box& box);

    const BoundModel& bound_;
    const Grid& grid_;
    const Stream& stream_;
    Event ready_;
    std::vector<Slab> slabs_;
};

}  // namespace halogen::detail
