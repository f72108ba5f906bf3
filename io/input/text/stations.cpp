// Lists of stations, as spreadsheets save them and people type them. What is not plain is refused.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <tuple>

#include <boost/algorithm/string.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/input/text/text_file.hpp>
#include <halogen/io/recorders/probes.hpp>

namespace halogen {
namespace detail {
namespace {

using LineCells = std::vector<std::string>;

constexpr Index most_title_lines = 1000;

bool is_a_number(std::string_view cell) { return number_in(cell).has_value(); }

double coordinate_in(std::string_view cell) {
    const auto value = number_in(cell);
    if (!value || !std::isfinite(*value))
        throw InputError(fmt::format("'{:.40}' is not a number", cell));
    return *value;
}

/// A space as the separator stands for any run of blanks. Cells lose their blanks and quotes.
LineCells split_cells(std::string_view line, char separator) {
    LineCells cells(1);
    bool is_quoted = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const bool is_quote = line[i] == '"';
        if (is_quote && is_quoted && line.substr(i + 1).starts_with('"'))
            cells.back() += line[++i];
        else if (is_quote && (is_quoted || boost::all(cells.back(), is_blank)))
            is_quoted = !is_quoted;
        else if (is_quoted || (separator == ' ' ? !is_blank(line[i]) : line[i] != separator))
            cells.back() += line[i];
        else
            cells.emplace_back();
    }
    for (std::string& cell : cells) boost::trim_if(cell, is_blank);
    if (separator == ' ') std::erase(cells, "");
    return cells;
}

/// Of the separators that divide a line, the first that gives the most numbers, or only numbers.
char separator_of(std::string_view line) {
    return std::ranges::max({';', '|', ',', '\t', ' '}, {}, [&](char separator) {
        const LineCells cells = split_cells(line, separator);
        const Index numbers = std::ranges::count_if(cells, is_a_number);
        return std::tuple{cells.size() > 1 || separator == ' ', numbers,
                          numbers == std::ssize(cells)};
    });
}

/// The runs of letters and digits, in lower case.
LineCells words_of(const std::string& text) {
    LineCells words;
    boost::split(words, boost::to_lower_copy(text), !boost::is_alnum());
    std::erase(words, "");
    return words;
}

/// As "[m]" or "deg N". West and south are left out, since they change the sign.
bool is_unit(const std::string& cell) {
    const LineCells words = words_of(cell);
    return (!words.empty() || cell == "°") &&
           std::ranges::all_of(words, [](const std::string& word) {
               return is_among(
                   " m km cm mm um nm ft feet in mi metre metres meter meters kilometres "
                   "kilometers cells "
                   "deg degree degrees decimal dd rad e n east north utm wgs84 ",
                   word);
           });
}

/// The unit that a heading or a row of units gives a coordinate, as UDUNITS spells it; or none.
std::string unit_in(const std::string& cell) {
    std::string unit;
    for (const std::string& word : words_of(cell)) {
        if (is_among(" lon long lng longitude lat latitude deg degree degrees dd ", word))
            unit = "degrees";
        else if (is_among(" m metre metres meter meters ", word))
            unit = "m";
        else if (is_among(" km kilometres kilometers cm mm um nm ft feet in mi cells rad ", word))
            unit = word;
    }
    return cell == "°" ? "degrees" : unit;
}

/// A line's cells, without the empty ones at its end, and without the units in "x (m) y (m)".
LineCells columns_in(std::string_view line) {
    const char separator = separator_of(line);
    LineCells cells = split_cells(line, separator);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (separator == '\t' && !cells.empty())  // Tabs may only align, but an index has no heading.
        cells.erase(std::remove(cells.begin() + 1, cells.end(), ""), cells.end());
    if (separator == ' ')
        std::erase_if(cells, [](const std::string& cell) {
            return cell.find_first_of("()[]") != std::string::npos && is_unit(cell);
        });
    return cells;
}

/// The column that one of `names` heads, perhaps with a unit; -1 if none does, and -2 if several.
int column_named(const LineCells& headings, std::string_view names) {
    int found = -1;
    for (int i = 0; i < std::ssize(headings); ++i) {
        const LineCells words = words_of(headings[i]);
        if (!words.empty() && is_among(names, words[0]) &&
            std::all_of(words.begin() + 1, words.end(), is_unit))
            found = found == -1 ? i : -2;
    }
    return found;
}

/// By its heading, or its number from 1; -1 if there is none.
int column_chosen(const LineCells& headings, std::string_view choice) {
    for (int i = 0; i < std::ssize(headings); ++i)
        if (is_a_number(choice) ? choice == std::to_string(i + 1)
                                : boost::iequals(choice, headings[i]))
            return i;
    return -1;
}

std::string numbered(const LineCells& cells) {
    std::string list;
    for (std::size_t i = 0; i < std::min<std::size_t>(cells.size(), 40); ++i)
        list += fmt::format("{}{} '{:.30}'", i == 0 ? "" : ", ", i + 1, cells[i]);
    return list;
}

struct ListLine {
    std::string_view text;  ///< Of a comment, what follows the '#'.
    int number;
    bool is_comment;
};

/// Leaves out empty lines, and comments at the ends of lines.
std::vector<ListLine> lines_of_list(std::string_view all) {
    std::vector<ListLine> lines;
    for (int number = 1; !all.empty(); ++number) {
        std::string_view text = all.substr(0, all.find('\n'));
        all.remove_prefix(std::min(text.size() + 1, all.size()));
        if (text.find_first_not_of(" \t,;|\"") == std::string_view::npos) continue;
        const std::size_t first = text.find_first_not_of(" \t");
        // A spreadsheet's error, such as #N/A, is a value.
        const bool is_comment =
            text[first] == '#' && !is_among(" #DIV/0 #N/A #NAME #NULL #NUM #REF #VALUE ",
                                            text.substr(0, text.find_first_of("!?,;|\t")));
        if (is_comment) text.remove_prefix(first + 1);
        const std::string_view bare = text.substr(0, text.find("# "));
        if (std::ranges::count(bare, '"') % 2 == 0) text = bare;
        // A spreadsheet that did not know the separator has quoted each line as one cell.
        if (text.starts_with('"') && text.find('"', 1) == text.size() - 1)
            text = text.substr(1, text.size() - 2);
        lines.push_back({text, number, is_comment});
        if (std::ssize(lines) > max_points + most_title_lines)
            throw InputError(fmt::format("there are more points than the limit of {}", max_points));
    }
    return lines;
}

class StationReader {
public:
    StationReader(int dims, const std::string& columns) : dims_(dims) {
        if (columns.empty()) return;
        chosen_ = split_cells(columns, ',');
        if (std::ssize(chosen_) != dims && std::ssize(chosen_) != dims + 1)
            throw InputError(fmt::format(
                "the columns '{}' must be {} for the coordinates, and perhaps one for the name",
                columns, dims));
        for (int axis = 0; axis < dims; ++axis) {
            sign_[axis] = chosen_[axis].starts_with('-') ? -1 : 1;
            boost::trim_left_if(chosen_[axis], boost::is_any_of("-"));
        }
    }

