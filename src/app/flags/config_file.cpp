#include <cstring>
#include <sstream>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#define TOML_HEADER_ONLY 1
#include <toml++/toml.h>

#include <halogen/app/flags/config_file.hpp>
#include <halogen/core/error.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {
namespace {

using Texts = std::vector<std::string>;

/// The length of the string that `text` starts with. An open one has the rest of its line.
std::size_t string_length(std::string_view text) {
    const char quote = text[0];
    const std::string mark(text.starts_with(std::string(3, quote)) ? 3 : 1, quote);
    for (std::size_t i = mark.size(); i < text.size(); ++i) {
        if (text[i] == '\n' && mark.size() == 1) return i;
        if (text.substr(i).starts_with(mark))
            return mark.size() == 1 ? i + 1
                                    : std::min(text.find_first_not_of(quote, i), text.size());
        if (text[i] == '\\' && quote == '"') ++i;
    }
    return text.size();
}

/// A line with those that its arrays and strings take, without comments.
struct Statement {
    std::string text;
    std::size_t equals = std::string::npos;
    bool has_table = false;

    explicit Statement(std::string_view& rest) {
        for (int depth = 0; !rest.empty();) {
            const char c = rest[0];
            const bool opens_string =
                (c == '"' || c == '\'') && (text.empty() || is_blank(text.back()) ||
                                            std::strchr("=[,", text.back()) != nullptr);
            const bool is_comment = c == '#' || (c == ';' && text.empty());
            const std::size_t length = is_comment     ? std::min(rest.find('\n'), rest.size())
                                       : opens_string ? string_length(rest)
                                                      : 1;
            if (c == '=') equals = std::min(equals, text.size());
            if (!is_comment && !(text.empty() && is_blank(c))) text += rest.substr(0, length);
            rest.remove_prefix(length);
            has_table = has_table || c == '{';
            depth += c == '[' ? 1 : c == ']' ? -1 : 0;
            if (c == '\n' && depth <= 0) break;
        }
        boost::trim_right(text);
    }

    std::string name() const { return boost::trim_copy(text.substr(0, equals)); }
    std::string value() const {
        return equals == std::string::npos ? "true" : boost::trim_copy(text.substr(equals + 1));
    }
};

/// Of a value that is no TOML: `0:4 0:4`, `[u, v]` or `[[.5, 1.], [2, 3]]`.
Texts bare_items(const std::string& value) {
    const bool is_array = value.starts_with('[');
    const std::string_view inner =
        std::string_view(value).substr(is_array ? 1 : 0, value.size() - (is_array ? 2 : 0));
    const bool by_blanks =
        !is_array && (value.find(',') == std::string::npos || value.starts_with('"'));
    Texts items(1);
    int depth = 0;
    for (std::size_t i = 0; i < inner.size(); ++i) {
        const char c = inner[i];
        if ((c == '"' || c == '\'') && items.back().empty()) {
            const std::size_t length = string_length(inner.substr(i));
            if (length < 2 || inner[i + length - 1] != c) return {};
            items.back() = inner.substr(i + 1, length - 2);
            i += length - 1;
        } else if (is_array && (c == '[' || c == ']')) {
            depth += c == '[' ? 1 : -1;
        } else if (depth == 0 && (c == ',' || (by_blanks && is_blank(c)))) {
            items.emplace_back();
        } else if (!is_blank(c) || !items.back().empty()) {
            items.back() += c;
        }
    }
    for (std::string& item : items) boost::trim(item);
    std::erase(items, "");
    return depth == 0 && (!is_array || value.ends_with(']')) ? items : Texts{};
}

/// Takes a file's statements as flags. Each is a TOML document of its own, since a name may come
/// again, and a value may go without quotes.
class ConfigReader {
public:
    ConfigReader(const std::string& path, const std::vector<Flag>& flags)
        : path_(path), flags_(flags) {}

