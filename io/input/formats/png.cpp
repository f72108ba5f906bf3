// A PNG as a field: each pixel's brightness over a white background, from 0 for black to 1 for
// white, whatever the colour type and depth. The dataset "levels" gives whole numbers instead.

#include <cmath>
#include <csetjmp>
#include <fstream>

#include <fmt/format.h>
#include <png.h>

#include <halogen/io/input/formats/stored_array.hpp>

namespace halogen::detail {
namespace {

/// One pass through a file, which gives its rows from the top as big-endian 16-bit RGBA.
class Decoder {
public:
    static constexpr std::size_t pixel_bytes = 8;

    explicit Decoder(const std::string& path)
        : file(path, std::ios::binary),
          png(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)),
          info(png_create_info_struct(png)) {
        if (info == nullptr) throw std::bad_alloc();
        png_set_read_fn(png, this, on_read);
    }
    ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;

    /// False if libpng failed. It then jumps out of `calls`, which must own nothing.
    template <class Calls>
    bool attempt(Calls calls) {
        if (setjmp(png_jmpbuf(png)) != 0) return false;
        calls();
        return true;
    }

    std::ifstream file;
    std::string error;
    png_structp png;
    png_infop info;

private:
    static void on_error(png_structp png, png_const_charp message) {
        static_cast<Decoder*>(png_get_error_ptr(png))->error = message;
        png_longjmp(png, 1);
    }
    static void on_warning(png_structp /*png*/, png_const_charp /*message*/) {}
    static void on_read(png_structp png, png_bytep out, std::size_t bytes) {
        auto& file = static_cast<Decoder*>(png_get_io_ptr(png))->file;
        if (!file.read(reinterpret_cast<char*>(out), static_cast<Index>(bytes)))
            png_error(png, "it is truncated");
    }
};

class PngArray final : public StoredArray {
public:
    explicit PngArray(const InputRequest& request)
        : StoredArray(request.path), levels_(request.dataset == "levels") {
        if (!levels_ && !request.dataset.empty())
            refuse(fmt::format("has no dataset '{}': a PNG has only 'levels'", request.dataset));
        rewind();
        const Index width = png_get_image_width(decoder_->png, decoder_->info);
        const Index height = png_get_image_height(decoder_->png, decoder_->info);
        axes = {{height, "y", 'y', true}, {width, "x", 'x', false, width}};
        type = white_level_ == 255 ? "uint8" : "uint16";
        const Index bytes = file_bytes(request.path);
        if (width * height / 8 * bits_per_pixel_ > bytes * best_deflate_ratio)
            refuse(fmt::format("is truncated: {} bytes cannot hold {}x{} pixels", bytes, width,
                               height));
    }

    InputValues read(const Region& region) override {
        const std::size_t row_bytes = Decoder::pixel_bytes * axes[1].length;
        const Index first = region.start[0], last = first + region.count[0],
                    height = axes[0].length;
        std::vector<double> values;
        values.reserve(product(region.count));
        // Of a narrow region, whole rows would take too much memory at once.
        const Index batch = std::max<Index>((1 << 22) / axes[1].length, 1);
        for (Index top = first; top < last; top += batch) {
            const std::vector<png_byte> rows =
                read_rows(top, std::min(top + batch, last), height, row_bytes);
            for (std::size_t row = 0; row < rows.size(); row += row_bytes)
                for (Index x = region.start[1]; x < region.start[1] + region.count[1]; ++x)
                    values.push_back(value(&rows[row + Decoder::pixel_bytes * x]));
        }
        return values;
    }

private:
    std::vector<png_byte> read_rows(Index first, Index last, Index height, std::size_t row_bytes) {
        std::vector<png_byte> rows(row_bytes * (last - first));
        if (first < next_row_) rewind();
        // An interlaced file spreads each row over its whole length.
        const Index end = passes_ > 1 ? height : last;
        call([&] {
            for (int pass = 0; pass < passes_; ++pass)
                for (Index row = next_row_; row < end; ++row) {
                    const bool wanted = row >= first && row < last;
                    png_read_row(decoder_->png, wanted ? &rows[row_bytes * (row - first)] : nullptr,
                                 nullptr);
                }
            if (end == height) png_read_end(decoder_->png, nullptr);
        });
        next_row_ = end;
        return rows;
    }

    template <class Calls>
    void call(Calls calls) {
        if (!decoder_->attempt(calls)) refuse("is a damaged PNG: " + decoder_->error);
    }

    void rewind() {
        decoder_ = std::make_unique<Decoder>(label);
        next_row_ = 0;
        call([&, png = decoder_->png, info = decoder_->info] {
            png_read_info(png, info);
            const int depth = png_get_bit_depth(png, info);
            white_level_ = depth == 16 ? 65535 : 255;
            bits_per_pixel_ = depth * png_get_channels(png, info);
            png_set_expand_16(png);
            png_set_gray_to_rgb(png);
            png_set_add_alpha(png, 0xFFFF, PNG_FILLER_AFTER);
            passes_ = png_set_interlace_handling(png);
            png_read_update_info(png, info);
        });
    }

    /// ITU-R BT.601 luma. Integers up to the one division keep a grey pixel exact.
    double value(const png_byte* pixel) const {
        constexpr Index full = 65535, white = 1000 * full;
        const auto channel = [&](Index i) { return Index{pixel[2 * i]} << 8 | pixel[2 * i + 1]; };
        const Index luma = 299 * channel(0) + 587 * channel(1) + 114 * channel(2);
        const Index seen = luma * channel(3) + white * (full - channel(3));
        const double brightness = static_cast<double>(seen) / (white * full);
        return levels_ ? std::round(brightness * white_level_) : brightness;
    }

    std::unique_ptr<Decoder> decoder_;
    bool levels_;
    Index next_row_ = 0;
    int passes_ = 1, white_level_ = 255, bits_per_pixel_ = 8;
};

}  // namespace

const InputFormat png_format{"PNG", open_as<PngArray>};

}  // namespace halogen::detail