    Stations read(std::span<const ListLine> lines) {
        for (const ListLine& line : find_rows(lines)) {
            try {
                if (!line.is_comment) take(split_row(line.text));
            } catch (const InputError& error) {
                throw InputError(fmt::format("line {}: {}", line.number, error.what()));
            }
        }
        if (!doubtful_comma_.empty() && decimal_comma_.empty())
            throw InputError(fmt::format(
                "the comma in '{}' may separate decimals or thousands: write it without one",
                doubtful_comma_));
        if (!decimal_comma_.empty() && !decimal_point_.empty())
            throw InputError(fmt::format("'{}' has a point, but '{}' a comma: write all in one way",
                                         decimal_point_, decimal_comma_));
        return std::move(found_);
    }

private:
    /// Takes the columns that were chosen or are plainly named. False if an axis has none, or two.
    bool use_headings(const LineCells& headings) {
        constexpr std::array letters{" x ", " y ", " z "};
        constexpr std::array words{" lon long lng longitude easting east ",
                                   " lat latitude northing north ",
                                   " depth elevation elev height altitude alt "};
        const auto named = [&](int axis) {
            const int column = column_named(headings, letters[axis]);
            return column == -1 ? column_named(headings, words[axis]) : column;
        };
        std::vector<int> columns;
        for (const std::string& choice : chosen_)
            columns.push_back(column_chosen(headings, choice));
        for (int axis = 0; axis < dims_ && chosen_.empty(); ++axis)  // A section has x and z.
            columns.push_back(named(dims_ == 2 && axis == 1 && named(1) == -1 ? 2 : axis));
        if (std::ranges::min(columns) < 0) return false;
        headings_ = headings;
        std::copy_n(columns.begin(), dims_, axes_.begin());
        name_ = std::ssize(columns) > dims_ ? columns.back() : -1;
        for (const char* name : {"name", "station", "sta", "site", "label", "code", "id"})
            if (name_ < 0) name_ = column_chosen(headings, name);
        return true;
    }