    GivenFlags read() {
        std::string text = TextFile(path_).rest(1, "a config file");
        boost::replace_all(text, "\r\n", "\n");
        std::ranges::replace(text, '\r', '\n');
        boost::trim_right_if(text, boost::is_any_of("\n\x1A"));
        for (std::string_view rest = text; !rest.empty();) {
            const std::string_view before = rest;
            take(Statement(rest));
            line_ += std::ranges::count(before.substr(0, before.size() - rest.size()), '\n');
        }
        return given_;
    }

private:
    void take(const Statement& statement) {
        const std::string& text = statement.text;
        if (text.empty()) return;
        if (text.starts_with('[') && text.ends_with(']')) {
            const std::string name = boost::trim_copy_if(text, boost::is_any_of("[] "));
            table_ = boost::iequals(name, "default") ? "" : name + ".";
            return;
        }
        const Flag& flag =
            flag_named(table_ + boost::trim_copy_if(statement.name(), boost::is_any_of("\"'")));
        const std::string value = statement.value();
        const bool takes_text =
            flag.value == "TEXT" || flag.value.starts_with("DIR") || flag.value.starts_with("FILE");
        // Even if it looks like a number.
        if (takes_text && !value.empty() && value.find_first_of("\"'[") != 0 &&
            (flag.value != "TEXT" || value.find(' ') == std::string::npos))
            return set(flag, {value});
        if (statement.has_table) refuse(fmt::format("the value of '{}' cannot be read", flag.name));
        try {
            const toml::table table = toml::parse("value = " + value);
            Texts items;
            if (const toml::array* array = table["value"].as_array())
                for (const toml::node& item : *array) items.push_back(text_of(item, flag.name));
            else if (table["value"].is_floating_point())
                items.push_back(boost::erase_all_copy(value, "_"));
            else
                items.push_back(text_of(*table.get("value"), flag.name));
            set(flag, items);
        } catch (const toml::parse_error& error) {
            const Texts items = bare_items(value);
            if (items.empty()) {
                line_ += error.source().begin.line - 1;
                refuse(fmt::format("in the value of '{}': {}", flag.name, error.description()));
            }
            const auto is_number = [](const std::string& item) {
                return item.find(',') == std::string::npos && number_in(item).has_value();
            };
            set(flag,
                std::ranges::all_of(items, is_number) ? Texts{boost::join(items, ",")} : items);
        }
    }

    [[noreturn]] void refuse(const std::string& problem) const {
        throw InputError(fmt::format("{}, line {}: {}", path_, line_, problem));
    }

    std::string text_of(const toml::node& node, const std::string& name) const {
        if (const toml::array* array = node.as_array()) {
            Texts items;
            for (const toml::node& item : *array) items.push_back(text_of(item, name));
            return boost::join(items, ",");
        }
        if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
        if (const auto* number = node.as_integer()) return std::to_string(number->get());
        const auto* text = node.as_string();
        if (text != nullptr && text->get().find('\0') != std::string::npos)
            refuse(fmt::format("the value of '{}' cannot be read", name));
        if (text != nullptr) return text->get();
        std::ostringstream written;
        node.visit([&](const auto& value) { written << value; });
        return written.str();
    }

    const Flag& flag_named(const std::string& name) const {
        const auto flag = std::ranges::find(flags_, flag_name(name), &Flag::name);
        if (flag == flags_.end() || !flag->set)
            refuse(fmt::format("'{:.80}' is no flag that a file can set", name));
        return *flag;
    }

    /// An array is one value, as in `size = [512, 256]`, unless the flag is repeatable.
    void set(const Flag& flag, const Texts& items) {
        if (!flag.repeatable && given_.contains(flag.key))
            refuse(fmt::format("'{}' is set twice", flag.name));
        for (const std::string& item : flag.repeatable ? items : Texts{boost::join(items, ",")})
            given_[flag.key].push_back(item);
    }

    const std::string& path_;
    const std::vector<Flag>& flags_;
    std::string table_;  ///< With its dot.
    Index line_ = 1;
    GivenFlags given_;
};

}  // namespace

GivenFlags read_config(const std::string& path, const std::vector<Flag>& flags) {
    return ConfigReader(path, flags).read();
}

}  // namespace halogen::detail
