#pragma once

#include <map>
#include <string>

namespace halogen::detail {

/// How Halogen's flags are typed where a program's own have their names, by the manual's names.
using RenamedFlags = std::map<std::string, std::string>;

/// Messages use the manual's names. This adds how to type each renamed flag that one mentions.
std::string with_typed_names(const std::string& message, const RenamedFlags& renamed);

}  // namespace halogen::detail
