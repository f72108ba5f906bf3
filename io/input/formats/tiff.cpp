// TIFF 6.0 and BigTIFF through libtiff, with the tags of GeoTIFF 1.1 and of GDAL. The axes are
// page, row, column and band.

#include <array>
#include <cmath>
#include <fstream>

#include <fmt/format.h>

#include <halogen/io/input/formats/stored_array.hpp>
#include <halogen/io/input/formats/tiff_file.hpp>

namespace halogen::detail {
namespace {

enum GeoTag : std::uint32_t {
    pixel_scale = 33550,
    tie_points = 33922,
    transformation = 34264,
    geo_keys = 34735,
    gdal_metadata = 42112,
    gdal_no_data = 42113,
};

/// What all pages must share.
struct TiffShape {
    std::uint32_t width, height;
    std::uint16_t bands, bits, format;

    explicit TiffShape(const TiffFile& file)
        : width(file.value<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
          height(file.value<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
          bands(file.value<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
          bits(file.value<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
          format(file.value<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)) {}
    friend bool operator==(const TiffShape&, const TiffShape&) = default;
};

class TiffArray final : public StoredArray {
public:
    explicit TiffArray(const InputRequest& request)
        : StoredArray(request.path), file_(request.path), shape_(file_) {
        inspect_type();
        axes = {{0, "page"}, {shape_.height, "y", 'y', true}, {shape_.width, "x", 'x'}};
        choose_band(request.dataset);
        inspect_place();
        inspect_encoding();
        const Index bytes = file_bytes(request.path);
        for (bool is_first = true;; is_first = false) {
            constexpr std::uint32_t no_page = FILETYPE_REDUCEDIMAGE | FILETYPE_MASK;
            const auto kind = file_.value<std::uint32_t>(TIFFTAG_SUBFILETYPE);
            if (is_first || (kind & no_page) == 0) add_page(bytes);
            if (kind == FILETYPE_MASK) warn_of_unread("a mask");
            if (file_.TIFFLastDirectory(file_) != 0) break;
            file_.check(file_.TIFFReadDirectory(file_) == 1);
        }
        axes[0].length = std::ssize(pages_);
        turn_to(0);
        inspect_unread(request);
        axes[1].chunk = is_tiled_ ? block_.y : 1;
        axes[2].chunk = block_.x;
        fetch(0, 0, 0);  // A header that lies shows here, before a grid is made for it.
        if (pages_.size() == 1) axes.erase(axes.begin());
    }

    InputValues read(const Region& region) override {
        Region part = region;
        if (pages_.size() == 1) {
            part.start.insert(part.start.begin(), 0);
            part.count.insert(part.count.begin(), 1);
        }
        part.start.resize(4, band_);
        part.count.resize(4, 1);
        const Index count = product(part.count), page_bytes = count / part.count[0] * item_bytes_;
        std::vector<std::byte> bytes(count * item_bytes_);
        for (Index page = 0; page < part.count[0]; ++page) {
            turn_to(part.start[0] + page);
            for (Index band = 0; band < (is_planar_ ? part.count[3] : 1); ++band)
                read_page(part, band, &bytes[page * page_bytes]);
        }
        return widened(stored_, bytes.data(), count);
    }

private:
    void inspect_type() {
        using enum ScalarType;
        const int bits = shape_.bits,
                  power = static_cast<int>(std::bit_width((std::max(bits, 8) - 1U) / 8));
        const bool is_whole = power <= 3 && bits == 8 << power;
        if (shape_.format == SAMPLEFORMAT_IEEEFP && is_whole && power > 0)
            stored_ = std::array{f16, f32, f64}[power - 1];
        else if (shape_.format == SAMPLEFORMAT_INT && is_whole)
            stored_ = std::array{i8, i16, i32, i64}[power];
        else if ((shape_.format == SAMPLEFORMAT_UINT || shape_.format == SAMPLEFORMAT_VOID) &&
                 (is_whole || bits < 16))
            stored_ = std::array{u8, u16, u32, u64}[power];
        else
            refuse(shape_.format > SAMPLEFORMAT_VOID
                       ? "holds complex numbers"
                       : fmt::format("holds numbers of {} bits, which cannot be read", bits));
        type = type_name(stored_);
        item_bytes_ = size_of(stored_);
    }

    void choose_band(const std::string& dataset) {
        if (dataset.empty()) {
            if (shape_.bands > 1) axes.push_back({shape_.bands, "band", 'c', false, shape_.bands});
            return;
        }
        const auto band = Scalar::parse(ScalarType::u16, dataset);
        if (!band || band->value() < 1 || band->value() > shape_.bands)
            refuse(fmt::format("has no band '{}': they go from 1 to {}", dataset, shape_.bands));
        band_ = static_cast<Index>(band->value()) - 1;
    }

    void inspect_place() {
        const int orientation = file_.value<std::uint16_t>(TIFFTAG_ORIENTATION, 1);
        if (orientation > 4) std::swap(axes[1].role, axes[2].role);
        // As the tag's table says where row 0 and column 0 lie.
        axes[1].descends = std::array{0, 1, 1, 0, 0, 0, 1, 1, 0}.at(orientation) != 0;
        axes[2].descends = std::array{0, 0, 1, 1, 0, 1, 1, 0, 0}.at(orientation) != 0;

        const auto scale = file_.values<double>(pixel_scale, TIFF_DOUBLE);
        const auto tie = file_.values<double>(tie_points, TIFF_DOUBLE);
        auto m = file_.values<double>(transformation, TIFF_DOUBLE);
        if (scale.size() >= 2 && tie.size() >= 6)
            m = {scale[0], 0,         0, tie[3] - tie[0] * scale[0],
                 0,        -scale[1], 0, tie[4] + tie[1] * scale[1]};
        if (m.size() < 8) return;
        if (m[1] != 0 || m[4] != 0)
            return warnings.push_back(label + " is turned on the map: x and y follow its pixels");
        constexpr int raster_type = 1025, pixel_is_point = 2;
        double centre = 0.5;
        const auto keys = file_.values<std::uint16_t>(geo_keys, TIFF_SHORT);
        for (std::size_t i = 4; i + 3 < keys.size(); i += 4)
            if (keys[i] == raster_type && keys[i + 3] == pixel_is_point) centre = 0;
        axes[2].space_evenly(m[3] + centre * m[0], m[0]);
        axes[1].space_evenly(m[7] + centre * m[5], m[5]);
    }

    void inspect_encoding() {
        if (const std::string text = file_.text(gdal_no_data); !text.empty()) {
            const double mark = std::strtod(text.c_str(), nullptr);
            // The lowest float is often written with too few digits.
            const bool is_lowest = std::abs(mark / std::numeric_limits<float>::lowest() - 1) < 1e-5;
            encoding.missing.push_back({stored_ != ScalarType::f32 ? mark
                                        : is_lowest ? std::numeric_limits<float>::lowest()
                                                    : static_cast<float>(mark),
                                        "no-data value"});
        }
        const std::string items = file_.text(gdal_metadata);
        for (const auto& [role, value] :
             {std::pair{"scale", &encoding.scale}, {"offset", &encoding.offset}}) {
            const std::string start = fmt::format(R"(sample="{}" role="{}">)", band_, role);
            if (const auto at = items.find(start); at != std::string::npos)
                *value = std::strtod(&items[at + start.size()], nullptr);
        }
    }

    void warn_of_unread(const char* what) {
        warnings.push_back(fmt::format(
            "{} has {}, which is not read: only a no-data value in the file marks cells as missing",
            label, what));
    }

    void inspect_unread(const InputRequest& request) {
        const std::string description = file_.text(TIFFTAG_IMAGEDESCRIPTION);
        const std::size_t images = description.find("\nimages=");
        if (file_.value<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) > 1 ||
            (description.starts_with("ImageJ=") && images != std::string::npos &&
             std::strtoull(&description[images + 8], nullptr, 10) > pages_.size() * shape_.bands))
            refuse("holds a stack that is not in pages: save it with a page for each slice");
        std::uint16_t count = 0, *kinds = nullptr;
        if (file_.TIFFGetFieldDefaulted(file_, TIFFTAG_EXTRASAMPLES, &count, &kinds) == 1 &&
            !request.dataset.empty() && std::any_of(kinds, kinds + count, [](int kind) {
                return kind != EXTRASAMPLE_UNSPECIFIED;
            }))
            warn_of_unread("an alpha band");
        std::ifstream beside(request.path + ".aux.xml");
        for (std::string line; encoding.missing.empty() && std::getline(beside, line);)
            if (line.find("<NoDataValue") != std::string::npos)
                return warn_of_unread("a no-data value in its .aux.xml");
    }

    void add_page(Index bytes) {
        if (TiffShape(file_) != shape_)
            refuse(fmt::format("has a page {} of another size or type than its first",
                               pages_.size() + 1));
        pages_.push_back(file_.TIFFCurrentDirOffset(file_));
        const std::uint32_t blocks = file_.TIFFIsTiled(file_) != 0
                                         ? file_.TIFFNumberOfTiles(file_)
                                         : file_.TIFFNumberOfStrips(file_);
        const auto size = static_cast<std::uint64_t>(bytes);
        for (std::uint32_t i = 0; i < blocks; ++i) {
            const std::uint64_t length = file_.TIFFGetStrileByteCount(file_, i);
            // GDAL may leave out a block that has no data.
            if ((length == 0 && encoding.missing.empty()) || length > size || i > size ||
                file_.TIFFGetStrileOffset(file_, i) > size - length)
                refuse(
                    length == 0
                        ? fmt::format(
                              "is truncated, or sparse without a no-data value: block {} is empty",
                              i)
                        : fmt::format("is truncated: block {} is not within its {} bytes", i,
                                      bytes));
        }
        const bool is_plain = file_.value<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE;
        const double best_ratio = is_plain && encoding.missing.empty() ? 1 : 1e6;
        if (0.125 * shape_.width * shape_.height * shape_.bands * shape_.bits >
            best_ratio * static_cast<double>(bytes))
            refuse(fmt::format("is truncated: {} bytes cannot hold {}x{} pixels", bytes,
                               shape_.width, shape_.height));
    }

    void turn_to(Index page) {
        if (std::exchange(page_, page) == page) return;
        file_.check(file_.TIFFSetSubDirectory(file_, pages_[page]) == 1);
        if (file_.value<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR) {
            if (file_.value<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_JPEG)
                refuse("has YCbCr colours: convert them to RGB");
            file_.check(file_.TIFFSetField(file_, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) == 1);
        }
        is_tiled_ = file_.TIFFIsTiled(file_) != 0;
        is_planar_ = file_.value<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
        block_ = {is_tiled_ ? file_.value<std::uint32_t>(TIFFTAG_TILEWIDTH) : shape_.width,
                  is_tiled_ ? file_.value<std::uint32_t>(TIFFTAG_TILELENGTH) : 1};
        const std::uint64_t bytes =
            is_tiled_ ? file_.TIFFTileSize64(file_) : file_.TIFFScanlineSize64(file_);
        row_bytes_ = ceil_div<Index>(block_.x * (is_planar_ ? 1 : shape_.bands) * shape_.bits, 8);
        if (bytes == 0 || bytes > TiffFile::most_bytes / 8 ||
            static_cast<Index>(bytes) / block_.y < row_bytes_)
            refuse(fmt::format("has rows or tiles of {} bytes, and the limit is 128 MiB", bytes));
        buffer_.resize(bytes + 2);
        held_ = -1;
    }

    /// Brings the tile or row that starts there into the buffer.
    void fetch(std::uint32_t x, std::uint32_t y, std::uint16_t plane) {
        const std::uint32_t block = is_tiled_ ? file_.TIFFComputeTile(file_, x, y, 0, plane)
                                              : file_.TIFFComputeStrip(file_, y, plane);
        const bool goes_on = std::exchange(held_, block) == block;
        if (file_.TIFFGetStrileByteCount(file_, block) == 0) {
            const auto mark = Scalar::convert(stored_, encoding.missing.at(0).value);
            const double nan = std::nan("");
            const float short_nan = std::nanf("");
            const void* none = item_bytes_ == 8 ? static_cast<const void*>(&nan) : &short_nan;
            for (std::size_t i = 0; i + item_bytes_ <= buffer_.size(); i += item_bytes_)
                std::memcpy(&buffer_[i], mark ? mark->bytes : none, item_bytes_);
        } else if (is_tiled_) {
            if (!goes_on)
                file_.check(file_.TIFFReadEncodedTile(file_, block, buffer_.data(), -1) > 0);
        } else if (!goes_on || next_row_ != y + 1) {
            // A strip can be decoded only from its start.
            if (!goes_on || next_row_ > y)
                next_row_ = y - y % file_.value<std::uint32_t>(TIFFTAG_ROWSPERSTRIP);
            for (; next_row_ <= y; ++next_row_)
                file_.check(file_.TIFFReadScanline(file_, buffer_.data(), next_row_, plane) == 1);
        }
    }

    /// With all of the region's bands or, if they lie apart, with that one.
    void read_page(const Region& part, Index band, std::byte* out) {
        const Index top = part.start[1], bottom = top + part.count[1];
        const Index left = part.start[2], right = left + part.count[2];
        const Index together = is_planar_ ? 1 : shape_.bands,
                    taken = is_planar_ ? 1 : part.count[3];
        for (Index y0 = top - top % block_.y; y0 < bottom; y0 += block_.y) {
            for (Index x0 = left - left % block_.x; x0 < right; x0 += block_.x) {
                fetch(x0, y0, is_planar_ ? part.start[3] + band : 0);
                for (Index y = std::max(y0, top); y < std::min(y0 + block_.y, bottom); ++y)
                    for (Index x = std::max(x0, left); x < std::min(x0 + block_.x, right); ++x)
                        for (Index k = 0; k < taken; ++k)
                            copy_sample(
                                &buffer_[(y - y0) * row_bytes_],
                                (x - x0) * together + (is_planar_ ? 0 : part.start[3] + k),
                                out + item_bytes_ *
                                          (band + k +
                                           part.count[3] * ((y - top) * part.count[2] + x - left)));
            }
        }
    }

    void copy_sample(const std::uint8_t* row, Index i, std::byte* out) const {
        if (shape_.bits == 8 * item_bytes_) {
            std::memcpy(out, row + i * item_bytes_, item_bytes_);
            return;
        }
        const Index bit = i * shape_.bits;
        const std::uint8_t* at = row + bit / 8;
        const int window = at[0] << 16 | at[1] << 8 | at[2];
        const auto value = static_cast<std::uint16_t>(window >> (24 - bit % 8 - shape_.bits) &
                                                      ((1 << shape_.bits) - 1));
        if (item_bytes_ == 1)
            *out = static_cast<std::byte>(value);
        else
            std::memcpy(out, &value, sizeof value);
    }

    TiffFile file_;
    TiffShape shape_;
    ScalarType stored_{};
    Index item_bytes_ = 0, band_ = 0;
    std::vector<std::uint64_t> pages_;  ///< Their offsets.

    Index page_ = -1, row_bytes_ = 0;
    bool is_tiled_ = false, is_planar_ = false;
    Vec<Index> block_;  ///< A tile, or else a row.
    std::vector<std::uint8_t> buffer_;
    Index held_ = -1;  ///< The tile or strip that the buffer is from.
    std::uint32_t next_row_ = 0;
};

}  // namespace

const InputFormat tiff_format{"TIFF", open_as<TiffArray>};

}  // namespace halogen::detail
