#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>
#include <map>
#include <tuple>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/endian/conversion.hpp>
#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/input/formats/stl_mesh.hpp>
#include <halogen/io/input/formats/stored_array.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {
namespace {

constexpr Index stl_header_bytes = 84, stl_triangle_bytes = 50;

std::uint32_t little_word(const char* bytes) {
    return boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(bytes));
}

std::uint64_t stirred(std::uint64_t hash, std::uint64_t more) {
    hash = (hash ^ more) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9;
    return hash ^ hash >> 32;
}

std::uint64_t edge_hash(Point from, Point to) {
    std::uint64_t hash = 1;
    for (const double number : {from.x, from.y, from.z, to.x, to.y, to.z})
        hash = stirred(hash, std::bit_cast<std::uint64_t>(number + 0.));  // -0 becomes 0.
    return hash;
}

double dot_product(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

/// Normal to it, and as long as its area.
Point vector_area(const Triangle& corners) {
    const Point a = corners[1] - corners[0], b = corners[2] - corners[0];
    return {(a.y * b.z - a.z * b.y) / 2, (a.z * b.x - a.x * b.z) / 2, (a.x * b.y - a.y * b.x) / 2};
}

double length_of(Point a) { return std::hypot(a.x, a.y, a.z); }

using MeshVertex = std::array<double, 3>;
using MeshEdge = std::pair<MeshVertex, MeshVertex>;

Point point_at(const MeshVertex& vertex) { return {vertex[0], vertex[1], vertex[2]}; }

/// Gives each connected group of edges a fan of triangles from one of its vertices.
std::vector<std::vector<Triangle>> fans_over(const std::vector<MeshEdge>& edges) {
    std::map<MeshVertex, MeshVertex> parents;  // Disjoint sets. A root has no entry.
    const auto root_of = [&](MeshVertex vertex) {
        for (auto up = parents.find(vertex); up != parents.end(); up = parents.find(vertex)) {
            if (const auto next = parents.find(up->second); next != parents.end())
                up->second = next->second;
            vertex = up->second;
        }
        return vertex;
    };
    for (const auto& [from, to] : edges)
        if (const MeshVertex a = root_of(from), b = root_of(to); a != b)
            parents[std::max(a, b)] = std::min(a, b);
    std::map<MeshVertex, std::vector<Triangle>> by_apex;
    for (const auto& [from, to] : edges) {
        const MeshVertex apex = root_of(from);
        by_apex[apex].push_back({point_at(apex), point_at(to), point_at(from)});
    }
    std::vector<std::vector<Triangle>> fans;
    fans.reserve(by_apex.size());
    for (auto& [apex, fan] : by_apex) fans.push_back(std::move(fan));
    return fans;
}

}  // namespace

bool is_binary_stl(std::string_view start, Index bytes) {
    return bytes >= stl_header_bytes &&
           bytes == stl_header_bytes + stl_triangle_bytes * little_word(&start[80]);
}

StlMesh::StlMesh(std::string path) : path_(std::move(path)) {
    // A binary file may start with "solid" too, but its count has a null byte.
    std::string start(stl_header_bytes, ' ');
    std::ifstream(path_, std::ios::binary).read(start.data(), stl_header_bytes);
    TextFile text(path_);
    is_text_ = !is_binary_stl(start, file_bytes(path_)) && boost::iequals(text.word(), "solid") &&
               (text.is_compressed() || start.find('\0') == std::string::npos);

    std::uint64_t unpaired = 0, unbalanced = 0;
    for_each_triangle([&](const Triangle& corners) {
        if (triangles++ == 0) low = high = corners[0];
        for (int i = 0; i < 3; ++i) {
            const Point from = corners[i], to = corners[(i + 1) % 3];
            for (int axis = 0; axis < 3; ++axis) {
                if (!std::isfinite(from[axis]))
                    throw InputError(
                        fmt::format("{} has {} in triangle {}", path_, from[axis], triangles));
                low[axis] = std::min(low[axis], from[axis]);
                high[axis] = std::max(high[axis], from[axis]);
            }
            const std::uint64_t forth = edge_hash(from, to), back = edge_hash(to, from);
            unpaired ^= forth ^ back;
            unbalanced += forth - back;
        }
    });
    if (triangles == 0) throw InputError(path_ + " has no triangles");
    // Some programs pad a binary file, but bytes added in its middle garble the triangles.
    if (unpaired != 0 && !is_text_ && !is_binary_stl(start, file_bytes(path_)))
        throw InputError(path_ +
                         " is damaged: it is too long for its triangles, and they have gaps");
    if (unpaired != 0) close_holes();
    for (const Triangle& corners : patches_)
        for (int i = 0; i < 3; ++i)
            unbalanced += edge_hash(corners[i], corners[(i + 1) % 3]) -
                          edge_hash(corners[(i + 1) % 3], corners[i]);
    is_oriented = unbalanced == 0;
}

