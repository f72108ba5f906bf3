#pragma once

#include <array>
#include <string>

#include <halogen/io/format/file_header.hpp>

#include "thinning.hpp"

namespace halogen::tool {

/// A plane of the grid.
struct Cut {
    int normal, cell;  ///< The cell is among the stored ones.
};

/// Which of a run's pictures a page has, and which of their cells.
struct Selection {
    Extent frames, members, planes, layers;
    std::array<Extent, 3> axes;
    std::vector<int> normals;

    /// As much as fits in `bytes` of the page.
    Selection(const detail::FileHeader& header, Index frame_count, Index member_count,
              Index layer_count, Index bytes);

    /// The bytes of the pictures, before they become text.
    Index cost() const;
    Coord stride() const;
    /// Those of a plane across that axis.
    Box samples(int normal) const;
    /// Evenly spaced, and with the middle one among them.
    std::vector<Cut> cuts() const;
    /// Adds a sentence for each thing that it leaves out.
    void explain(const detail::FileHeader& header, std::vector<std::string>& sentences) const;
};

}  // namespace halogen::tool
