#pragma once

#include <span>
#include <string>
#include <vector>

#include <halogen/io/image/palette.hpp>

namespace halogen::detail {

struct Picture {
    int width = 0, height = 0;
    std::vector<Rgb> pixels;  ///< Rows from the top.
};

/// A square of `scale` pixels for each value. The values are rows of `width`, from the bottom.
Picture paint(std::span<const double> values, int width, const Palette& palette, int scale = 1);

/// The height of a 1-D grid's picture.
inline constexpr int graph_height = 256;

/// The values as a curve on white, with the palette's range from bottom to top.
Picture graph(std::span<const double> values, int height, const Palette& palette, int scale = 1);

/// The bytes of a PNG file.
std::string encode_png(const Picture& picture);

}  // namespace halogen::detail