    /// Finds the columns, and returns the lines below the titles and the header.
    std::span<const ListLine> find_rows(std::span<const ListLine> lines) {
        const auto top = lines.begin(), end = top + std::min(std::ssize(lines), most_title_lines);
        const auto is_row = [&](const ListLine& line) {
            const LineCells cells = columns_in(line.text);
            return !line.is_comment && !cells.empty() &&
                   (is_a_number(cells[0]) || std::ranges::count_if(cells, is_a_number) >= dims_);
        };
        const auto row = std::find_if(top, end, is_row);
        if (row == end) return {};
        LineCells first = columns_in(row->text), unknown;
        const bool by_heading = chosen_.empty() || !std::ranges::all_of(chosen_, is_a_number);
        auto header = end;
        for (auto line = top; line != end && (header == end || header->is_comment); ++line) {
            const LineCells cells = columns_in(line->text);
            // A title may hold numbers, and so look like a row, but it has other columns.
            const bool is_as_wide = cells.size() == first.size();
            const bool is_like_row =
                is_as_wide && separator_of(line->text) == separator_of(row->text);
            if (line > row && (line->is_comment || is_like_row)) continue;
            if (by_heading && use_headings(cells)) header = line;
            if (line < row && is_as_wide && dims_ > 1 && unknown.empty()) unknown = cells;
        }
        separator_ = header == end ? ' ' : separator_of(header->text);
        if (separator_ == ' ' && (header == end || header->is_comment))
            separator_ = separator_of(row->text);
        if (header != end) return {header + 1, lines.end()};

        if (chosen_.empty() ? std::ssize(first) > dims_ || !unknown.empty() : !use_headings(first))
            refuse_columns(unknown.empty() ? first : unknown);
        if (chosen_.empty()) headings_ = split_cells(std::string("x,y,z", 2 * dims_ - 1), ',');
        return {row, lines.end()};
    }

    [[noreturn]] void refuse_columns(const LineCells& cells) const {
        throw InputError(fmt::format(
            "it is not plain which of the columns {} are the coordinates: choose them by heading "
            "or number, as in --probe-columns {} (or `columns` of read_points), with a minus "
            "before one that counts west or south",
            numbered(cells), std::string_view("3,2,4").substr(0, 2 * dims_ - 1)));
    }

    LineCells split_row(std::string_view line) const {
        const std::size_t count = headings_.size();
        LineCells cells = split_cells(line, separator_);
        while (cells.size() > count && cells.back().empty()) cells.pop_back();
        if (separator_ == '\t' && cells.size() > count) std::erase(cells, "");
        if (cells.size() == count) return cells;
        // Bare numbers may be aligned with any blanks.
        LineCells bare = split_cells(line, ' ');
        if (bare.size() == count && std::ranges::all_of(bare, is_a_number)) return bare;
        throw InputError(fmt::format("there are {} values for the {} columns {}", cells.size(),
                                     count, numbered(headings_)));
    }

