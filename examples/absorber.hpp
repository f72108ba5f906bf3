#pragma once

// Staggered differences that a convolutional perfectly matched layer stretches: Roden and Gedney,
// Microwave and Optical Technology Letters 27 (2000).

#include <halogen/halogen.hpp>

struct Absorber {
    static constexpr int width = 12;

    halogen::Table<float> kept{},
        taken{};  // Of a memory and of a slope, by half cells from the face.

    // `courant` is the cells that the fastest wave goes in a step, and `turns` a typical frequency
    // times the step.
    void prepare(double courant, double turns) {
        std::vector<float> keep, take;
        for (int i = 0; i < 2 * width; ++i) {
            const double depth = 1 - i / (2.0 * width);
            const double damping = 14 * courant / width * depth * depth,
                         shift = halogen::math::pi * turns * (1 - depth);
            const double left = halogen::math::exp(-damping - shift);
            keep.push_back(static_cast<float>(left));
            take.push_back(static_cast<float>(damping / (damping + shift) * (left - 1)));
        }
        kept = keep;
        taken = take;
    }

    // The slope is taken so many half cells from each face. `inside` is false away from the layers.
    HALOGEN_FN float stretch(float slope, float& memory, bool inside, int from_low,
                             int from_high) const {
        const int place = from_low < from_high ? from_low : from_high;
        memory = kept[place] * memory + taken[place] * slope;
        return inside ? slope + memory : slope;
    }
};

// The layers for two fields of memories along each axis.
template <auto First, auto Second, int Axis>
using Absorbing =
    halogen::Layer<halogen::Fields<First, Second>, Absorber::width,
                   static_cast<halogen::Face>(2 * Axis), static_cast<halogen::Face>(2 * Axis + 1)>;

HALOGEN_FN constexpr halogen::Coord along(int axis, int cells) {
    return {axis == 0 ? cells : 0, axis == 1 ? cells : 0, axis == 2 ? cells : 0};
}
