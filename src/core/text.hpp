#pragma once

// Text for messages and commands.

#include <string>
#include <string_view>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

std::string size_text(Coord size, int dims);          ///< "512x256"
std::string position_text(Coord position, int dims);  ///< "(3, 4)"
std::string position_text(Point position, int dims);  ///< "(0.5, 4)"

/// "1 rank", "2 ranks"
std::string counted(long long count, const std::string& noun);

/// A message of at most about 2 kB, whatever text of the user's it quotes. A long word loses its
/// middle, and then so does a long message.
std::string abridged(std::string_view message);

/// Quoted, if need be, so that a shell takes it as one word.
std::string shell_word(const std::string& text);

}  // namespace halogen::detail
