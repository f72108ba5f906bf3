#pragma once

#include <array>
#include <functional>
#include <string>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

using Triangle = std::array<Point, 3>;

/// An STL file, text or binary. It holds no triangles, and reads them anew for each pass. Failures
/// throw InputError.
class StlMesh {
public:
    explicit StlMesh(std::string path);

    void for_each_triangle(const std::function<void(const Triangle&)>& visit) const;

    Index triangles = 0;
    Point low, high;
    bool is_closed = false;    ///< Each edge has an even number of triangles.
    bool is_oriented = false;  ///< And as many of them run along it each way.

private:
    void read_binary(const std::function<void(const Triangle&)>& visit) const;
    void read_text(const std::function<void(const Triangle&)>& visit) const;

    std::string path_;
    bool is_text_;
};

}  // namespace halogen::detail
