#include <sstream>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#define TOML_HEADER_ONLY 1
#include <toml++/toml.h>

#include <halogen/app/flags/config_file.hpp>
#include <halogen/core/error.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {
namespace {

using Texts = std::vector<std::string>;

/// Takes a file's statements as flags.
class ConfigReader {
public:
    ConfigReader(const std::string& path, const std::vector<Flag>& flags)
        : path_(path), flags_(flags) {
        std::string text = TextFile(path).rest(1, "a config file");
        boost::replace_all(text, "\r\n", "\n");
        boost::split(lines_, text, boost::is_any_of("\r\n"));
    }

    // TOML ends at a line that sets a name again or has a value without quotes. Both are allowed,
    // so the rest is read as a document of its own.
    GivenFlags read() {
        for (std::size_t first = 0; first < lines_.size();) {
            try {
                take(parse(first, lines_.size()), first);
                break;
            } catch (const toml::parse_error& error) {
                const std::size_t line =
                    std::min(first + error.source().begin.line, lines_.size()) - 1;
                if (line > first ? !take_lines(first, line) : !take_bare(lines_[line]))
                    throw InputError(fmt::format("{}, line {}, '{:.60}': {}", path_, line + 1,
                                                 lines_[line], error.description()));
                first = std::max(line, first + 1);
            }
        }
        return given_;
    }

private:
    toml::table parse(std::size_t first, std::size_t end) const {
        return toml::parse(fmt::format("{}", fmt::join(&lines_[first], lines_.data() + end, "\n")));
    }

    bool take_lines(std::size_t first, std::size_t end) {
        try {
            take(parse(first, end), first);
            return true;
        } catch (const toml::parse_error&) {
            return false;
        }
    }

    /// As on a command line: `size = 512x256`, `snapshot_fields = [u, v]`, or just `quiet`.
    bool take_bare(const std::string& line) {
        const std::string text = boost::trim_copy(line.substr(0, line.find('#')));
        if (text.starts_with(';')) return true;
        const std::size_t equals = text.find('=');
        const std::string value =
            equals == std::string::npos ? "true" : boost::trim_copy(text.substr(equals + 1));
        if (value.empty() || text.starts_with('[') ||
            text.find_first_of("\"'{") != std::string::npos)
            return false;
        const Flag& flag = flag_named(boost::trim_copy(text.substr(0, equals)));
        const bool is_array = value.starts_with('[');
        const std::string inner = is_array ? value.substr(1, value.size() - 2) : value;
        if (is_array && (!value.ends_with(']') || inner.find('[') != std::string::npos))
            return false;
        Texts items;
        boost::split(items, inner, boost::is_any_of(is_array ? "," : " \t,"),
                     boost::token_compress_on);
        for (std::string& item : items) boost::trim(item);
        const auto is_number = [](const std::string& item) { return number_in(item).has_value(); };
        set(flag, is_array                                ? items
                  : std::ranges::all_of(items, is_number) ? Texts{boost::join(items, ",")}
                                                          : Texts{value});
        return true;
    }

    void take(const toml::table& table, std::size_t first, const std::string& prefix = "") {
        for (const auto& [key, node] : table) {
            const std::string name = prefix + std::string(key.str());
            if (const toml::table* inner = node.as_table()) {
                take(*inner, first, name == "default" ? "" : name + ".");
                continue;
            }
            Texts items;
            if (const toml::array* array = node.as_array()) {
                for (const toml::node& item : *array) items.push_back(text_of(item, name));
            } else if (node.is_floating_point()) {
                // As typed: it may be the name of a folder.
                const toml::source_region& where = node.source();
                items.push_back(boost::erase_all_copy(
                    lines_[first + where.begin.line - 1].substr(
                        where.begin.column - 1, where.end.column - where.begin.column),
                    "_"));
            } else {
                items.push_back(text_of(node, name));
            }
            set(flag_named(name), items);
        }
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
        if (node.is_table() || (text != nullptr && text->get().find('\0') != std::string::npos))
            throw InputError(fmt::format("{}: the value of '{}' cannot be read", path_, name));
        if (text != nullptr) return text->get();
        std::ostringstream written;
        node.visit([&](const auto& value) { written << value; });
        return written.str();
    }

    const Flag& flag_named(const std::string& name) const {
        const auto flag = std::ranges::find(flags_, flag_name(name), &Flag::name);
        if (flag == flags_.end() || !flag->set)
            throw InputError(
                fmt::format("{}: '{:.80}' is no flag that a file can set", path_, name));
        return *flag;
    }

    /// An array is one value, as in `size = [512, 256]`, unless the flag is repeatable.
    void set(const Flag& flag, const Texts& items) {
        if (!flag.repeatable && given_.contains(flag.key))
            throw InputError(fmt::format("{}: '{}' is set twice", path_, flag.name));
        for (const std::string& item : flag.repeatable ? items : Texts{boost::join(items, ",")})
            given_[flag.key].push_back(item);
    }

    const std::string& path_;
    const std::vector<Flag>& flags_;
    Texts lines_;
    GivenFlags given_;
};

}  // namespace

GivenFlags read_config(const std::string& path, const std::vector<Flag>& flags) {
    return ConfigReader(path, flags).read();
}

}  // namespace halogen::detail
