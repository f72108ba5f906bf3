#pragma once

// One image, as GDAL reads it. GDAL is loaded when the first is opened. It is given only the driver
// for the file's format, and opens no other image by itself, so neither a file nor what lies beside
// it can lead to the network. Failures throw InputError.

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

struct RasterBand {
    void* handle = nullptr;
    void* mask = nullptr;  ///< A band that is 0 where this one has no value, if there is one.
    std::string type;      ///< As NumPy names it.
    bool is_alpha = false;
    std::optional<double> scale, offset, no_data;
};

class GdalFile {
public:
    /// A TIFF's first page, with its mask.
    static GdalFile tiff(const std::string& path);
    /// Another page, counted from 1 as in `pages`. It has no mask.
    static GdalFile tiff_page(const std::string& path, int directory);
    /// An Esri ASCII grid, which may be compressed with gzip and start after `skipped` bytes.
    static GdalFile esri(const std::string& path, bool is_compressed, int skipped);

    Coord size() const { return size_; }
    /// So many pixels are stored together.
    Coord block() const { return block_; }
    const std::vector<RasterBand>& bands() const { return bands_; }
    /// The TIFF's directories that hold whole images; none if there is only one.
    std::vector<int> pages() const;
    std::string metadata(const char* key, const char* domain = nullptr) const;
    /// GDAL's geotransform, which gives the map's coordinates of a pixel's corner.
    std::optional<std::array<double, 6>> transform() const;
    /// Of those coordinates, for UDUNITS-2; empty if the file names no map.
    std::string unit() const;

    /// Reads pixels of a band or a mask, row by row. For double, std::int64_t and std::uint64_t.
    template <class T>
    std::vector<T> read(void* band, const Box& pixels) const;
    /// Empties GDAL's cache of this file if it has grown large.
    void limit_cache() const;

private:
    class Call;

    GdalFile(std::string path, const std::string& name, const char* driver);
    void find_masks(bool may_hold_one);

    std::string path_;
    bool has_aux_xml_;
    std::shared_ptr<void> dataset_, mask_dataset_;
    Coord size_, block_;
    std::vector<RasterBand> bands_;
};

}  // namespace halogen::detail
