#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <halogen/io/image/picture.hpp>

namespace halogen::tool {

/// Writes to standard output as it is. Throws Error if that fails.
void write_out(std::string_view bytes);

/// A line on standard output, or on standard error. Control characters in it, which a file may
/// have brought, become '?'.
void say(std::string line);
void warn(std::string line);

/// Rows in aligned columns, each after `indent`.
void say_table(const std::vector<std::vector<std::string>>& rows, std::string_view indent = "");

/// The pixels that a picture in the terminal may have: one a column, two a line.
struct Screen {
    int width = 80, height = 44;
};
Screen screen();

/// Whether standard output is a terminal, and NO_COLOR is not set.
bool has_colour();

/// In colour, or else with denser characters for darker pixels.
void show(const detail::Picture& picture);

}  // namespace halogen::tool
