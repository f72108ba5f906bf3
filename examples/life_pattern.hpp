#pragma once

// Reads Life patterns, in RLE or plain text (.cells), and Life-like rules.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace life {

/// Bit k is set where a cell with k live neighbours is born, or survives.
struct Rule {
    std::uint16_t birth = 0;
    std::uint16_t survival = 0;
    /// The grid that a suffix such as ":T30,20" asks for; else 0 by 0.
    halogen::Coord size{};
    bool periodic = true;
};

/// Reads "B3/S23", "23/3" and their like. Throws InputError.
Rule parse_rule(std::string_view text);

/// Live cells side by side. Row 0 is the pattern's first.
struct Run {
    int column, row, length;
};

/// A part of one row of the grid.
struct Row {
    halogen::Box box;
    std::vector<std::uint8_t> alive;
};

/// A pattern, cropped to its live cells. The size in a file's header plays no part.
struct Pattern {
    int width = 0, height = 0;
    std::vector<Run> runs;
    std::string rule;  ///< Empty if the file names none.

    /// Its rows in the middle of a grid, the first at the highest y. Throws InputError if it does
    /// not fit.
    std::vector<Row> centred_in(halogen::Coord grid) const;
};

/// Tells the format from the text itself. Throws InputError, naming the line.
Pattern parse_pattern(std::string_view text);

/// The same for a file of up to 64 MiB.
Pattern read_pattern(const std::string& path);

}  // namespace life
