// A surface of triangles as a field: 1 where a cell's centre is inside, and otherwise 0. Each row
// of centres is a ray along x, which counts the triangles that it has crossed.

#include <cmath>
#include <span>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <halogen/core/text.hpp>
#include <halogen/io/input/formats/stl_mesh.hpp>
#include <halogen/io/input/formats/stored_array.hpp>

namespace halogen::detail {
namespace {

/// A triangle's corner. Its y and z are integers, so that the tests below are exact, and no ray
/// slips between two triangles that share an edge.
struct RayCorner {
    static constexpr Index per_cell = 1 << 20;

    double x;  ///< In cells, from the first centre.
    Index y, z;
};

__extension__ using Area = __int128;

/// Twice the signed area of a ray and an edge, and the side that the ray is on. One that meets the
/// edge is taken to lie a little further in y, and less still in z.
std::pair<Area, int> side_of(Index y, Index z, const RayCorner& from, const RayCorner& to) {
    const Area area = Area{to.y - from.y} * (z - from.z) - Area{to.z - from.z} * (y - from.y);
    const Area sign = area != 0 ? area : to.z != from.z ? from.z - to.z : to.y - from.y;
    return {area, sign > 0 ? 1 : sign < 0 ? -1 : 0};
}

class StlArray final : public StoredArray {
public:
    explicit StlArray(const InputRequest& request)
        : StoredArray(request.path), mesh_(request.path) {
        type = "bool";
        takes_any_grid = true;
        place(request.dataset);
        remark =
            fmt::format("{} from {} to {}", counted(mesh_.triangles, "triangle"),
                        position_text(placed(mesh_.low), 3), position_text(placed(mesh_.high), 3));
        if (mesh_.holes > 0) remark += ", with " + counted(mesh_.holes, "hole");
        if (request.dims != 0 && request.dims != 3) refuse("is a surface, and needs a 3-D grid");
        if (!request.grid) return;
        grid_ = *request.grid;
        axes = {{grid_.size.z}, {grid_.size.y}, {grid_.size.x}};
        const Point low = in_cells(mesh_.low), high = in_cells(mesh_.high);
        bool is_outside = false, is_small = true;
        for (int axis = 0; axis < 3; ++axis) {
            if (!(std::abs(low[axis]) < 1e12 && std::abs(high[axis]) < 1e12))
                refuse("is too large for this grid: scale it");
            is_outside = is_outside || high[axis] < centre(axis, 0) ||
                         low[axis] > centre(axis, grid_.size[axis] - 1);
            const int there = cell_at(grid_, axis, placed(mesh_.low)[axis]);
            is_small =
                is_small && high[axis] - low[axis] < grid_.width(axis, there) / grid_.spacing[axis];
        }
        if (is_outside || is_small)
            refuse(fmt::format("{}, with {}: place it as in FILE:length=40,centre=50x40x40",
                               is_outside ? "lies outside the grid" : "is smaller than a cell",
                               remark));
        const double cell = grid_.spacing.x * grid_.spacing.y * grid_.spacing.z;
        if (mesh_.undecided_volume * scale_ * scale_ * scale_ > cell)
            refuse(
                fmt::format("is an open mesh, and its hole at {} is too bent to tell what is "
                            "inside: close it with a mesh repair tool, such as MeshLab",
                            position_text(mesh_.worst_hole, 3)));
    }

    InputValues read(const Region& region) override {
        const auto corner = [](const Lengths& zyx) {
            return Coord{static_cast<int>(zyx[2]), static_cast<int>(zyx[1]),
                         static_cast<int>(zyx[0])};
        };
        const Box box = shift({{}, corner(region.count)}, corner(region.start));
        if (intersect(box, held_) != box) voxelise(box);
        std::vector<std::int64_t> values;
        values.reserve(box.count());
        for_each_cell(box, [&](Coord cell) { values.push_back(cells_[index_in(padded(), cell)]); });
        return values;
    }

private:
    void place(const std::string& options) {
        std::vector<std::string> words, parts;
        std::optional<Point> centre;
        const std::string plain = boost::erase_all_copy(boost::to_lower_copy(options), " ");
        if (!plain.empty()) boost::split(words, plain, boost::is_any_of(","));
        const Point sides = mesh_.high - mesh_.low;
        for (const std::string& word : words) {
            const std::string key = word.substr(0, word.find('='));
            std::vector<double> numbers;
            for (const std::string& part :
                 boost::split(parts, word.substr(std::min(key.size() + 1, word.size())),
                              boost::is_any_of("x")))
                if (const auto number = Scalar::parse(ScalarType::f64, part))
                    numbers.push_back(static_cast<double>(number->value()));
            if (numbers.size() != parts.size()) numbers.clear();
            if (numbers.size() == 1 && numbers[0] > 0 && (key == "scale" || key == "length"))
                scale_ = numbers[0] / (key == "scale" ? 1 : std::max({sides.x, sides.y, sides.z}));
            else if (numbers.size() == 3 && (key == "centre" || key == "center"))
                centre = Point{numbers[0], numbers[1], numbers[2]};
            else
                refuse(fmt::format("takes scale=S, length=L and centre=XxYxZ, not '{}'", word));
        }
        for (int axis = 0; centre && axis < 3; ++axis)
            shift_[axis] = (*centre)[axis] - scale_ * (mesh_.low[axis] + mesh_.high[axis]) / 2;
    }

