#include <algorithm>
#include <cstdlib>
#include <fstream>

#include <halogen/io/input/raster/tiff_stack.hpp>

namespace halogen::detail {
namespace {

/// What follows `key` in the text, past any quote.
std::string text_after(const std::string& text, const std::string& key) {
    const std::size_t at = text.find(key);
    const std::size_t start =
        at == std::string::npos ? at : text.find_first_not_of("\"'", at + key.size());
    constexpr std::size_t longest = 20;
    return start == std::string::npos ? "" : text.substr(start, longest);
}

}  // namespace

TiffStack tiff_stack(const std::string& description, Index pages, Index bands) {
    const auto count = [&](const char* key) {
        constexpr Index most = 1 << 20;  // The product of three cannot overflow.
        return std::clamp<Index>(std::strtoll(text_after(description, key).c_str(), nullptr, 10), 1,
                                 most);
    };
    TiffStack stack;
    std::string order = "CZT";
    if (description.starts_with("ImageJ=")) {
        stack = {{count("\nchannels=")}, {count("\nslices=")}, {count("\nframes=")}};
        if (stack.pages() == 1) stack.slices.length = std::max(count("\nimages="), pages);
    } else if (description.find("<OME") != std::string::npos) {
        // Its count of channels includes the bands of each page.
        stack = {
            {std::max<Index>(count("SizeC=") / bands, 1)}, {count("SizeZ=")}, {count("SizeT=")}};
        order = text_after(description, "DimensionOrder=").substr(0, 5) + order;
    } else {
        stack.slices.length = pages;
    }
    Index stride = 1;
    for (const char letter : order) {
        TiffStack::Dimension* dimension = letter == 'C'   ? &stack.channels
                                          : letter == 'Z' ? &stack.slices
                                          : letter == 'T' ? &stack.times
                                                          : nullptr;
        if (dimension != nullptr && dimension->stride == 0)
            dimension->stride = std::exchange(stride, stride * dimension->length);
    }
    return stack;
}

// By section 2 of TIFF 6.0. BigTIFF widens the offsets and counts to 8 bytes.
std::optional<int> tiff_tag(const std::string& path, int tag) {
    std::ifstream file(path, std::ios::binary);
    const bool is_little = file.get() == 'I';
    const auto number = [&](std::uint64_t at, int bytes) {
        std::uint64_t value = 0;
        file.seekg(static_cast<std::streamoff>(at));
        for (int i = 0; i < bytes; ++i)
            value |= static_cast<std::uint64_t>(file.get() & 0xFF)
                     << 8 * (is_little ? i : bytes - 1 - i);
        return value;
    };
    constexpr int big_tiff = 43, short_type = 3;
    const bool is_big = number(2, 2) == big_tiff;
    const int word = is_big ? 8 : 4, count_bytes = is_big ? 8 : 2, entry_bytes = 4 + 2 * word;
    const std::uint64_t directory = number(word, word), entries = number(directory, count_bytes);
    for (std::uint64_t i = 0; i < entries && file; ++i) {
        const std::uint64_t entry = directory + count_bytes + i * entry_bytes;
        if (static_cast<int>(number(entry, 2)) == tag)
            return static_cast<int>(
                number(entry + 4 + word, number(entry + 2, 2) == short_type ? 2 : 4));
    }
    return std::nullopt;
}

}  // namespace halogen::detail
