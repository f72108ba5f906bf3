#pragma once

#include <optional>
#include <string>

namespace halogen::detail {

/// How many of the unit `to` make one `from`, according to UDUNITS-2. Gives nothing if either is
/// unknown, or if they measure different things. Units that are spelt alike need no library; for
/// others it throws InputError if the library is not installed.
std::optional<double> unit_ratio(const std::string& from, const std::string& to);

}  // namespace halogen::detail
