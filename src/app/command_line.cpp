#include <cerrno>
#include <fstream>
#include <sstream>

#include <CLI/CLI.hpp>

#include <halogen/app/command_line.hpp>
#include <halogen/core/error.hpp>

namespace halogen::detail {
namespace {

std::string shell_word(const std::string& text) {
    const auto plain = [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("/._+-=:,").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (!text.empty() && std::ranges::all_of(text, plain)) return text;
    std::string quoted = "'";
    for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return quoted + "'";
}

/// Breaks `text` into lines that start at the column `indent`.
std::string wrapped(const std::string& text, std::size_t indent) {
    constexpr std::size_t width = 100;
    std::istringstream words(text);
    std::string lines;
    std::size_t column = indent;
    for (std::string word; words >> word; column += word.size() + 1) {
        if (column + word.size() > width) {
            lines += "\n" + std::string(column = indent, ' ');
        } else if (!lines.empty()) {
            lines += ' ';
        }
        lines += word;
    }
    return lines;
}

void declare(CLI::App& app, const std::vector<Flag>& flags) {
    app.set_help_flag();
    app.allow_extras();
    app.option_defaults()->configurable(false)->take_all();
    for (const Flag& flag : flags) {
        const std::string names = (flag.name == "help" ? "-h,--" : "--") + flag.name +
                                  (flag.alias.empty() ? "" : ",--" + flag.alias);
        CLI::Option* option = app.add_option(names)->expected(1);
        if (flag.value.empty()) option->expected(0, 1)->default_str("true");
    }
}

/// Not CLI11's, whose layout differs from release to release.
std::string help_text(const std::string& name, const std::string& description,
                      const std::vector<Flag>& flags) {
    constexpr std::size_t indent = 32;
    std::string text = description.empty() ? "" : description + "\n\n";
    text += "Usage: [mpirun -n RANKS] " + name + " [FLAGS]\nDefaults are in brackets.\n";
    std::string group;
    for (const Flag& flag : flags) {
        if (std::exchange(group, flag.group) != flag.group) text += "\n" + group + ":\n";
        std::string left = "  --" + flag.name + " " + flag.value;
        left.resize(std::max(left.size() + 1, indent), ' ');
        const std::string preset = flag.preset.empty() ? "" : " [" + flag.preset + "]";
        text += left;
        text += wrapped(flag.help + preset, indent) + "\n";
    }
    return text +
           "\nSIGUSR1, SIGTERM and Ctrl-C save a checkpoint and stop.\n"
           "Exit status: 0 done, 1 failed, 2 bad usage or input, 3 stopped early with a "
           "checkpoint.";
}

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
        if (!given.emplace(flag->name, values).second)
            throw InputError(path + ": '" + item.name + "' is set twice");
    }
    return given;
}

}  // namespace

std::string program_name(int argc, char** argv) {
    const std::string path = argc > 0 ? argv[0] : "halogen";
    return path.substr(path.rfind('/') + 1);
}

CommandLine read_command_line(int argc, char** argv, const std::vector<Flag>& flags,
                              const std::string& description) {
    CommandLine line{program_name(argc, argv), "", {}, ""};
    for (int i = 0; i < argc; ++i) line.text += (i > 0 ? " " : "") + shell_word(argv[i]);

    CLI::App app;
    declare(app, flags);
    try {
        if (argc > 0) app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        throw InputError(error.what());
    }
    for (const Flag& flag : flags) {
        std::vector<std::string> texts = app.get_option("--" + flag.name)->results();
        for (const std::string& text : texts)
            if (text.starts_with("--")) throw InputError("--" + flag.name + " needs a value");
        if (texts.empty()) continue;
        line.given[flag.name] = flag.repeatable ? texts : std::vector{texts.back()};
    }
    if (line.given.contains("help")) {
        line.answer = help_text(line.name, description, flags);
    } else if (line.given.contains("version")) {
        line.answer = line.name + ", built with Halogen " HALOGEN_VERSION;
    } else if (const auto rest = app.remaining(); !rest.empty()) {
        throw InputError((rest[0].starts_with('-') ? "unknown flag " : "unexpected argument ") +
                         shell_word(rest[0].substr(0, 80)) + ": see --help");
    } else if (const auto config = line.given.find("config"); config != line.given.end()) {
        line.given = overlaid(read_config(config->second.back(), flags), line.given);
    }
    return line;
}

}  // namespace halogen::detail
