#include <array>
#include <cctype>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/text.hpp>

namespace halogen::detail {
namespace {

template <class T>
std::string joined(Vec<T> p, int dims, const char* separator) {
    const std::array parts{p.x, p.y, p.z};
    return fmt::format("{}", fmt::join(parts.begin(), parts.begin() + dims, separator));
}

/// It cuts between UTF-8 characters.
std::string without_middle(std::string_view text, std::size_t most) {
    if (text.size() <= most) return std::string(text);
    const auto continues = [&](std::size_t at) { return (text[at] & 0xC0) == 0x80; };
    std::size_t head = most / 2, tail = text.size() - most / 2;
    while (head > 0 && continues(head)) --head;
    while (tail < text.size() && continues(tail)) ++tail;
    return fmt::format("{}...{}", text.substr(0, head), text.substr(tail));
}

}  // namespace

std::string size_text(Coord size, int dims) { return joined(size, dims, "x"); }

std::string position_text(Coord position, int dims) {
    return fmt::format("({})", joined(position, dims, ", "));
}

std::string position_text(Point position, int dims) {
    return fmt::format("({})", joined(position, dims, ", "));
}

std::string counted(long long count, const std::string& noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string abridged(std::string_view message) {
    constexpr std::size_t longest_word = 300, longest_message = 2000;
    std::string text;
    while (!message.empty()) {
        const std::size_t length = std::min(message.find(' '), message.size() - 1) + 1;
        text += without_middle(message.substr(0, length), longest_word);
        message.remove_prefix(length);
    }
    return without_middle(text, longest_message);
}

std::string shell_word(const std::string& text) {
    const auto plain = [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("/._+-=:,").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (!text.empty() && std::ranges::all_of(text, plain)) return text;
    return "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

}  // namespace halogen::detail