    void take(const LineCells& cells) {
        const bool is_first = found_.points.empty();
        const bool has_units =
            is_first && std::all_of(axes_.begin(), axes_.begin() + dims_,
                                    [&](int column) { return is_unit(cells[column]); });
        for (int axis = 0; axis < dims_ && is_first; ++axis)
            if (has_units || found_.units[axis].empty())
                found_.units[axis] = unit_in((has_units ? cells : headings_)[axes_[axis]]);
        if (has_units) return;
        const auto label = std::ranges::find_if(
            cells, [](const std::string& cell) { return !cell.empty() && !is_a_number(cell); });
        if (label != cells.end() && std::ssize(chosen_) <= dims_ &&
            is_among(" total totals grand_total subtotal sum summe gesamt average mean ",
                     boost::join(words_of(*label), "_")))
            throw InputError(fmt::format(
                "'{}' may be a spreadsheet's summary: delete the row, or if it is a station, give "
                "the column of names last in --probe-columns",
                *label));
        if (is_first && name_ < 0 && label != cells.end())
            name_ = static_cast<int>(label - cells.begin());
        Point& point = found_.points.emplace_back();
        for (int axis = 0; axis < dims_; ++axis)
            point[axis] = sign_[axis] * coordinate(cells, axes_[axis]);
        if (name_ >= 0) found_.names.push_back(cells[name_]);
    }

    double coordinate(const LineCells& cells, int column) {
        const std::string& cell = cells[column];
        const double value = coordinate_in(cell);
        if (chosen_.empty() && column + 1 < std::ssize(cells) &&
            is_among(" W S ", cells[column + 1]))
            refuse_columns(headings_);
        if (cell.find('.') != std::string::npos) decimal_point_ = cell;
        if (const std::size_t comma = cell.find(','); comma != std::string::npos) {
            const bool may_be_thousands = separator_ != ';' && cell.size() == comma + 4 &&
                                          std::abs(value) >= 1 && std::abs(value) < 1000;
            (may_be_thousands ? doubtful_comma_ : decimal_comma_) = cell;
        }
        return value;
    }

    int dims_;
    LineCells chosen_, headings_;
    char separator_ = ' ';
    std::array<int, 3> axes_{0, 1, 2}, sign_{1, 1, 1};
    int name_ = -1;
    std::string decimal_point_, decimal_comma_, doubtful_comma_;  ///< An example of each.
    Stations found_;
};

}  // namespace

Point parse_point(const std::string& text, int dims) try {
    const LineCells cells = columns_in(boost::erase_all_copy(text, "\""));
    if (std::ssize(cells) != dims)
        throw InputError(fmt::format("there are {} values where {} are needed for a point in {}-D",
                                     cells.size(), dims, dims));
    Point point;
    for (int axis = 0; axis < dims; ++axis) point[axis] = coordinate_in(cells[axis]);
    return point;
} catch (const InputError& error) {
    throw InputError(fmt::format("in the point '{}', {}", text, error.what()));
}

Stations read_stations(const std::string& path, int dims, const std::string& columns) {
    if (dims < 1 || dims > 3) throw InputError("a point has 1, 2 or 3 coordinates");
    StationReader reader(dims, columns);
    std::string text = TextFile(path).rest(64, "a file of points");
    try {
        text = boost::locale::conv::utf_to_utf<char>(text, boost::locale::conv::stop);
    } catch (const boost::locale::conv::conversion_error&) {
        throw InputError(path + " is not UTF-8 text: save it as UTF-8, in Excel as 'CSV UTF-8'");
    }
    boost::replace_all(text, "\r\n", "\n");
    std::ranges::replace(text, '\r', '\n');
    try {
        Stations found = reader.read(lines_of_list(text));
        if (!found.points.empty()) return found;
    } catch (const InputError& error) {
        throw InputError(fmt::format("in {}, {}", path, error.what()));
    }
    throw InputError(fmt::format("{} has no points in {}-D", path, dims));
}

}  // namespace detail

std::vector<Point> read_points(const std::string& path, int dims, const std::string& columns) {
    return detail::read_stations(path, dims, columns).points;
}

}  // namespace halogen
