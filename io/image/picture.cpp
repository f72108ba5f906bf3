#include <algorithm>
#include <cmath>

#include <png.h>

#include <halogen/core/error.hpp>
#include <halogen/io/image/picture.hpp>

namespace halogen::detail {

Picture paint(std::span<const double> values, int width, const Palette& palette, int scale) {
    const int height = static_cast<int>(values.size() / width);
    Picture picture{width * scale, height * scale, {}};
    picture.pixels.reserve(values.size() * scale * scale);
    for (int y = picture.height - 1; y >= 0; --y)
        for (const double value :
             values.subspan(static_cast<std::size_t>(y / scale) * width, width))
            picture.pixels.insert(picture.pixels.end(), scale,
                                  palette.colour(palette.fraction(value)));
    return picture;
}

Picture graph(std::span<const double> values, int height, const Palette& palette, int scale) {
    const std::size_t width = values.size() * scale;
    Picture picture{static_cast<int>(width), height,
                    std::vector(width * height, Rgb{255, 255, 255})};
    long before = -1;
    for (std::size_t x = 0; x < width; ++x) {
        const double fraction = palette.fraction(values[x / scale]);
        const bool known = !std::isnan(fraction);
        const long row = known ? std::lround((1 - fraction) * (height - 1)) : -1;
        if (before < 0) before = row;
        const long top = known ? std::min(row, before) : 0;
        const long bottom = known ? std::max(row, before) : height - 1;
        for (long y = top; y <= bottom; ++y)
            picture.pixels[y * width + x] = palette.colour(known ? 0 : fraction);
        before = row;
    }
    return picture;
}

std::string encode_png(const Picture& picture) {
    static_assert(sizeof(Rgb) == 3);
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = picture.width;
    image.height = picture.height;
    image.format = PNG_FORMAT_RGB;
    image.flags = PNG_IMAGE_FLAG_FAST;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(size, '\0');
    if (!png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.pixels.data(), 0,
                                   nullptr))
        throw Error(std::string("cannot make a PNG: ") + image.message);
    bytes.resize(size);
    return bytes;
}

}  // namespace halogen::detail
