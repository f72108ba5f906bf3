#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/error.hpp>
#include <halogen/core/geometry/geometry.hpp>
#include <halogen/io/input/input_array.hpp>

namespace halogen::detail {
namespace {

namespace fs = std::filesystem;

/// A path may itself hold colons, so the longest part that exists is the file.
void split_source(const std::string& source, InputRequest& request) {
    std::error_code error, ignored;
    for (auto end = source.size(); end != 0 && end != std::string::npos;
         end = source.rfind(':', end - 1)) {
        const auto status =
            fs::status(source.substr(0, end), end == source.size() ? error : ignored);
        if (!fs::exists(status)) continue;
        request.path = source.substr(0, end);
        request.dataset = source.substr(std::min(end + 1, source.size()));
        if (fs::is_regular_file(status)) return;
        throw InputError(fmt::format("{} is not a regular file", request.path));
    }
    if (source.empty())
        throw InputError(fmt::format("no file is named for {}", request.field.name));
    throw InputError(fmt::format("cannot read {}: {}", source, error.message()));
}

}  // namespace

std::unique_ptr<InputArray> open_input(const std::string& source, const FieldInfo& field,
                                       int dims) {
    InputRequest request{{}, {}, field, dims};
    split_source(source, request);
    const std::string& path = request.path;
    std::ifstream file(path, std::ios::binary);
    if (!file) throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
    std::string magic(8, '\0');
    file.read(magic.data(), std::ssize(magic));
    if (file.gcount() == 0) throw InputError(path + " is empty");

    if (magic.starts_with("\x93NUMPY")) return open_npy(request);
    if (magic.starts_with("\x89PNG")) return open_png(request);
    if (magic.starts_with("CDF") && magic[3] < ' ')
        throw InputError(path + " is classic netCDF: convert it to netCDF-4 with nccopy -k nc4");
    if (magic.starts_with("PK\3\4"))
        throw InputError(path + " is a zip archive, such as .npz: unpack it and name one array");
    return open_hdf5(request);
}

std::string shape_text(const std::vector<std::uint64_t>& shape) {
    return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::vector<std::uint64_t> field_shape(const FieldInfo& field, Coord size, int dims) {
    std::vector<std::uint64_t> shape;
    for (int axis = dims - 1; axis >= 0; --axis) shape.push_back(size[axis]);
    if (field.is_array) shape.push_back(field.components);
    return shape;
}

void InputArray::set_shape(std::vector<std::uint64_t> shape) {
    shape_ = std::move(shape);
    const FieldInfo& field = request_.field;
    const int dims = request_.dims;
    x_axis_ = static_cast<int>(shape_.size()) - (field.is_array ? 2 : 1);
    bool fits = x_axis_ + 1 >= dims &&
                (!field.is_array || shape_.back() == static_cast<std::uint64_t>(field.components));
    for (int i = 0; i < file_axis(dims - 1); ++i) fits = fits && shape_[i] == 1;
    if (!fits)
        refuse(fmt::format("has shape {}, but {} needs ({}{})", shape_text(shape_), field.name,
                           std::string_view("nz, ny, nx").substr(std::size_t{4} * (3 - dims)),
                           field.is_array ? fmt::format(", {}", field.components) : ""));

    double cells = 1;
    for (int axis = 0; axis < dims; ++axis) {
        const std::uint64_t length = shape_[file_axis(axis)];
        cells *= static_cast<double>(length);
        if (length == 0) refuse(fmt::format("has shape {}, with no cells", shape_text(shape_)));
        if (length > max_axis || cells > max_cells)
            refuse(fmt::format("has shape {}, too large for any grid", shape_text(shape_)));
        size_[axis] = static_cast<int>(length);
    }
}

InputArray::Region InputArray::region(const Box& box) const {
    Region region{std::vector<std::uint64_t>(shape_.size()), shape_};
    for (int axis = 0; axis < request_.dims; ++axis) {
        region.start[file_axis(axis)] = box.low[axis];
        region.count[file_axis(axis)] = box.size()[axis];
    }
    return region;
}

void InputArray::refuse(const std::string& problem) const {
    throw InputError(fmt::format("{} {}", label_, problem));
}

}  // namespace halogen::detail
