#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/model/schema.hpp>
#include <halogen/io/recorders/probes.hpp>

namespace halogen {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::size_t max_file_bytes = std::size_t{64} << 20;

constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::string without_quotes(std::string text) {
    std::erase(text, '"');
    return text;
}

/// Splits at semicolons if there are any, or else at commas, and at blanks. An empty column is an
/// empty word, unless it is at the end.
void split(std::string_view line, Words& words) {
    const char separator = line.find(';') == std::string_view::npos ? ',' : ';';
    words.clear();
    for (std::size_t at = 0, start = 0, before = 0; at <= line.size(); ++at) {
        const bool column_ends = at == line.size() || line[at] == separator;
        if (!column_ends && !is_blank(line[at])) continue;
        if (at > start || (column_ends && words.size() == before))
            words.push_back(line.substr(start, at - start));
        start = at + 1;
        if (column_ends) before = words.size();
    }
    while (!words.empty() && words.back().empty()) words.pop_back();
}

std::optional<double> number(std::string_view word) {
    // Many times faster, for the usual spellings.
    double value = 0;
    const auto [end, failure] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (failure == std::errc() && end == word.data() + word.size() && std::isfinite(value))
        return value;
    const auto scalar = detail::Scalar::parse(detail::ScalarType::f64, word);
    if (!scalar) return std::nullopt;
    return static_cast<double>(scalar->value());
}

bool starts_like_a_number(std::string_view word) {
    return word.find_first_of("+-.0123456789") == 0;
}

/// Which column holds which axis.
struct Columns {
    std::size_t count = 0;
    Coord of_axis{0, 1, 2};
};

/// Columns named x, y and z may come in any order, among others. Other names mean the usual order.
Columns named_columns(Words names, int dims) {
    // "x (m)" and "x [m]" are one name.
    std::erase_if(names, [](auto& word) { return word.starts_with('(') || word.starts_with('['); });
    Columns columns{names.size()};
    int found = 0;
    for (int axis = 0; axis < dims; ++axis) {
        const auto name = std::find_if(names.begin(), names.end(), [&](std::string_view word) {
            return !word.empty() && (word[0] == "xyz"[axis] || word[0] == "XYZ"[axis]) &&
                   (word.size() == 1 || std::strchr("_([", word[1]) != nullptr);
        });
        columns.of_axis[axis] = static_cast<int>(name - names.begin());
        found += name == names.end() ? 0 : 1;
    }
    return found == dims ? columns : Columns{static_cast<std::size_t>(dims)};
}

Point point_from(const Words& words, const Columns& columns, int dims) {
    if (words.size() != columns.count)
        throw InputError(fmt::format("there are {} values where {} are needed for a point in {}-D",
                                     words.size(), columns.count, dims));
    Point point;
    for (int axis = 0; axis < dims; ++axis) {
        const std::string_view word = words[columns.of_axis[axis]];
        const auto value = number(word);
        if (!value) throw InputError(fmt::format("'{:.40}' is not a number", word));
        point[axis] = *value;
    }
    return point;
}

/// What a spreadsheet saves for a formula that has failed would pass for a comment.
void refuse_failed_formula(std::string_view line) {
    Words words;
    split(line, words);
    for (const char* mark : {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"})
        if (!words.empty() && words[0] == mark)
            throw InputError(fmt::format("{} is a spreadsheet's error, not a number", mark));
}

std::string read_text(const std::string& path) {
    std::ifstream in(path, std::ios::binary);
    std::string text;
    for (char block[4096]; in.read(block, sizeof block), in.gcount() > 0;) {
        text.append(block, in.gcount());
        if (text.size() > max_file_bytes)
            throw InputError(
                fmt::format("{} is over the limit of 64 MiB for a file of points", path));
    }
    if (!in.eof()) throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
    if (text.find('\0') != std::string::npos)
        throw InputError(fmt::format("{} is not UTF-8 or ASCII text", path));
    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
    return without_quotes(std::move(text));
}

}  // namespace

Point detail::parse_point(const std::string& text, int dims) {
    try {
        const std::string bare = without_quotes(text);
        Words words;
        split(bare, words);
        return point_from(words, {static_cast<std::size_t>(dims)}, dims);
    } catch (const InputError& error) {
        throw InputError(fmt::format("in the point '{}', {}", text, error.what()));
    }
}

std::vector<Point> read_points(const std::string& path, int dims) {
    const std::string text = read_text(path);
    std::vector<Point> points;
    std::optional<Columns> columns;
    int line_number = 0;
    Words words;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        ++line_number;
        try {
            const std::size_t comment = line.find('#');
            if (comment != std::string_view::npos) refuse_failed_formula(line);
            split(line.substr(0, comment), words);
            if (words.empty()) continue;
            if (!columns && std::ranges::none_of(words, starts_like_a_number)) {
                columns = named_columns(words, dims);
                continue;
            }
            if (!columns) columns = Columns{static_cast<std::size_t>(dims)};
            if (std::ssize(points) == detail::max_points)
                throw InputError(
                    fmt::format("there are more points than the limit of {}", detail::max_points));
            points.push_back(point_from(words, *columns, dims));
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}, line {}: {}", path, line_number, error.what()));
        }
    }
    if (points.empty()) throw InputError(fmt::format("{} has no points", path));
    return points;
}

}  // namespace halogen
