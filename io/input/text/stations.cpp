// Lists of points, as spreadsheets save them and people type them.

#include <cmath>
#include <map>

#include <boost/algorithm/string.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/input/text/station_columns.hpp>
#include <halogen/io/input/text/text_file.hpp>
#include <halogen/io/recorders/probes.hpp>

namespace halogen {
namespace detail {
namespace {

bool starts_like_a_number(std::string_view word) {
    return word.find_first_of("+-.0123456789") == 0;
}
bool is_a_number(std::string_view word) { return number_in(word).has_value(); }

void drop_empty_end(LineCells& cells, std::size_t kept = 0) {
    while (cells.size() > kept && cells.back().empty()) cells.pop_back();
}

/// The cells of a line without a header, in which blanks part them as well as the separator.
void split_loosely(std::string_view line, LineCells& words) {
    LineCells cells, parts;
    split_cells(line, line.find(';') == std::string_view::npos ? ',' : ';', cells);
    words.clear();
    for (const std::string_view cell : cells) {
        split_cells(cell, ' ', parts);
        if (parts.empty()) parts.emplace_back();
        words.insert(words.end(), parts.begin(), parts.end());
    }
    drop_empty_end(words);
}

class StationReader {
public:
    StationReader(int dims, bool is_file)
        : dims_(dims), is_file_(is_file), columns_{std::size_t{1} * dims, std::size_t{1} * dims} {}

    /// Above a header, a title may have numbers.
    void take(std::string_view line, bool is_above_header) {
        // A spreadsheet saves a single column so.
        if (const std::size_t end = line.find('"', 1);
            dims_ > 1 && line.starts_with('"') && end != std::string_view::npos &&
            line.find_first_not_of('\r', end + 1) == std::string_view::npos)
            line = line.substr(1, end - 1);
        const std::string_view bare = without_comment(line);
        if (line.find('#') != std::string_view::npos) refuse_failed_formula(line);
        if (bare.find_first_not_of(" \t\r,;\"") == std::string_view::npos) {
            if (found.points.empty() && bare.size() < line.size() &&
                bare.find_first_not_of(" \t") == std::string_view::npos)
                take_comment(line.substr(bare.size() + 1));
            return;
        }
        if (found.points.empty() && is_preamble(line, bare, is_above_header)) return;
        if (std::ssize(found.points) == max_points)
            throw InputError(fmt::format("there are more points than the limit of {}", max_points));
        if (!split_row(bare) && !split_row(line)) refuse_count(bare);
        found.points.push_back(point());
        if (found.points.size() == 1 && columns_.name < 0) guess_names();
        if (columns_.name >= 0)
            found.names.push_back(boost::locale::conv::utf_to_utf<char>(
                boost::replace_all_copy(std::string(cells_[columns_.name]), "\"\"", "\"")));
    }

    Point alone(std::string_view line) {
        split_loosely(line, cells_);
        if (cells_.size() != columns_.count) refuse_count(line);
        return point();
    }

    /// Throws for what only the whole file shows.
    void finish() const {
        if (!doubtful_.empty() && !has_decimal_comma_)
            throw InputError(fmt::format(
                "the comma in '{}' may part decimals or thousands: write it without one",
                doubtful_));
        if (has_decimal_comma_ && !with_point_.empty())
            throw InputError(fmt::format(
                "'{}' has a point, but other numbers have decimal commas: write all in one way",
                with_point_));
    }

    Stations found;

private:
    /// NumPy saves a header as a comment.
    void take_comment(std::string_view text) {
        if (!is_only_headings(text)) return;
        if (const auto named = columns_named_by(text, dims_)) commented_[named->filled] = *named;
    }

