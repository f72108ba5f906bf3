#include "life_pattern.hpp"

#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include <zlib.h>

#include <halogen/core/error.hpp>
#include <halogen/core/geometry/geometry.hpp>

namespace life {
namespace {

using halogen::Index;
using halogen::InputError;
using std::to_string;

constexpr std::string_view blanks = " \t";
constexpr auto nowhere = std::string_view::npos;

/// In lower case, without blanks.
std::string squeezed(std::string_view text) {
    std::string out;
    for (const unsigned char c : text)
        if (std::isspace(c) == 0) out += static_cast<char>(std::tolower(c));
    return out;
}

std::string quoted(char c) {
    if (std::isprint(static_cast<unsigned char>(c)) != 0) return std::string("'") + c + "'";
    return "the byte " + to_string(static_cast<unsigned char>(c));
}

bool take(std::string_view& text, char c) {
    if (!text.starts_with(c)) return false;
    text.remove_prefix(1);
    return true;
}

std::string_view take_digits(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits;
}

// The functions that read a rule throw the end of a sentence that begins with the rule.

std::uint16_t take_counts(std::string_view& text) {
    std::uint16_t mask = 0;
    for (const char digit : take_digits(text)) {
        if (digit == '9') throw InputError("counts 9 neighbours, but a cell has 8");
        mask |= 1 << (digit - '0');
    }
    return mask;
}

Rule parse_counts(std::string_view text) {
    if (text == "life" || text == "conway") text = "b3/s23";
    const bool birth_first = take(text, 'b');
    const bool lettered = birth_first || take(text, 's');
    const auto first = take_counts(text);
    const bool slash = take(text, '/');
    const bool both = lettered ? take(text, birth_first ? 's' : 'b') : slash;
    const auto second = take_counts(text);
    if (both && text.empty()) return birth_first ? Rule{first, second} : Rule{second, first};

    if (both && (text == "h" || text == "v"))
        throw InputError("has a hexagonal or von Neumann neighbourhood, which is not supported");
    if ((both && text.starts_with('/')) || text.ends_with("history") || text.ends_with("super"))
        throw InputError("has several states, which is not supported");
    if (lettered && text.find_first_of("-cekainyqjrtwz") == 0)
        throw InputError("is not totalistic, which is not supported");
    throw InputError("is not supported: only two-state rules like B3/S23 or 23/3 are");
}

void parse_grid(std::string_view text, Rule& rule) {
    if (text.find_first_of("kcs") == 0 || text.find_first_of("*+-") != nowhere)
        throw InputError("asks for a twisted grid, which is not supported");
    rule.periodic = take(text, 't');
    const bool known = rule.periodic || take(text, 'p');
    const auto take_length = [&] {
        const std::string digits(take_digits(text));
        return digits.empty() || digits.size() > 9 ? 0 : std::stoi(digits);
    };
    rule.size.x = take_length();
    rule.size.y = take(text, ',') ? take_length() : rule.size.x;
    if (!known || !text.empty() || rule.size.x == 0 || rule.size.y == 0)
        throw InputError(
            "asks for a grid that is not supported: only the like of :T30,20 and "
            ":P30,20 are");
}

/// A cursor over text with any line ends. It passes over comments, but for XLife's "#r RULE".
struct Lines {
    std::string_view rest;
    std::string_view line{};  ///< Without the blanks around it.
    std::size_t indent = 0;
    int number = 0;
    std::string_view rule{};

    /// `marks` are the characters that start a comment.
    bool next(std::string_view marks) {
        while (!rest.empty()) {
            line = rest.substr(0, rest.find_first_of("\r\n"));
            rest.remove_prefix(line.size());
            take(rest, '\r');
            take(rest, '\n');
            ++number;
            line = line.substr(0, line.find_last_not_of(blanks) + 1);
            indent = line.empty() ? 0 : line.find_first_not_of(blanks);
            line.remove_prefix(indent);
            if (line.starts_with("#r ")) rule = line.substr(3);
            if (line.find_first_of(marks) != 0) return true;
        }
        line = {};
        return false;
    }

