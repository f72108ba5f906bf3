#pragma once

#include <halogen/app/flags/flags.hpp>

namespace halogen::detail {

/// What --help prints. Not CLI11's, whose layout differs from release to release.
std::string help_text(const std::string& name, const std::string& description,
                      const std::vector<Flag>& flags);

}  // namespace halogen::detail
