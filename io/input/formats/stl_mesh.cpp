#include <bit>
#include <cmath>
#include <fstream>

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
    is_closed = unpaired == 0;
    is_oriented = is_closed && unbalanced == 0;
}

void StlMesh::for_each_triangle(const std::function<void(const Triangle&)>& visit) const {
    is_text_ ? read_text(visit) : read_binary(visit);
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
