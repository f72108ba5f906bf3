#pragma once

#include <halogen/app/flags/flags.hpp>

namespace halogen::detail {

/// The flags in the TOML file that --config names. Throws InputError.
GivenFlags read_config(const std::string& path, const std::vector<Flag>& flags);

}  // namespace halogen::detail
