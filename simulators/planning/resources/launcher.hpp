#pragma once

#include <cstdlib>
#include <initializer_list>

namespace halogen::detail {

/// The first of the launchers' variables that is set.
inline int from_launcher(std::initializer_list<const char*> names, int otherwise) {
    for (const char* name : names)
        if (const char* text = std::getenv(name))
            return static_cast<int>(std::strtol(text, nullptr, 10));
    return otherwise;
}

}  // namespace halogen::detail
