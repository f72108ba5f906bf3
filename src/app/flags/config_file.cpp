#include <algorithm>
#include <cctype>
#include <sstream>
#include <utility>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#define TOML_HEADER_ONLY 1
#include <toml++/toml.h>

#include <halogen/app/flags/config_file.hpp>
#include <halogen/core/error.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {
namespace {

/// toml++ recurses once for each part of a dotted key, with no limit, so a key of very many parts
/// would overflow the stack. No flag has a dotted name; this bounds the dots that are not a
/// number's.
void refuse_deep_keys(const std::string& path, const std::string& text) {
    constexpr int most_dots = 2000;
    int dots = 0;
    bool may_be_number = true;
    for (std::size_t i = 1; i < text.size(); ++i) {
        if (text[i] == ',' || text[i] == '\n') may_be_number = true;
        if (text[i] != '.') continue;
        if (!std::exchange(may_be_number, false) ||
            std::isdigit(static_cast<unsigned char>(text[i - 1])) == 0)
            ++dots;
    }
    if (dots > most_dots)
        throw InputError(
            fmt::format("{} is over the limit of {} dots outside numbers", path, most_dots));
}

/// As it would be typed on the command line, where an array has commas between its items.
std::string typed_text(const toml::node& node) {
    if (const toml::array* array = node.as_array()) {
        std::vector<std::string> items;
        for (const toml::node& item : *array) items.push_back(typed_text(item));
        return boost::join(items, ",");
    }
    if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
    if (const auto* number = node.as_integer()) return std::to_string(number->get());
    if (const auto* text = node.as_string()) return text->get();
    std::ostringstream written;
    node.visit([&](const auto& value) { written << value; });
    return written.str();
}

/// An array is one value, as in `size = [512, 256]`, unless the flag is repeatable.
std::vector<std::string> config_texts(const Flag& flag, const toml::node& value) {
    const bool takes_text =
        flag.value == "TEXT" || flag.value.starts_with("DIR") || flag.value.starts_with("FILE");
    // The folder 1.10 would become 1.1.
    if (takes_text && value.is_number())
        throw InputError(fmt::format("'{}' takes text: put its value in quotes", flag.name));
    std::vector<std::string> texts;
    if (flag.repeatable && value.is_array())
        for (const toml::node& item : *value.as_array()) texts.push_back(typed_text(item));
    else
        texts.push_back(typed_text(value));
    const auto has_null = [](const std::string& text) {
        return text.find('\0') != std::string::npos;
    };
    if (value.is_table() || std::ranges::any_of(texts, has_null))
        throw InputError(fmt::format("the value of '{}' cannot be read", flag.name));
    return texts;
}

}  // namespace

GivenFlags read_config(const std::string& path, const std::vector<Flag>& flags) {
    std::string text = TextFile(path).rest(1, "a config file");
    boost::replace_all(text, "\r\n", "\n");
    std::ranges::replace(text, '\r', '\n');
    refuse_deep_keys(path, text);
    toml::table table;
    try {
        table = toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw InputError(fmt::format("{}, line {}: {} (the file is TOML, so text goes in quotes)",
                                     path, error.source().begin.line, error.description()));
    }
    GivenFlags given;
    for (const auto& [key, value] : table) {
        try {
            const auto flag =
                std::ranges::find(flags, flag_name(std::string(key.str())), &Flag::name);
            if (flag == flags.end() || !flag->set)
                throw InputError(fmt::format("'{:.80}' is no flag that a file can set", key.str()));
            if (given.contains(flag->key))
                throw InputError(fmt::format("'{}' is set twice", flag->name));
            if (auto texts = config_texts(*flag, value); !texts.empty())
                given[flag->key] = std::move(texts);
        } catch (const InputError& error) {
            throw InputError(
                fmt::format("{}, line {}: {}", path, key.source().begin.line, error.what()));
        }
    }
    return given;
}

}  // namespace halogen::detail
