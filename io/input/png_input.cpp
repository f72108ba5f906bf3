// A PNG as a field: each pixel's brightness over a white background, from 0 for black to 1 for
// white, whatever the colour type and depth. The dataset "levels" gives whole numbers instead.

#include <cmath>
#include <csetjmp>
#include <fstream>

#include <fmt/format.h>
#include <png.h>

#include <halogen/core/text.hpp>
#include <halogen/io/input/input_array.hpp>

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

class PngInput : public InputArray {
public:
    explicit PngInput(const InputRequest& request)
        : InputArray(request), levels_(request.dataset == "levels") {
        if (!levels_ && !request.dataset.empty())
            refuse(fmt::format("has no dataset '{}': a PNG has only 'levels'", request.dataset));
        if (request.field.is_array)
            refuse(fmt::format("gives one number a cell, but {} is an array", request.field.name));
        rewind();
        set_shape({png_get_image_height(decoder_->png, decoder_->info),
                   png_get_image_width(decoder_->png, decoder_->info)});
        constexpr Index best_deflate_ratio = 1032;
        const Index bytes = std::ifstream(request.path, std::ios::binary | std::ios::ate).tellg();
        if (Box{{}, size()}.count() / 8 * bits_per_pixel_ > bytes * best_deflate_ratio)
            refuse(fmt::format("is truncated: {} bytes cannot hold {} pixels", bytes,
                               size_text(size(), 2)));
    }

    Coord grain() const override { return {size().x, 1, 1}; }

    InputValues read(const Box& box) override {
        const std::size_t row_bytes = Decoder::pixel_bytes * size().x;
        const int first = size().y - box.high.y, last = size().y - box.low.y;
        std::vector<png_byte> rows(row_bytes * (last - first));
        if (first < next_row_) rewind();
        // An interlaced file spreads each row over its whole length.
        const int end = passes_ > 1 ? size().y : last;
        call([&] {
            for (int pass = 0; pass < passes_; ++pass)
                for (int row = next_row_; row < end; ++row) {
                    const bool wanted = row >= first && row < last;
                    png_read_row(decoder_->png, wanted ? &rows[row_bytes * (row - first)] : nullptr,
                                 nullptr);
                }
            if (end == size().y) png_read_end(decoder_->png, nullptr);
        });
        next_row_ = end;

        std::vector<double> values;
        values.reserve(box.count());
        for_each_cell(box, [&](Coord p) {
            const std::size_t row = box.high.y - 1 - p.y;
            values.push_back(value(&rows[row_bytes * row + Decoder::pixel_bytes * p.x]));
        });
        return values;
    }

private:
    template <class Calls>
    void call(Calls calls) {
        if (!decoder_->attempt(calls)) refuse("is a damaged PNG: " + decoder_->error);
    }

    void rewind() {
        decoder_ = std::make_unique<Decoder>(request_.path);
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
    int next_row_ = 0, passes_ = 1, white_level_ = 255, bits_per_pixel_ = 8;
};

}  // namespace

std::unique_ptr<InputArray> open_png(const InputRequest& request) {
    return std::make_unique<PngInput>(request);
}

}  // namespace halogen::detail
