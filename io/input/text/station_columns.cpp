#include <algorithm>
#include <array>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/input/text/station_columns.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {
namespace {

std::string_view trimmed(std::string_view text, std::string_view around = " \t\r\n\v\f") {
    text.remove_prefix(std::min(text.find_first_not_of(around), text.size()));
    return text.substr(0, text.find_last_not_of(around) + 1);
}

std::size_t find_unquoted(std::string_view line, char wanted, std::size_t from = 0) {
    for (bool is_quoted = false; from < line.size(); ++from) {
        // Alone, it is a mark for inches.
        if (line[from] == '"')
            is_quoted = !is_quoted && line.find('"', from + 1) != std::string_view::npos;
        if (!is_quoted && (wanted == ' ' ? is_blank(line[from]) : line[from] == wanted)) break;
    }
    return std::min(from, line.size());
}

/// What a header's cell says. Of two for one axis, the one of lower rank counts.
struct Heading {
    static constexpr int doubtful = 2;  ///< From that rank on, it has other words too.
    int axis = -1, rank = 0;
};

/// In lower case: "station_Lat." and "stationLat" have the same two.
std::vector<std::string> words_of(std::string_view text) {
    std::vector<std::string> words;
    unsigned char before = 0;
    for (const unsigned char c : text) {
        if (std::isalnum(c) != 0) {
            if (std::isalnum(before) == 0 || (std::islower(before) != 0 && std::isupper(c) != 0))
                words.emplace_back();
            words.back() += static_cast<char>(std::tolower(c));
        }
        before = c;
    }
    return words;
}

Heading heading_of(std::string_view cell) {
    constexpr std::array<std::string_view, 3> others{" lon long lng longitude easting east ",
                                                     " lat latitude northing north ",
                                                     " depth elevation elev height altitude alt "};
    std::vector<std::string> words = words_of(cell.substr(0, cell.find_first_of("([")));
    while (words.size() > 1 && is_unit(words.back())) words.pop_back();
    for (std::size_t i = 0; i < words.size(); ++i) {
        const int doubt = words.size() == 1 ? 0
                          : i == 0          ? Heading::doubtful
                                            : 2 * Heading::doubtful;
        if (doubt > 0 && is_among(" east north ", words[i])) continue;
        for (int axis = 0; axis < 3; ++axis) {
            if (words[i] == std::string(1, "xyz"[axis])) return {axis, doubt};
            if (is_among(others[axis], words[i])) return {axis, doubt + 1};
        }
    }
    return {};
}

LineCells header_cells(std::string_view line) {
    LineCells cells;
    const char separator = separator_in(line);
    split_cells(line, separator, cells);
    // "x (m)" and "x [deg E]" are one name.
    if (separator == ' ')
        std::erase_if(cells, [](std::string_view cell) {
            const std::size_t opens = cell.find_first_of("([");
            return opens == 0 || cell.find_first_of(")]") < opens;
        });
    // Tabs may only line the names up.
    if (separator == '\t')
        cells.erase(std::remove(cells.begin() + 1, cells.end(), ""), cells.end());
    return cells;
}

}  // namespace

char separator_in(std::string_view line) {
    for (const char separator : {';', ',', '\t'})
        if (find_unquoted(line, separator) < line.size()) return separator;
    return ' ';
}

std::string_view without_comment(std::string_view line) {
    return line.substr(0, find_unquoted(line, '#'));
}

void split_cells(std::string_view line, char separator, LineCells& cells) {
    cells.clear();
    for (std::size_t start = 0, end = 0; start <= line.size(); start = end + 1) {
        end = find_unquoted(line, separator, start);
        std::string_view cell = trimmed(line.substr(start, end - start));
        if (separator == ' ' && cell.empty()) continue;
        if (cell.size() > 1 && cell.front() == '"' && cell.back() == '"')
            cell = trimmed(cell.substr(1, cell.size() - 2));
        cells.push_back(cell);
    }
}

bool is_unit(std::string_view word) {
    return is_among(
        " m km cm mm um µm nm ft feet in mi metre metres meter meters kilometres kilometers "
        "deg degree degrees ° °e °n dd deg_e deg_n degrees_east degrees_north rad cells ",
        boost::replace_all_copy(boost::to_lower_copy(std::string(trimmed(word, "()[] "))), " ",
                                "_"));
}

std::optional<StationColumns> columns_named_by(std::string_view line, int dims) {
    const LineCells cells = header_cells(line);
    StationColumns columns{cells.size(), 0, {}, -1, separator_in(line)};
    std::array<std::vector<int>, 3> best;
    for (int i = 0; i < std::ssize(cells); ++i) {
        if (!cells[i].empty()) columns.filled = i + 1;
        const std::string text = boost::to_lower_copy(std::string(cells[i]));
        if (text == "name" ||
            (columns.name < 0 && is_among(" station sta site id label code receiver ", text)))
            columns.name = i;
        const auto [axis, rank] = heading_of(cells[i]);
        if (axis < 0) continue;
        const int held = best[axis].empty() ? rank : heading_of(cells[best[axis][0]]).rank;
        if (rank < held) best[axis].clear();
        if (rank <= held) best[axis].push_back(i);
    }
    const auto place_of = [&](const char* name) {
        const auto is_it = [&](std::string_view cell) { return boost::iequals(cell, name); };
        return static_cast<int>(std::ranges::find_if(cells, is_it) - cells.begin());
    };
    if (best[0].empty() && best[1].empty() &&
        std::max(place_of("E"), place_of("N")) < std::ssize(cells))
        best = {{{place_of("E")}, {place_of("N")}, best[2]}};
    if (dims == 2 && best[1].empty()) best[1] = best[2];  // A section.
    for (int axis = 0; axis < dims; ++axis)
        if (best[axis].empty()) return std::nullopt;
    for (int axis = 0; axis < dims; ++axis) {
        if (best[axis].size() > 1)
            throw InputError(
                fmt::format("both '{:.40}' and '{:.40}' could be {}: name just one of them {}",
                            cells[best[axis][0]], cells[best[axis][1]], "xyz"[axis], "xyz"[axis]));
        columns.of_axis[axis] = best[axis][0];
    }
    return columns;
}

bool is_only_headings(std::string_view line) {
    std::array<int, 3> counts{};
    for (const std::string_view cell : header_cells(line)) {
        const auto [axis, rank] = heading_of(cell);
        if (axis >= 0 && (rank >= Heading::doubtful || ++counts[axis] > 1)) return false;
    }
    return true;
}

void check_usual_order(std::string_view line, int dims) {
    const LineCells cells = header_cells(line);
    for (int i = 0; i < dims && dims > 1 && std::ssize(cells) == dims; ++i)
        if (const int axis = heading_of(cells[i]).axis;
            axis >= 0 && std::min(axis, dims - 1) != i && !boost::iequals(cells[i], "north") &&
            !boost::iequals(cells[i], "east"))
            throw InputError(fmt::format(
                "the header has '{:.40}', but not each axis: name the columns, as in '{}'",
                cells[i], header_example(dims)));
}

std::string header_example(int dims) { return std::string("name,x,y,z").substr(0, 4 + 2 * dims); }

}  // namespace halogen::detail
