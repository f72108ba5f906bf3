// The maps are paths of steadily changing lightness through Oklab, the colour space of Björn
// Ottosson's "A perceptual color space for image processing" (2020).

#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/model/schema.hpp>
#include <halogen/core/numerics/math.hpp>
#include <halogen/io/image/palette.hpp>

namespace halogen::detail {
namespace {

std::uint8_t srgb(double linear) {
    linear = std::clamp(linear, 0.0, 1.0);
    const double coded =
        linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
    return static_cast<std::uint8_t>(std::lround(255 * coded));
}

Rgb from_oklab(double lightness, double chroma, double degrees) {
    const double a = chroma * math::cos(degrees * math::pi / 180);
    const double b = chroma * math::sin(degrees * math::pi / 180);
    const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    return {srgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
            srgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
            srgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

/// Dark violet, blue, green, yellow.
Rgb perceptual(double t) {
    return from_oklab(0.25 + 0.68 * t, 0.12 - 0.15 * t + 0.22 * t * t, 305 - 202 * t);
}

/// Blue, near white, red.
Rgb diverging(double t) {
    const double away = std::abs(2 * t - 1);
    return from_oklab(0.97 - 0.57 * away, 0.17 * math::sin(2 * away), t < 0.5 ? 259 : 25);
}

Rgb gray(double t) {
    const auto level = static_cast<std::uint8_t>(std::lround(255 * t));
    return {level, level, level};
}

}  // namespace

Palette::Palette(const std::string& colormap, const std::string& range)
    : fixed_(!range.empty()), centred_(colormap == "diverging") {
    const bool is_gray = colormap == "gray" || colormap == "grey";
    if (!centred_ && !is_gray && colormap != "perceptual")
        throw InputError(fmt::format(
            "there is no colour map '{}': choose perceptual, diverging or gray", colormap));
    const auto map = centred_ ? diverging : is_gray ? gray : perceptual;
    for (int i = 0; i < 256; ++i) colours_[i] = map(i / 255.0);

    if (!fixed_) return;
    const auto split = range.find_first_of(":,");
    const auto low = Scalar::parse(ScalarType::f64, range.substr(0, split));
    const auto high = Scalar::parse(ScalarType::f64, range.substr(split + 1));
    if (!low || !high || low->value() >= high->value())
        throw InputError(fmt::format("the range '{}' is not LOW:HIGH with LOW below HIGH", range));
    low_ = static_cast<double>(low->value());
    high_ = static_cast<double>(high->value());
}

void Palette::cover(std::span<const double> values) {
    if (fixed_) return;
    for (const double value : values) {
        if (!std::isfinite(value)) continue;
        low_ = std::min(low_, centred_ ? -std::abs(value) : value);
        high_ = std::max(high_, centred_ ? std::abs(value) : value);
    }
}

double Palette::fraction(double value) const {
    if (value == low() && value == high()) return centred_ ? 0.5 : 0;
    // Halves, since the whole difference may overflow.
    const double scale = std::isfinite(high() - low()) ? 1 : 0.5;
    return std::clamp((value * scale - low() * scale) / (high() * scale - low() * scale), 0.0, 1.0);
}

Rgb Palette::colour(double fraction) const {
    return std::isnan(fraction) ? Rgb{255, 0, 255} : colours_[std::lround(255 * fraction)];
}

}  // namespace halogen::detail
