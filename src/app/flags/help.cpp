#include <sstream>
#include <utility>

#include <halogen/app/flags/help.hpp>

namespace halogen::detail {
namespace {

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

}  // namespace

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

}  // namespace halogen::detail
