#include <cctype>

#include <fmt/format.h>

#include <halogen/app/report/renamed_flags.hpp>

namespace halogen::detail {
namespace {

bool mentions(const std::string& message, const std::string& name) {
    const std::string flag = "--" + name;
    for (auto at = message.find(flag); at != std::string::npos; at = message.find(flag, at + 1)) {
        const char next = message[at + flag.size()];
        if (next != '-' && std::isalnum(static_cast<unsigned char>(next)) == 0) return true;
    }
    return false;
}

}  // namespace

std::string with_typed_names(const std::string& message, const RenamedFlags& renamed) {
    std::string text = message;
    for (const auto& [name, typed] : renamed)
        if (mentions(message, name) && !mentions(message, typed))
            text +=
                fmt::format(" (this program has its own --{}, and Halogen's is --{})", name, typed);
    return text;
}

}  // namespace halogen::detail
