#include <algorithm>
#include <bit>
#include <tuple>

#include <halogen/simulators/model/layers/layer_set.hpp>

namespace halogen::detail {

LayerSet::LayerSet(std::span<const LayerRule> rules) : rules_(rules.begin(), rules.end()) {
    for (int layer = 0; layer < std::ssize(rules); ++layer)
        for (int face = 0; face < 6; ++face)
            for (FieldMask rest = rules[layer].fields; rest != 0; rest &= rest - 1)
                if (rules[layer].has_face(face))
                    strips_.push_back({std::countr_zero(rest), layer, face});
}

// Where two strips would overlap, that of the slower axis takes the cells, so that rows stay whole.
Box LayerSet::region(const StripField& strip, Box whole, const Boundaries& boundaries) const {
    const LayerRule& layer = rules_[strip.layer];
    const Coord size = whole.size();
    for (int face = 5;; --face) {
        const int axis = face / 2;
        const bool exists =
            layer.has_face(face) && boundaries[axis][0].kind != BoundaryKind::periodic;
        const auto [cells, rest] = split_off(whole, size, axis, face % 2, exists ? layer.width : 0);
        if (face == strip.face) return cells.empty() ? Box{} : cells;
        whole = rest;
    }
}

void LayerSet::divide(Launch launch, int width,
                      const std::function<void(const Launch&, bool)>& run) const {
    const Coord size = launch.spacetime.geometry.size;
    if (launch.pass.fused_steps > 0 || is_read_in_neighbours_)
        launch.layer_reach = launch.pass.reach;
    Box rest = launch.box;
    for (int face = 5; face >= 0; --face) {
        const int axis = face / 2, side = face % 2;
        int depth = 0;
        for (const LayerRule& layer : rules_)
            if (layer.has_face(face)) depth = std::max(depth, layer.width + launch.layer_reach);
        if (depth == 0 || launch.boundaries[axis][side].kind == BoundaryKind::periodic) continue;
        if (axis == 0) {
            const int ragged = side == 0 || width == 1 ? 0 : round_up(size.x, max_run) - size.x;
            depth = round_up(depth + ragged, width) - ragged;
        }
        std::tie(launch.box, rest) = split_off(rest, size, axis, side, depth);
        if (!launch.box.empty()) run(launch, true);
    }
    launch.box = rest;
    if (!rest.empty()) run(launch, false);
}

}  // namespace halogen::detail
