#pragma once

// A model's Layers are fields that exist only near some faces, such as those of an absorbing
// boundary. This folder has their storage:
//
// - layer_set.hpp says where they are stored, and which cells need the kernels that know them.
// - strips.hpp finds a cell in that storage.
// - layer_access.hpp reads and writes it for a single stage.
//
// A layer has a *strip* at each of its faces. Each strip is a Grid of its own, and the strips of
// one layer do not overlap.

#include <functional>
#include <span>
#include <vector>

#include <halogen/simulators/model/kernel.hpp>

namespace halogen::detail {

/// One field of Cell in one strip.
struct StripField {
    int field, layer, face;
};

class LayerSet {
public:
    LayerSet() = default;
    explicit LayerSet(std::span<const LayerRule> rules);

    bool empty() const { return rules_.empty(); }
    const std::vector<LayerRule>& rules() const { return rules_; }
    /// By layer, then face, then field.
    const std::vector<StripField>& strips() const { return strips_; }
    /// The cells that a strip has of the grid `whole`. It is empty on a periodic axis.
    Box region(const StripField& strip, Box whole, const Boundaries& boundaries) const;

    /// Notes that some stage reads a layer's field in other cells than its own.
    void note_reads_of_neighbours() { is_read_in_neighbours_ = true; }

    /// Calls `run` for each part of the launch's box along a face with layers, and then for the
    /// rest, which is not `is_near` any. Those along a face of x are a multiple of `width` wide, so
    /// that they take whole vectors or tiles.
    void divide(Launch launch, int width,
                const std::function<void(const Launch& part, bool is_near)>& run) const;

private:
    std::vector<LayerRule> rules_;
    std::vector<StripField> strips_;
    bool is_read_in_neighbours_ = false;
};

}  // namespace halogen::detail
