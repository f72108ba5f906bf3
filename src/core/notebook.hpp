#pragma once

#include <string>

namespace halogen::detail {

/// What the Python package tells the engine if it runs in a notebook. It is a process_wide.
struct Notebook {
    /// Shows a progress line with a bar, or with an empty line removes it. `share` is how much of
    /// the run is done, or NaN if that is not known.
    void (*show_progress)(const std::string& line, double share) = nullptr;

    bool is_open() const { return show_progress != nullptr; }
};

}  // namespace halogen::detail
