// TIFF and Esri's ASCII grids. GDAL reads both; this file refuses what it would misread.

#include <cctype>
#include <cmath>
#include <fstream>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/input/raster/raster_array.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {
namespace {

/// Follows the Orientation tag's table of where row 0 and column 0 lie.
void orient(RasterArray& array, int orientation) {
    if (orientation < 1 || orientation > 8) return;
    if (orientation > 4) std::swap(array.rows().role, array.columns().role);
    array.rows().descends = std::array{0, 1, 1, 0, 0, 0, 1, 1, 0}[orientation] != 0;
    array.columns().descends = std::array{0, 0, 1, 1, 0, 1, 1, 0, 0}[orientation] != 0;
}

std::unique_ptr<StoredArray> open_tiff(const InputRequest& request) {
    constexpr int orientation_tag = 274, depth_tag = 32997;
    const std::string& path = request.path;
    if (tiff_tag(path, depth_tag).value_or(1) > 1)
        throw InputError(path + " holds a volume in one page: save it with a page for each slice");

    GdalFile file = GdalFile::tiff(path);
    const Coord size = file.size();
    constexpr double most_pixels_a_byte = 1e6;  // Far more than any sparse file has.
    if (1. * size.x * size.y > most_pixels_a_byte * static_cast<double>(file_bytes(path)))
        throw InputError(fmt::format("{} is truncated: {} bytes cannot hold {}x{} pixels", path,
                                     file_bytes(path), size.x, size.y));
    // A header that lies shows here, before a grid is made for it.
    file.read<double>(file.bands()[0].handle, {{}, {1, 1, 1}});

    std::vector<int> pages = file.pages();
    const Index count = std::max<Index>(std::ssize(pages), 1);
    const TiffStack stack =
        tiff_stack(file.metadata("TIFFTAG_IMAGEDESCRIPTION"), count, std::ssize(file.bands()));
    if (stack.pages() != count)
        throw InputError(fmt::format(
            "{} describes {} images, but has {}: save one stack, with a page for each slice", path,
            stack.pages(), count));
    const bool is_map = file.transform().has_value();
    auto array = std::make_unique<RasterArray>(request, std::move(file), std::move(pages), stack);
    if (!is_map) orient(*array, tiff_tag(path, orientation_tag).value_or(1));
    return array;
}

/// GDAL takes any word for a number, passes over numbers too many, and takes an indented line of
/// the header for the first row. So this reads through the text once.
void check_esri_text(const std::string& path, const GdalFile& file) {
    TextFile text(path);
    std::string_view word = text.word();
    while (!word.empty() && std::isalpha(static_cast<unsigned char>(word[0])) != 0 &&
           !number_in(word)) {
        const std::string key(word);
        const auto value = number_in(text.word());
        if (!value)
            throw InputError(fmt::format("{} needs a number for {:.40} in its header", path, key));
        word = text.word();
    }
    const Coord size = file.size();
    std::vector<double> first_row;
    Index count = 0;
    for (; !word.empty() && word != "\x1A"; word = text.word(), ++count) {
        const auto value = number_in(word);
        if (!value)
            throw InputError(fmt::format("{} has '{:.40}' for a number, in row {} and column {}",
                                         path, word, count / size.x + 1, count % size.x + 1));
        if (count < size.x) first_row.push_back(*value);
    }
    if (count != Index{size.x} * size.y)
        throw InputError(
            fmt::format("{} is truncated or damaged: it has {} numbers, and its header says {}x{}",
                        path, count, size.x, size.y));
    const auto agree = [](double a, double b) {
        return a == b || (std::isnan(a) && std::isnan(b));
    };
    if (!std::ranges::equal(first_row,
                            file.read<double>(file.bands()[0].handle, {{}, {size.x, 1, 1}}), agree))
        throw InputError(path + " has a header that GDAL misreads: start each line with its key");
}

std::unique_ptr<StoredArray> open_esri(const InputRequest& request) {
    refuse_any_dataset(request);
    std::string start(3, '\0');
    std::ifstream(request.path, std::ios::binary).read(start.data(), std::ssize(start));
    GdalFile file = GdalFile::esri(request.path, start.starts_with("\x1F\x8B"),
                                   start == "\xEF\xBB\xBF" ? 3 : 0);
    check_esri_text(request.path, file);
    const bool has_mark = file.bands()[0].no_data.has_value();
    auto array = std::make_unique<RasterArray>(request, std::move(file));
    array->type = "text";
    if (!has_mark) array->encoding.missing.push_back({-9999, "default NODATA_value"});
    return array;
}

}  // namespace

const InputFormat tiff_format{"TIFF", open_tiff};
const InputFormat esri_format{"Esri ASCII", open_esri};

}  // namespace halogen::detail
