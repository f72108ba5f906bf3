#pragma once

#include <halogen/io/input/formats/stored_array.hpp>
#include <halogen/io/input/raster/gdal_file.hpp>
#include <halogen/io/input/raster/tiff_stack.hpp>

namespace halogen::detail {

/// Images from GDAL as an array, with the axes time, slice, row, column and band, of which only
/// row and column are always there. Each band's scale and offset are applied, and pixels that a
/// no-data value, a mask or an alpha band marks are missing.
class RasterArray final : public StoredArray {
public:
    /// `pages` are as GdalFile gives them, and `stack` says how they are arranged.
    RasterArray(const InputRequest& request, GdalFile file, std::vector<int> pages = {},
                const TiffStack& stack = {});

    InputValues read(const Region& region) override;

    InputAxis& rows() { return axes[row_axis_]; }
    InputAxis& columns() { return axes[row_axis_ + 1]; }

private:
    void choose_bands(const InputRequest& request);
    void place_on_map();
    const GdalFile& page(Index number);
    template <class T>
    std::vector<T> read_as(const Region& region);
    template <class T>
    std::vector<T> read_band(const GdalFile& file, std::size_t band, const Box& pixels) const;

    GdalFile first_;
    std::vector<int> pages_;
    TiffStack stack_;
    std::optional<GdalFile> other_;  ///< The last page but the first that was read.
    Index other_number_ = 0;

    std::size_t row_axis_ = 0;
    std::vector<std::size_t> data_bands_, alpha_bands_;  ///< Of each page.
    Index chosen_ = 0;  ///< Among the data bands of all channels, if there is no axis of bands.
    bool keeps_integers_ = false;
};

}  // namespace halogen::detail