    [[noreturn]] void refuse(const std::string& why) const {
        throw InputError("line " + to_string(number) + ": " + why);
    }
};

/// Gathers runs of live cells, row by row.
class Canvas {
public:
    explicit Canvas(const Lines& lines) : lines_(lines) {}

    void skip(Index cells) { column_ = checked(column_ + cells); }
    void skip_rows(Index rows) {
        row_ = checked(row_ + rows);
        column_ = 0;
    }
    void draw(Index cells) {
        if (runs_.empty() || runs_.back().row != row_ || end_of(runs_.back()) != column_)
            runs_.push_back({column_, row_, 0});
        skip(cells);
        runs_.back().length += static_cast<int>(cells);
    }

    int checked(Index count) const {
        if (count > halogen::detail::max_axis)
            lines_.refuse("the pattern does not fit any grid: it is over " +
                          to_string(halogen::detail::max_axis) + " cells across");
        return static_cast<int>(count);
    }

    Pattern cropped() && {
        if (runs_.empty()) return {};
        int left = runs_[0].column, right = 0;
        const int top = runs_[0].row, bottom = runs_.back().row;
        for (const Run& run : runs_) {
            left = std::min(left, run.column);
            right = std::max(right, end_of(run));
        }
        for (Run& run : runs_) run = {run.column - left, run.row - top, run.length};
        return {right - left, bottom - top + 1, std::move(runs_), {}};
    }

private:
    static int end_of(const Run& run) { return run.column + run.length; }

