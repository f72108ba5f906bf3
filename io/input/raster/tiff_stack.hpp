#pragma once

// What a TIFF says of its layout, and GDAL passes over.

#include <string>

#include <halogen/io/input/formats/stored_array.hpp>

namespace halogen::detail {

/// How a TIFF's pages make up channels, slices and times.
struct TiffStack {
    struct Dimension {
        Index length = 1, stride = 0;  ///< The stride is in pages.
    };
    Dimension channels, slices, times;

    Index pages() const { return channels.length * slices.length * times.length; }
};

/// From the description that ImageJ or OME-TIFF gives the first page. In any other file, the pages
/// are slices. Each page has `bands` bands.
TiffStack tiff_stack(const std::string& description, Index pages, Index bands);

/// The value of a tag of the first page that holds one small whole number, if it is there.
std::optional<int> tiff_tag(const std::string& path, int tag);

}  // namespace halogen::detail
