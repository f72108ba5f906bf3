#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string>

namespace halogen::detail {

using Rgb = std::array<std::uint8_t, 3>;

/// Turns values into colours.
class Palette {
public:
    /// `colormap` and `range` are as in ImageOptions. Throws InputError.
    Palette(const std::string& colormap, const std::string& range);

    bool has_fixed_range() const { return fixed_; }
    /// Widens the range to take in the finite ones of `values`, unless it is fixed.
    void cover(std::span<const double> values);
    double low() const { return low_ <= high_ ? low_ : 0; }
    double high() const { return low_ <= high_ ? high_ : 0; }

    /// Where a value lies in the range, held within [0, 1]. NaN stays NaN.
    double fraction(double value) const;
    /// NaN is magenta, which no map contains.
    Rgb colour(double fraction) const;

private:
    std::array<Rgb, 256> colours_{};
    double low_ = std::numeric_limits<double>::infinity(), high_ = -low_;
    bool fixed_ = false, centred_ = false;
};

}  // namespace halogen::detail
