#include <array>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/input/text/station_columns.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {
namespace {

bool is_among(std::string_view words, std::string_view word) {
    return !word.empty() && words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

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
    int axis = -1, rank = 0;
};

Heading heading_of(std::string_view cell) {
    constexpr std::array<std::string_view, 3> others{" lon long lng longitude easting east ",
                                                     " lat latitude northing north ",
                                                     " depth elevation elev height altitude alt "};
    const std::string text = boost::to_lower_copy(std::string(cell));
    const std::size_t end = std::min(text.find_first_of(" _([/"), text.size());
    const std::string_view word = std::string_view(text).substr(0, end);
    const std::string_view rest = trimmed(std::string_view(text).substr(end), " _/");
    const int doubt = rest.empty() || is_unit(rest) || rest[0] == '(' || rest[0] == '[' ? 0 : 1;
    for (int axis = 0; axis < 3; ++axis) {
        if (word == std::string(1, "xyz"[axis])) return {axis, doubt};
        if (is_among(others[axis], word)) return {axis, 2 + doubt};
    }
    return {};
}

LineCells header_cells(std::string_view line) {
    LineCells cells;
    split_cells(line, separator_in(line), cells);
    // "x (m)" and "x [m]" are one name.
    if (separator_in(line) == ' ')
        std::erase_if(cells,
                      [](auto& cell) { return cell.starts_with('(') || cell.starts_with('['); });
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
        "deg degree degrees ° °e °n dd degrees_east degrees_north rad cells ",
        boost::to_lower_copy(std::string(trimmed(word, "()[] "))));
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

void check_usual_order(std::string_view line, int dims) {
    const LineCells cells = header_cells(line);
    for (int i = 0; i < std::ssize(cells) && dims > 1; ++i)
        if (const int axis = heading_of(cells[i]).axis; axis >= 0 && std::min(axis, dims - 1) != i)
            throw InputError(fmt::format(
                "the header has '{:.40}', but not each axis: name the columns, as in '{}'",
                cells[i], header_example(dims)));
}

std::string header_example(int dims) { return std::string("name,x,y,z").substr(0, 4 + 2 * dims); }

}  // namespace halogen::detail