    /// What a spreadsheet saves for a formula that has failed would pass for a comment.
    void refuse_failed_formula(std::string_view line) {
        split_loosely(line, cells_);
        for (const char* mark :
             {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"})
            if (!cells_.empty() && cells_[0] == mark)
                throw InputError(fmt::format("{} is a spreadsheet's error, not a number", mark));
    }

    /// Whether it is a title, the header or its units.
    bool is_preamble(std::string_view line, std::string_view bare, bool is_above_header) {
        if (columns_.separator != 0 && split_row(bare)) {
            bool has_units = true, has_numbers = false;
            for (int axis = 0; axis < dims_; ++axis) {
                has_units = has_units && is_unit(cells_[columns_.of_axis[axis]]);
                has_numbers = has_numbers || starts_like_a_number(cells_[columns_.of_axis[axis]]);
            }
            if (has_units || has_numbers) return has_units;
        }
        for (const std::string_view text : {bare, line}) {
            if (const auto named = columns_named_by(text, dims_)) {
                columns_ = *named;
                return true;
            }
        }
        if (columns_.separator != 0) return false;

        split_loosely(bare, cells_);
        const auto numbers = std::ranges::count_if(cells_, is_a_number);
        if (numbers < std::ssize(cells_) &&
            (std::ranges::none_of(cells_, starts_like_a_number) || is_above_header)) {
            if (header_.empty() || !is_unit(cells_.back())) header_ = bare;
            return true;
        }
        if (const auto named = commented_.find(cells_.size()); named != commented_.end())
            columns_ = named->second;
        else
            check_usual_order(header_, dims_);
        return false;
    }

    bool split_row(std::string_view line) {
        const auto fits = [&] {
            drop_empty_end(cells_, columns_.filled);
            return cells_.size() >= columns_.filled && cells_.size() <= columns_.count;
        };
        if (columns_.separator != 0) {
            const bool is_like_header =
                columns_.separator == ' ' ? separator_in(line) == '\t'
                                          : line.find(columns_.separator) != std::string_view::npos;
            separator_ = is_like_header ? columns_.separator : separator_in(line);
            split_cells(line, separator_, cells_);
            if (fits()) return true;
            // Tabs that only line the columns up.
            if (separator_ == '\t' && std::erase(cells_, "") > 0 && fits()) return true;
        }
        separator_ = separator_in(line);
        split_loosely(line, cells_);
        if (fits() && (columns_.separator == 0 || std::ranges::all_of(cells_, is_a_number)))
            return true;
        if (columns_.separator != 0 || line.find('\t') == std::string_view::npos) return false;
        split_cells(line, separator_ = '\t', cells_);
        return fits();
    }

    [[noreturn]] void refuse_count(std::string_view line) {
        if (columns_.separator != 0) {
            split_cells(line, separator_in(line), cells_);
            throw InputError(fmt::format("there are {} values where the header has {}",
                                         cells_.size(), columns_.filled));
        }
        split_loosely(line, cells_);
        throw InputError(fmt::format(
            "there are {} values where {} are needed for a point in {}-D{}", cells_.size(), dims_,
            dims_,
            found.points.empty() && std::ssize(cells_) > dims_ && is_file_
                ? fmt::format(": name the columns in a header, such as '{}'", header_example(dims_))
                : ""));
    }

    Point point() {
        Point point;
        for (int axis = 0; axis < dims_; ++axis) {
            const std::string_view word = cells_[columns_.of_axis[axis]];
            const auto value = number_in(word);
            if (!value || !std::isfinite(*value))
                throw InputError(fmt::format("'{:.40}' is not a number", word));
            point[axis] = *value;
            if (with_point_.empty() && word.find('.') != std::string_view::npos) with_point_ = word;
            if (const std::size_t comma = word.find(','); comma != std::string_view::npos) {
                const bool may_part_thousands = separator_ != ';' && word.size() == comma + 4 &&
                                                std::abs(*value) >= 1 && std::abs(*value) < 1000;
                if (may_part_thousands) doubtful_ = word;
                has_decimal_comma_ = has_decimal_comma_ || !may_part_thousands;
            }
        }
        return point;
    }

    /// They are in the first column that starts with text.
    void guess_names() {
        for (int i = static_cast<int>(columns_.filled) - 1; i >= 0; --i)
            if (!cells_[i].empty() && !is_a_number(cells_[i])) columns_.name = i;
    }

    int dims_;
    bool is_file_;
    StationColumns columns_;
    LineCells cells_;
    char separator_ = 0;                               ///< Of those.
    std::map<std::size_t, StationColumns> commented_;  ///< By their number.
    std::string_view header_, doubtful_, with_point_;
    bool has_decimal_comma_ = false;
};

std::string_view next_line(std::string_view& rest) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    return line;
}

int lines_before_header(std::string_view text, int dims) {
    constexpr int most = 30;
    for (int count = 0; count < most; ++count) {
        try {
            if (columns_named_by(without_comment(next_line(text)), dims)) return count;
        } catch (const InputError&) {
            return count;
        }
    }
    return 0;
}

}  // namespace

Point parse_point(const std::string& text, int dims) {
    try {
        return StationReader(dims, false).alone(boost::erase_all_copy(text, "\""));
    } catch (const InputError& error) {
        throw InputError(fmt::format("in the point '{}', {}", text, error.what()));
    }
}

Stations read_stations(const std::string& path, int dims) {
    std::string text = TextFile(path).rest(64, "a file of points");
    if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
    StationReader reader(dims, true);
    const int header = lines_before_header(text, dims);
    int line = 0;
    try {
        for (std::string_view rest = text; !rest.empty();) {
            reader.take(next_line(rest), line++ < header);
        }
        line = 0;
        reader.finish();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}{}: {}", path,
                                     line > 0 ? fmt::format(", line {}", line) : "", error.what()));
    }
    if (reader.found.points.empty()) throw InputError(fmt::format("{} has no points", path));
    return std::move(reader.found);
}

}  // namespace detail

std::vector<Point> read_points(const std::string& path, int dims) {
    return detail::read_stations(path, dims).points;
}

}  // namespace halogen
