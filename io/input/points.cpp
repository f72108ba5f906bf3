#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <sstream>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/model/schema.hpp>
#include <halogen/io/recorders/probes.hpp>

namespace halogen {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t max_file_bytes = std::size_t{64} << 20;

/// Splits at semicolons if there are any, or else at commas, and at blanks. An empty column is an
/// empty word, unless it is at the end.
Words split(std::string line) {
    std::erase(line, '"');
    const char separator = line.find(';') == std::string::npos ? ',' : ';';
    std::istringstream columns(line);
    Words words;
    for (std::string column; std::getline(columns, column, separator);) {
        std::istringstream parts(column);
        const std::size_t before = words.size();
        for (std::string word; parts >> word;) words.push_back(word);
        if (words.size() == before) words.emplace_back();
    }
    while (!words.empty() && words.back().empty()) words.pop_back();
    return words;
}

std::optional<double> number(const std::string& word) {
    const auto scalar = detail::Scalar::parse(detail::ScalarType::f64, word);
    if (!scalar) return std::nullopt;
    return static_cast<double>(scalar->value());
}

bool starts_like_a_number(const std::string& word) {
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
        const auto name = std::find_if(names.begin(), names.end(), [&](const std::string& word) {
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
        const std::string& word = words[columns.of_axis[axis]];
        const auto value = number(word);
        if (!value) throw InputError(fmt::format("'{:.40}' is not a number", word));
        point[axis] = *value;
    }
    return point;
}

/// What a spreadsheet saves for a formula that has failed would pass for a comment.
void refuse_failed_formula(const std::string& line) {
    const Words words = split(line);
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
    return text;
}

}  // namespace

Point detail::parse_point(const std::string& text, int dims) {
    try {
        return point_from(split(text), {static_cast<std::size_t>(dims)}, dims);
    } catch (const InputError& error) {
        throw InputError(fmt::format("in the point '{}', {}", text, error.what()));
    }
}

std::vector<Point> read_points(const std::string& path, int dims) {
    std::istringstream lines(read_text(path));
    std::vector<Point> points;
    std::optional<Columns> columns;
    int line_number = 0;
    for (std::string line; std::getline(lines, line);) {
        ++line_number;
        try {
            refuse_failed_formula(line);
            const Words words = split(line.substr(0, line.find('#')));
            if (words.empty()) continue;
            if (!columns && std::ranges::none_of(words, starts_like_a_number)) {
                columns = named_columns(words, dims);
                continue;
            }
            if (!columns) columns = Columns{static_cast<std::size_t>(dims)};
            points.push_back(point_from(words, *columns, dims));
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}, line {}: {}", path, line_number, error.what()));
        }
    }
    if (points.empty()) throw InputError(fmt::format("{} has no points", path));
    return points;
}

}  // namespace halogen
