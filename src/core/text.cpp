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

}  // namespace

std::string size_text(Coord size, int dims) { return joined(size, dims, "x"); }

std::string position_text(Coord position, int dims) {
    return fmt::format("({})", joined(position, dims, ", "));
}

std::string position_text(Point position, int dims) {
    return fmt::format("({})", joined(position, dims, ", "));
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