    const Lines& lines_;
    std::vector<Run> runs_;
    int column_ = 0, row_ = 0;
};

/// From the current line on. A blank line is a row of dead cells.
Pattern parse_cells(Lines& lines) {
    Canvas canvas(lines);
    const std::size_t indent = lines.indent;
    do {
        if (!lines.line.empty() && lines.indent != indent)
            lines.refuse("the row is not indented like the first; a dead cell is '.'");
        for (const char c : lines.line) {
            if (c == '.')
                canvas.skip(1);
            else if (c == 'O' || c == 'o' || c == '*')
                canvas.draw(1);
            else
                lines.refuse(quoted(c) + " is not a cell: a dead one is '.' and a live one 'O'");
        }
        canvas.skip_rows(1);
    } while (lines.next("#!"));
    return std::move(canvas).cropped();
}

/// From the current line up to '!' or the end.
Pattern parse_runs(Lines& lines) {
    Canvas canvas(lines);
    constexpr Index none = -1;
    Index count = none;
    do {
        for (const char c : lines.line) {
            if (c == '#') break;
            if (c == '!') return std::move(canvas).cropped();
            if (blanks.find(c) != nowhere) continue;
            if (c >= '0' && c <= '9') {
                count = canvas.checked(10 * std::max<Index>(count, 0) + (c - '0'));
                continue;
            }
            if (count == 0) lines.refuse("a run has the count 0");
            const Index length = count == none ? 1 : count;
            if (c == 'b' || c == '.')
                canvas.skip(length);
            else if (c == 'o' || c == 'A')
                canvas.draw(length);
            else if (c == '$')
                canvas.skip_rows(length);
            else if ((c >= 'B' && c <= 'X') || (c >= 'p' && c <= 'y'))
                lines.refuse(quoted(c) +
                             " is a cell of a pattern with several states, which is "
                             "not supported");
            else
                lines.refuse(quoted(c) + " has no meaning in RLE");
            count = none;
        }
    } while (lines.next("#"));
    lines.refuse("the pattern may be cut short: if it is whole, end it with '!'");
}

/// The rule of a header, as in "x = 3, y = 3, rule = B3/S23".
std::string_view header_rule(const Lines& lines) {
    const std::size_t name = lines.line.find_first_not_of("xXyY=,-0123456789 \t");
    if (name == nowhere) return {};
    if (!squeezed(lines.line.substr(name)).starts_with("rule="))
        lines.refuse("a header reads like 'x = 3, y = 3, rule = B3/S23', on a line of its own");
    const std::string_view rule = lines.line.substr(lines.line.find('=', name) + 1);
    return rule.substr(std::min(rule.find_first_not_of(blanks), rule.size()));
}

/// For text with no header. Both formats have 'o', so the first other character tells.
bool is_plain_text(Lines lines) {
    do {
        const std::size_t first = lines.line.find_first_not_of("o \t");
        if (first != nowhere) return lines.line.find_first_of("b$!0123456789") != first;
    } while (lines.next("#!"));
    return true;
}

}  // namespace

Rule parse_rule(std::string_view text) {
    const std::string plain = squeezed(text);
    const std::size_t colon = plain.find(':');
    try {
        Rule rule = parse_counts(std::string_view(plain).substr(0, colon));
        if (colon != nowhere) parse_grid(std::string_view(plain).substr(colon + 1), rule);
        return rule;
    } catch (const InputError& error) {
        throw InputError("the rule '" + std::string(text.substr(0, 80)) + "' " + error.what());
    }
}

Pattern parse_pattern(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    if (text.find('\0') != nowhere) throw InputError("it is not ASCII or UTF-8 text");
    if (text.starts_with("#Life 1.") || text.starts_with("[M2]"))
        throw InputError(
            "Life 1.05, Life 1.06 and macrocell files are not supported: save it as "
            "RLE or .cells");

    Lines lines{text};
    while (lines.line.empty())
        if (!lines.next("#!")) throw InputError("it holds no pattern");
    const bool has_header = squeezed(lines.line).starts_with("x=");
    const std::string_view rule = has_header ? header_rule(lines) : "";
    if (has_header) lines.next("#");
    Pattern pattern = !has_header && is_plain_text(lines) ? parse_cells(lines) : parse_runs(lines);
    pattern.rule = rule.empty() ? lines.rule : rule;
    return pattern;
}

Pattern read_pattern(const std::string& path) {
    constexpr std::size_t limit = std::size_t{64} << 20;
    try {
        // It reads plain text too.
        const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"),
                                                                 gzclose);
        if (!file) throw InputError(std::strerror(errno));
        const auto text = std::make_unique_for_overwrite<char[]>(limit + 1);
        const std::size_t size = gzfread(text.get(), 1, limit + 1, file.get());
        int status = Z_OK;
        gzerror(file.get(), &status);
        if (status != Z_OK)
            throw InputError(status == Z_ERRNO ? std::strerror(errno)
                                               : "it is a damaged gzip file");
        if (size > limit) throw InputError("it is larger than 64 MiB");
        return parse_pattern({text.get(), size});
    } catch (const InputError& error) {
        throw InputError("cannot read the pattern " + path + ": " + error.what());
    }
}

std::vector<Row> Pattern::centred_in(halogen::Coord grid) const {
    if (width > grid.x || height > grid.y)
        throw InputError("the pattern of " + to_string(width) + "x" + to_string(height) +
                         " cells does not fit the grid of " + to_string(grid.x) + "x" +
                         to_string(grid.y) + ": give a larger --size");
    const int left = (grid.x - width) / 2, top = (grid.y - height) / 2 + height - 1;
    std::vector<Row> rows;
    for (const Run& run : runs) {
        const int x = left + run.column, y = top - run.row;
        if (rows.empty() || rows.back().box.low.y != y)
            rows.push_back({{{x, y, 0}, {x, y + 1, 1}}, {}});
        Row& row = rows.back();
        row.box.high.x = x + run.length;
        row.alive.resize(x - row.box.low.x, 0);
        row.alive.resize(row.box.size().x, 1);
    }
    return rows;
}

}  // namespace life