    Point placed(Point p) const { return Point{scale_ * p.x, scale_ * p.y, scale_ * p.z} + shift_; }
    /// In cells of the mean size, so that triangles stay flat. A uniform axis's centres are whole.
    Point in_cells(Point p) const {
        p = placed(p);
        for (int axis = 0; axis < 3; ++axis)
            p[axis] = (p[axis] - grid_.origin[axis]) / grid_.spacing[axis] - 0.5;
        return p;
    }

    /// Of a cell along an axis, in those units.
    double centre(int axis, int i) const {
        if (!grid_.is_stretched(axis)) return i;
        return (grid_.centre(axis, i) - grid_.origin[axis]) / grid_.spacing[axis] - 0.5;
    }
    /// Among the cells that are held, the first whose centre is not below that, or else their end.
    int first_from(int axis, double place) const {
        int low = held_.low[axis], high = held_.high[axis];
        if (!grid_.is_stretched(axis))
            return static_cast<int>(std::clamp<double>(std::ceil(place), low, high));
        while (low < high) {
            const int middle = (low + high) / 2;
            if (centre(axis, middle) < place)
                low = middle + 1;
            else
                high = middle;
        }
        return low;
    }

    /// With one more cell in each row, for the crossings beyond it.
    Box padded() const { return {held_.low, held_.high + Coord{1, 0, 0}}; }

    /// Each pass reads the file, so it also takes the slices that will be asked for next.
    void voxelise(const Box& box) {
        constexpr Index most_cells = 1 << 25;
        const Index slices =
            std::max<Index>(most_cells / (box.count() / box.size().z), box.size().z);
        held_ = with_range(box, 2, box.low.z,
                           static_cast<int>(std::min<Index>(box.low.z + slices, grid_.size.z)));
        cells_.assign(padded().count(), 0);
        mesh_.for_each_triangle([&](const Triangle& triangle) { cross(triangle); });
        for (auto row = cells_.begin(); row != cells_.end(); row += padded().size().x) {
            const std::span changes(row, padded().size().x);
            int passed = 0;
            // Solids may overlap if their triangles tell inside from outside.
            for (std::int16_t& cell : changes) {
                passed += cell;
                cell = (mesh_.is_oriented ? passed != 0 : passed % 2 != 0) ? 1 : 0;
            }
        }
    }

    void cross(const Triangle& triangle) {
        constexpr Index unit = RayCorner::per_cell;
        std::array<RayCorner, 3> at{};
        for (int i = 0; i < 3; ++i) {
            const Point p = in_cells(triangle[i]);
            at[i] = {p.x, std::llround(p.y * unit), std::llround(p.z * unit)};
        }
        const auto [low_y, high_y] = std::minmax({at[0].y, at[1].y, at[2].y});
        const auto [low_z, high_z] = std::minmax({at[0].z, at[1].z, at[2].z});
        const auto rays = [&](int axis, Index low, Index high) {
            return std::pair{first_from(axis, static_cast<double>(low - 1) / unit),
                             first_from(axis, static_cast<double>(high + 1) / unit)};
        };
        const auto [first_y, end_y] = rays(1, low_y, high_y);
        const auto [first_z, end_z] = rays(2, low_z, high_z);
        for (int z = first_z; z < end_z; ++z) {
            for (int y = first_y; y < end_y; ++y) {
                const Index ray_y = std::llround(centre(1, y) * unit),
                            ray_z = std::llround(centre(2, z) * unit);
                const auto [a, side] = side_of(ray_y, ray_z, at[1], at[2]);
                const auto [b, second] = side_of(ray_y, ray_z, at[2], at[0]);
                const auto [c, third] = side_of(ray_y, ray_z, at[0], at[1]);
                if (side == 0 || side != second || side != third) continue;
                const double x = at[0].x + (static_cast<double>(b) * (at[1].x - at[0].x) +
                                            static_cast<double>(c) * (at[2].x - at[0].x)) /
                                               static_cast<double>(a + b + c);
                const Coord next{first_from(0, x), y, z};
                std::int16_t& cell = cells_[index_in(padded(), next)];
                cell = static_cast<std::int16_t>(cell + (mesh_.is_oriented ? side : 1));
            }
        }
    }

    StlMesh mesh_;
    double scale_ = 1;
    Point shift_;
    Geometry grid_;
    Box held_;
    std::vector<std::int16_t> cells_;
};

}  // namespace

const InputFormat stl_format{"STL", open_as<StlArray>};

}  // namespace halogen::detail