void StlMesh::close_holes() {
    // The triangles that run along an edge from its lower vertex, less those that run the other
    // way.
    std::map<MeshEdge, int> balance;
    double area = 0, patched = 0;
    for_each_triangle([&](const Triangle& corners) {
        area += length_of(vector_area(corners));
        for (int i = 0; i < 3; ++i) {
            const Point a = corners[i], b = corners[(i + 1) % 3];
            const MeshVertex from{a.x, a.y, a.z}, to{b.x, b.y, b.z};
            if (from == to) continue;
            const auto edge = balance.try_emplace({std::min(from, to), std::max(from, to)}).first;
            edge->second += from < to ? 1 : -1;
            if (edge->second == 0) balance.erase(edge);
        }
    });
    std::vector<MeshEdge> rims;
    for (const auto& [edge, count] : balance)
        if (count % 2 != 0) rims.push_back(count > 0 ? edge : MeshEdge{edge.second, edge.first});

    for (const std::vector<Triangle>& fan : fans_over(rims)) {
        Point hole;
        for (const Triangle& corners : fan) hole = hole + vector_area(corners);
        // With its apex elsewhere on the rim, the fan would differ by the volume of a cone.
        for (const Triangle& corners : fan) {
            const double volume = std::abs(dot_product(hole, corners[1] - corners[0])) / 3;
            if (volume > undecided_volume)
                std::tie(undecided_volume, worst_hole) = std::pair{volume, corners[1]};
        }
        patched += length_of(hole);
        patches_.insert(patches_.end(), fan.begin(), fan.end());
        ++holes;
    }
    // The patches of a sheet, or of triangles that do not touch, are as large as they and undo
    // them.
    constexpr double most_patched = 0.9;
    if (patched > most_patched * area)
        throw InputError(path_ +
                         " is an open mesh that encloses nothing, as a sheet or loose "
                         "triangles do: export a solid, or merge its close vertices");
}

void StlMesh::for_each_triangle(const std::function<void(const Triangle&)>& visit) const {
    is_text_ ? read_text(visit) : read_binary(visit);
    for (const Triangle& patch : patches_) visit(patch);
}

void StlMesh::read_binary(const std::function<void(const Triangle&)>& visit) const {
    std::ifstream file(path_, std::ios::binary);
    char record[stl_header_bytes]{};
    file.read(record, stl_header_bytes);
    const Index count = little_word(record + 80), bytes = file_bytes(path_);
    if (bytes < stl_header_bytes + count * stl_triangle_bytes)
        throw InputError(fmt::format("{} is truncated: {} triangles need {} bytes, and it has {}",
                                     path_, count, stl_header_bytes + count * stl_triangle_bytes,
                                     bytes));
    for (Index i = 0; i < count; ++i) {
        if (!file.read(record, stl_triangle_bytes))
            throw InputError(path_ + " could not be read to its end");
        Triangle corners;
        for (Index k = 0; k < 9; ++k)
            corners[k / 3][static_cast<int>(k % 3)] =
                std::bit_cast<float>(little_word(record + 12 + 4 * k));
        visit(corners);
    }
}

void StlMesh::read_text(const std::function<void(const Triangle&)>& visit) const {
    TextFile file(path_);
    Triangle corners;
    int count = 0;
    bool has_ended = false;
    for (std::string_view word = file.word(); !word.empty(); word = file.word()) {
        if (boost::iequals(word, "vertex")) {
            for (int axis = 0; axis < 3; ++axis) {
                const auto number = number_in(word = file.word());
                if (word.empty()) throw InputError(path_ + " is truncated");
                if (!number)
                    throw InputError(fmt::format("{} has '{:.40}' for a number", path_, word));
                // As a binary file would hold it.
                corners[std::min(count, 2)][axis] = static_cast<float>(*number);
            }
            ++count;
            has_ended = false;
        } else if (boost::iequals(word, "endloop")) {
            if (std::exchange(count, 0) != 3)
                throw InputError(path_ + " has a facet without exactly three vertices");
            visit(corners);
        } else if (boost::iequals(word, "solid") || boost::iequals(word, "endsolid")) {
            has_ended = word.size() > 5;
            file.rest_of_line();
        }
    }
    if (!has_ended) throw InputError(path_ + " is truncated: it does not end with endsolid");
}

}  // namespace halogen::detail
