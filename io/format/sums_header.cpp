#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/format/hdf5/scales.hpp>
#include <halogen/io/format/header_io.hpp>
#include <halogen/io/format/sums_header.hpp>

namespace halogen::detail {
namespace {

using namespace h5;

int scale_length(hid_t file, const std::string& name) {
    const Shape shape = dataset_shape(open_dataset(file, name));
    if (shape.size() != 1 || shape[0] < 1 || shape[0] > max_axis)
        throw Error(fmt::format("'{}' has an impossible size", name));
    return static_cast<int>(shape[0]);
}

/// Its first `most` values.
std::vector<double> scale_start(hid_t file, const std::string& name, int most) {
    std::vector<double> values(std::min(scale_length(file, name), most));
    const h5::Handle dataset = open_dataset(file, name);
    check(H5Dread(dataset, H5T_NATIVE_DOUBLE, make_space({values.size()}),
                  select(dataset, {0}, {values.size()}), H5P_DEFAULT, values.data()),
          "read " + name);
    return values;
}

/// A file that does not record its run's grid stands for one that is just its box.
void read_box(hid_t file, hid_t own, FileHeader& header) {
    Point spacing{1, 1, 1}, origin{};
    int dims = 0;
    for (; dims < 3 && exists(file, {"xyz"[dims]}); ++dims) {
        header.size[dims] = scale_length(file, {"xyz"[dims]});
        const std::vector<double> centres = scale_start(file, {"xyz"[dims]}, 2);
        if (centres.size() > 1) spacing[dims] = centres[1] - centres[0];
        origin[dims] = centres[0] - spacing[dims] / 2;
    }
    if (dims == 0) throw Error("it has no axes");
    const bool has_grid = has_attribute(own, "first");
    Geometry& grid = header.record.geometry;
    grid = has_grid ? read_grid(own) : make_geometry(dims, header.size, spacing, origin);
    if (has_grid) header.first = read_vec(own, "first", dims, header.first);
    for (int axis = 0; axis < 3; ++axis)
        if (grid.dims != dims || header.first[axis] < 0 ||
            header.first[axis] > grid.size[axis] - header.size[axis])
            throw Error("the cells that it claims to hold are not inside its grid");
}

}  // namespace

bool holds_sums(hid_t file) {
    if (!exists(file, "halogen")) return false;
    const std::string kind = read_text(open_group(file, "halogen"), "kind");
    return kind == "spectra" || kind == "averages";
}

SumsHeader read_sums_header(hid_t file, FileHeader& header) {
    constexpr int most_frequencies = 1 << 20;
    check_format(file);
    SumsHeader sums{read_number<double>(file, "first_time"), {}};
    RunRecord& record = header.record;
    header.model = read_text(file, "model");
    record.clock.base_time = read_number<double>(file, "time");
    read_box(file, open_group(file, "halogen"), header);
    if (exists(file, "member"))
        record.members = make_stack(scale_length(file, "member"), header.size).members;

    Shape of_cells = shape_of(header.size, record.geometry.dims, record.members);
    if (exists(file, "frequency")) {
        sums.frequencies = scale_start(file, "frequency", most_frequencies);
        of_cells.insert(of_cells.begin(), sums.frequencies.size());
    }
    for (const std::string& name : dataset_names(file)) {
        const h5::Handle dataset = open_dataset(file, name);
        if (!has_attribute(dataset, "offset")) continue;
        StoredField& field = header.fields.emplace_back();
        field.name = name;
        field.stagger = read_vec<double>(dataset, "offset", record.geometry.dims);
        Shape shape = dataset_shape(dataset);
        take_components(shape, of_cells.size(), field);
        if (shape != of_cells)
            throw Error(fmt::format("the shape of '{}' is not that of its axes", name));
    }
    if (header.fields.empty()) throw Error("it has no fields");
    return sums;
}

}  // namespace halogen::detail
