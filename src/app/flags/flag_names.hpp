#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace halogen::detail {

/// The flags of the first release, which no program may define. Never add to them: any other
/// built-in flag yields its name to a program that has it.
// clang-format off
inline constexpr auto reserved_flag_names = std::to_array<std::string_view>({
    "backend", "balance-every", "boundary", "checkpoint-every", "config", "depth", "dt", "help",
    "image-colormap", "image-component", "image-every", "image-field", "image-range", "image-slice",
    "init", "keep", "max-time", "monitor-every", "no-guard", "origin", "output", "output-buffer",
    "plan", "probe", "probe-every", "probe-fields", "probe-file", "quiet", "ranks", "report",
    "restart", "seed", "size", "snapshot-box", "snapshot-compression", "snapshot-every",
    "snapshot-fields", "snapshot-slice", "snapshot-stride", "spacing", "steps", "threads",
    "transport", "until", "verify", "version"});
// clang-format on

/// In a flag's name, '_' and '-' are the same.
constexpr bool is_reserved_flag(std::string_view name) {
    const auto same = [](char a, char b) { return (a == '_' ? '-' : a) == b; };
    for (const std::string_view flag : reserved_flag_names)
        if (std::equal(name.begin(), name.end(), flag.begin(), flag.end(), same)) return true;
    return false;
}

}  // namespace halogen::detail
