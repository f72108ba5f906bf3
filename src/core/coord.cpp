#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/coord.hpp>

namespace halogen::detail {
namespace {

std::string joined(Coord p, int dims, const char* separator) {
    const std::array parts{p.x, p.y, p.z};
    return fmt::format("{}", fmt::join(parts.begin(), parts.begin() + dims, separator));
}

}  // namespace

std::string size_text(Coord size, int dims) { return joined(size, dims, "x"); }

std::string position_text(Coord position, int dims) {
    return fmt::format("({})", joined(position, dims, ", "));
}

}  // namespace halogen::detail
