#pragma once

// The cells of one line of a list of points, and what a header calls them.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

using LineCells = std::vector<std::string_view>;

/// The first of ';', ',' and tab that is outside quotes, in that order; else a space.
char separator_in(std::string_view line);
/// Up to the first '#' outside quotes.
std::string_view without_comment(std::string_view line);
/// A space stands for any blanks. Cells lose the blanks and the quotes around them.
void split_cells(std::string_view line, char separator, LineCells& cells);

bool is_unit(std::string_view word);

struct StationColumns {
    std::size_t count = 0, filled = 0;  ///< The second leaves out the empty ones at the end.
    Coord of_axis{0, 1, 2};
    int name = -1;
    char separator = 0;  ///< 0 if nothing names the columns.
};

/// Nothing unless the line names each axis. Throws InputError if it does so in two ways.
std::optional<StationColumns> columns_named_by(std::string_view line, int dims);
/// Whether no cell names an axis among other words, or a second time.
bool is_only_headings(std::string_view line);
/// For a header that does not name each axis: throws InputError if it contradicts the order x, y,
/// z.
void check_usual_order(std::string_view line, int dims);

/// "name,x,y"
std::string header_example(int dims);

}  // namespace halogen::detail
