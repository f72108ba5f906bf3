#include <halogen/simulators/stepping/layer_parts.hpp>

namespace halogen::detail {

void run_by_layers(const BoundModel& bound, Launch launch, int width, Kernel beyond, Kernel near) {
    const Coord size = bound.spacetime.geometry.size;
    const int reach =
        launch.pass.fused_steps > 0 || bound.type.reads_layers_beside ? launch.pass.reach : 0;
    Box rest = launch.box;
    for (int face = 2 * bound.dims() - 1; face >= 0 && !bound.type.layers.empty(); --face) {
        const int axis = face / 2, side = face % 2;
        int depth = 0;
        for (const LayerRule& layer : bound.type.layers)
            if (layer.has_face(face)) depth = std::max(depth, layer.width + reach);
        if (depth == 0 || bound.boundaries[axis][side].kind == BoundaryKind::periodic) continue;
        if (axis == 0) {
            const int ragged = side == 0 || width == 1 ? 0 : round_up(size.x, max_run) - size.x;
            depth = round_up(depth + ragged, width) - ragged;
        }
        std::tie(launch.box, rest) = split_off(rest, size, axis, side, depth);
        if (!launch.box.empty()) near(launch);
    }
    launch.box = rest;
    if (!rest.empty()) beyond(launch);
}

}  // namespace halogen::detail
