#include <cerrno>
#include <fstream>
#include <sstream>

#include <CLI/CLI.hpp>

#include <halogen/app/flags/config_file.hpp>
#include <halogen/core/error.hpp>

namespace halogen::detail {
namespace {

std::string read_config_text(const std::string& path) {
    constexpr std::size_t limit = std::size_t{1} << 20;
    std::string text(limit + 1, '\0');
    errno = 0;
    std::ifstream file(path, std::ios::binary);
    text.resize(file.read(text.data(), std::ssize(text)).gcount());
    if (!file.is_open() || file.bad())
        throw InputError("cannot read " + path + ": " + std::generic_category().message(errno));
    if (text.size() > limit ||
        text.find_first_of(std::string_view("\0\xFF", 2)) != std::string::npos)
        throw InputError(path + " is not a UTF-8 text file of at most 1 MiB");
    std::ranges::replace(text, '\r', '\n');
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

/// Stands for a '#' in a string: no UTF-8 text has this byte.
constexpr char quoted_hash = '\xFF';

/// Some releases of CLI11 take every '#' for a comment, and none inside an array.
std::string without_comments(const std::string& text) {
    std::string result;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line); result += '\n') {
        char quote = 0;
        bool escaped = false;
        for (const char c : line) {
            if (quote == 0 && c == '#') break;
            if (quote == 0 && (c == '"' || c == '\''))
                quote = c;
            else if (c == quote && !escaped)
                quote = 0;
            escaped = quote == '"' && c == '\\' && !escaped;
            result += c == '#' ? quoted_hash : c;
        }
    }
    return result;
}

/// An array is one value, as in `size = [512, 256]`, unless the flag is repeatable. Then each item
/// is one, as in `probe = [[1, 2], [3, 4]]`; CLI11 may have cut those at the inner commas.
std::vector<std::string> config_values(const Flag& flag, const std::vector<std::string>& items) {
    std::vector<std::string> values;
    bool continues = false;
    for (std::string item : items) {
        std::ranges::replace(item, quoted_hash, '#');
        if (item.empty() && !values.empty()) continue;
        const bool opens = item.starts_with('['), closes = item.ends_with(']');
        if (opens) item.erase(0, 1);
        if (closes && (opens || continues)) item.pop_back();
        if (continues)
            values.back() += "," + item;
        else
            values.push_back(item);
        continues = !flag.repeatable || ((opens || continues) && !closes);
    }
    return values;
}

}  // namespace

GivenFlags read_config(const std::string& path, const std::vector<Flag>& flags) {
    std::istringstream text(without_comments(read_config_text(path)));
    GivenFlags given;
    for (const CLI::ConfigItem& item : CLI::ConfigTOML().from_config(text)) {
        const bool marks_a_section = item.name == "++" || item.name == "--";
        if (marks_a_section) continue;
        const auto flag = std::ranges::find(flags, flag_name(item.fullname()), &Flag::name);
        if (flag == flags.end() || !flag->set)
            throw InputError(path + ": '" + item.fullname().substr(0, 80) +
                             "' is no flag that a file can set");
        const std::vector<std::string> values = config_values(*flag, item.inputs);
        // What CLI11 leaves of a string that is not closed.
        const auto cut = [](const std::string& value) { return value.find_first_of("\"'") == 0; };
        if (values.empty() || std::ranges::any_of(values, cut))
            throw InputError(path + ": the value of '" + item.name + "' cannot be read");
        if (!given.emplace(flag->key, values).second)
            throw InputError(path + ": '" + item.name + "' is set twice");
    }
    return given;
}

}  // namespace halogen::detail
