#include "terminal.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>

namespace halogen::tool {
namespace {

std::string printable(std::string text) {
    std::replace_if(
        text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 127; }, '?');
    return text;
}

int luma(const detail::Rgb& pixel) {
    return (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2]) / 1000;
}

}  // namespace

void write_out(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() ||
        std::fflush(stdout) != 0)
        throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
}

void say(std::string line) { write_out(printable(std::move(line)) + '\n'); }

void warn(std::string line) {
    std::fprintf(stderr, "halogen: %s\n", detail::abridged(printable(std::move(line))).c_str());
}

void say_table(const std::vector<std::vector<std::string>>& rows, std::string_view indent) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    for (const auto& row : rows) {
        std::string line(indent);
        for (std::size_t i = 0; i < row.size(); ++i)
            line += fmt::format("{:{}}", row[i], widths[i] + 2);
        say(line.erase(line.find_last_not_of(' ') + 1));
    }
}

Screen screen() {
    winsize size{};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row < 4)
        return {};
    // Two lines are left for the caption and the prompt.
    return {size.ws_col, 2 * (size.ws_row - 2)};
}

bool has_colour() {
    const char* refusal = std::getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) != 0 && (refusal == nullptr || *refusal == '\0');
}

void show(const detail::Picture& picture) {
    constexpr std::string_view shades = "@%#*+=-:. ";
    const bool colour = has_colour();
    std::string text;
    for (int y = 0; y < picture.height; y += 2) {
        const bool pair = y + 1 < picture.height;
        for (int x = 0; x < picture.width; ++x) {
            const detail::Rgb& upper = picture.pixels[y * picture.width + x];
            const detail::Rgb& lower = picture.pixels[(y + (pair ? 1 : 0)) * picture.width + x];
            if (!colour) {
                text += shades[std::min(luma(upper), luma(lower)) * shades.size() / 256];
                continue;
            }
            if (pair) text += fmt::format("\033[48;2;{}m", fmt::join(lower, ";"));
            text += fmt::format("\033[38;2;{}m▀", fmt::join(upper, ";"));
        }
        text += colour ? "\033[0m\n" : "\n";
    }
    write_out(text);
}

}  // namespace halogen::tool
