#pragma once

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <memory>
#include <vector>

#include <tiffio.h>

#include <halogen/io/input/formats/shared_library.hpp>

namespace halogen::detail {

/// An open TIFF file, at one of its pages. Failures throw InputError with libtiff's reason.
class TiffFile : public SharedLibrary {
public:
    /// The most that libtiff, or a reader for one of its blocks, may allocate at once.
    static constexpr tmsize_t most_bytes = tmsize_t{1} << 30;

    HALOGEN_LOADED(TIFFSetField);
    HALOGEN_LOADED(TIFFGetFieldDefaulted);
    HALOGEN_LOADED(TIFFIsTiled);
    HALOGEN_LOADED(TIFFLastDirectory);
    HALOGEN_LOADED(TIFFReadDirectory);
    HALOGEN_LOADED(TIFFCurrentDirOffset);
    HALOGEN_LOADED(TIFFSetSubDirectory);
    HALOGEN_LOADED(TIFFNumberOfStrips);
    HALOGEN_LOADED(TIFFNumberOfTiles);
    HALOGEN_LOADED(TIFFComputeStrip);
    HALOGEN_LOADED(TIFFComputeTile);
    HALOGEN_LOADED(TIFFGetStrileOffset);
    HALOGEN_LOADED(TIFFGetStrileByteCount);
    HALOGEN_LOADED(TIFFScanlineSize64);
    HALOGEN_LOADED(TIFFTileSize64);
    HALOGEN_LOADED(TIFFTileRowSize64);
    HALOGEN_LOADED(TIFFReadScanline);
    HALOGEN_LOADED(TIFFReadEncodedTile);

    explicit TiffFile(const std::string& path)
        : SharedLibrary(HALOGEN_TIFF, path, "libtiff-dev"), path_(path) {
        const std::unique_ptr<TIFFOpenOptions, decltype(TIFFOpenOptionsFree)> options(
            TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
        if (!options) throw std::bad_alloc();
        TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), most_bytes);
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_message, &error_);
        TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_message, &warning_);
        tiff_ = TIFFOpenExt(path.c_str(), "rm", options.get());  // Without mapping it.
        check(tiff_ != nullptr);
    }
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;
    ~TiffFile() { TIFFClose(tiff_); }

    operator TIFF*() const { return tiff_; }

    void check(bool is_well) const {
        if (!is_well)
            throw InputError(
                path_ + " is a truncated or damaged TIFF: " + (error_.empty() ? warning_ : error_));
    }

    /// Of a tag that libtiff knows.
    template <class T>
    T value(std::uint32_t tag, T otherwise = {}) const {
        TIFFGetFieldDefaulted(tiff_, tag, &otherwise);
        return otherwise;
    }

    /// Of any other; none unless it has that type. How it is passed depends on who registered it.
    template <class T>
    std::vector<T> values(std::uint32_t tag, TIFFDataType type) const {
        const TIFFField* field = TIFFFindField(tiff_, tag, type);
        const T* data = nullptr;
        std::uint32_t count = 0;
        std::uint16_t short_count = 0;
        if (field == nullptr) return {};
        if (TIFFFieldPassCount(field) == 0) {
            if (type == TIFF_ASCII && TIFFGetField(tiff_, tag, &data) == 1)
                count = std::strlen(reinterpret_cast<const char*>(data));
        } else if (TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
            TIFFGetField(tiff_, tag, &count, &data);
        } else {
            TIFFGetField(tiff_, tag, &short_count, &data);
        }
        return {data, data + (data != nullptr ? count + short_count : 0)};
    }

    std::string text(std::uint32_t tag) const {
        const std::vector<char> letters = values<char>(tag, TIFF_ASCII);
        return {letters.begin(), std::ranges::find(letters, '\0')};
    }

private:
    HALOGEN_LOADED(TIFFOpenOptionsAlloc);
    HALOGEN_LOADED(TIFFOpenOptionsFree);
    HALOGEN_LOADED(TIFFOpenOptionsSetMaxSingleMemAlloc);
    HALOGEN_LOADED(TIFFOpenOptionsSetErrorHandlerExtR);
    HALOGEN_LOADED(TIFFOpenOptionsSetWarningHandlerExtR);
    HALOGEN_LOADED(TIFFOpenExt);
    HALOGEN_LOADED(TIFFClose);
    HALOGEN_LOADED(TIFFGetField);
    HALOGEN_LOADED(TIFFFindField);
    HALOGEN_LOADED(TIFFFieldPassCount);
    HALOGEN_LOADED(TIFFFieldReadCount);

    static int keep_message(TIFF* /*tiff*/, void* kept, const char* /*module*/, const char* format,
                            va_list arguments) {
        char text[256];
        std::vsnprintf(text, sizeof text, format, arguments);
        *static_cast<std::string*>(kept) = text;
        return 1;
    }

    std::string path_, error_, warning_;
    TIFF* tiff_ = nullptr;
};

}  // namespace halogen::detail
