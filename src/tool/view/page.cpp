#include "page.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include <halogen/core/error.hpp>
#include <halogen/io/folder/pending_file.hpp>

// clang-format off
#define HALOGEN_FILE(path) ".incbin \"" path "\"\n"
/// Makes those files, one after another, the bytes from `name_start` to `name_end`.
#define HALOGEN_EMBED(name, files)                                                      \
    asm(".pushsection .rodata\n" #name "_start:\n" files #name "_end:\n.popsection\n"); \
    extern "C" __attribute__((visibility("hidden"))) const char name##_start[], name##_end[];

HALOGEN_EMBED(halogen_page, HALOGEN_FILE(HALOGEN_PAGE "page.html"))
HALOGEN_EMBED(halogen_style, HALOGEN_FILE(HALOGEN_PAGE "page.css"))
HALOGEN_EMBED(halogen_script, HALOGEN_FILE(HALOGEN_PAGE "data.js")
                              HALOGEN_FILE(HALOGEN_PAGE "plots.js")
                              HALOGEN_FILE(HALOGEN_PAGE "picture.js")
                              HALOGEN_FILE(HALOGEN_PAGE "curves.js")
                              HALOGEN_FILE(HALOGEN_PAGE "facts.js")
                              HALOGEN_FILE(HALOGEN_PAGE "controls.js"))
HALOGEN_EMBED(halogen_plotly, HALOGEN_FILE(HALOGEN_PACKED_PLOTLY))
// clang-format on

namespace halogen::tool {
namespace {

/// The page, with `put_data` at the place of its data.
void put_page(const detail::Sink& put, const std::function<void()>& put_data) {
    const std::string_view plotly(halogen_plotly_start, halogen_plotly_end);
    if (plotly.empty())
        throw Error(
            "a page needs plotly, which this build lacks: install python3-plotly, and build "
            "Halogen from its sources");
    std::string_view rest(halogen_page_start, halogen_page_end);
    const auto put_up_to = [&](std::string_view mark) {
        put(rest.substr(0, rest.find(mark)));
        rest.remove_prefix(rest.find(mark) + mark.size());
    };
    put_up_to("@STYLE@");
    put({halogen_style_start, halogen_style_end});
    put_up_to("@DATA@");
    put_data();
    put_up_to("@PLOTLY@");
    put(base64(std::as_bytes(std::span(plotly))));
    put_up_to("@SCRIPT@");
    put({halogen_script_start, halogen_script_end});
    put(rest);
}

}  // namespace

std::string base64(std::span<const std::byte> bytes) {
    using namespace boost::archive::iterators;
    using Letters = base64_from_binary<transform_width<const char*, 6, 8>>;
    const auto* const first = reinterpret_cast<const char*>(bytes.data());
    std::string text;
    text.reserve(bytes.size() / 3 * 4 + 4);
    std::copy(Letters(first), Letters(first + bytes.size()), std::back_inserter(text));
    return text;
}

std::size_t empty_page_bytes() {
    std::size_t bytes = 0;
    put_page([&](std::string_view part) { bytes += part.size(); }, [] {});
    return bytes;
}

void write_page(const std::string& path, const std::string& json) {
    detail::replace_file(path, [&](const detail::Sink& put) { put_page(put, [&] { put(json); }); });
}

}  // namespace halogen::tool
