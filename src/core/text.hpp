#pragma once

// Text for messages and commands.

#include <string>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

std::string size_text(Coord size, int dims);          ///< "512x256"
std::string position_text(Coord position, int dims);  ///< "(3, 4)"
std::string position_text(Point position, int dims);  ///< "(0.5, 4)"

/// Quoted, if need be, so that a shell takes it as one word.
std::string shell_word(const std::string& text);

}  // namespace halogen::detail
