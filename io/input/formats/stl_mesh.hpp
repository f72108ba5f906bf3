#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

using Triangle = std::array<Point, 3>;

/// An STL file, text or binary. It does not hold the file's triangles, but reads them anew for each
/// pass. Holes are closed with patches. Failures throw InputError.
class StlMesh {
public:
    explicit StlMesh(std::string path);

    void for_each_triangle(const std::function<void(const Triangle&)>& visit) const;

    Index triangles = 0;
    Point low, high;
    bool is_oriented = false;  ///< As many triangles run along each edge one way as the other.
    Index holes = 0;
    /// The most by which another patch of one hole would change the volume, and a point on that
    /// hole's rim. It is 0 for flat holes, and for cracks.
    double undecided_volume = 0;
    Point worst_hole;

private:
    void close_holes();
    void read_binary(const std::function<void(const Triangle&)>& visit) const;
    void read_text(const std::function<void(const Triangle&)>& visit) const;

    std::string path_;
    bool is_text_;
    std::vector<Triangle> patches_;
};

}  // namespace halogen::detail
