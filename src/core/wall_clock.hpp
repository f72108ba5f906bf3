#pragma once

#include <chrono>

namespace halogen::detail {

/// Seconds since some fixed moment.
inline double wall_seconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

}  // namespace halogen::detail
