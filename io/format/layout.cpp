#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/format/hdf5/scales.hpp>
#include <halogen/io/format/header_io.hpp>
#include <halogen/io/format/layout.hpp>

namespace halogen::detail {
namespace {

using namespace h5;

constexpr Index chunk_bytes = Index{1} << 20;

std::string axis_name(int axis) { return std::string(1, "xyz"[axis]); }

Shape shape_in_file(const FieldInfo& field, Coord size, int dims, int members = 0) {
    Shape shape = shape_of(size, dims, members);
    if (field.axis_in_files() > 0) shape.push_back(field.axis_in_files());
    return shape;
}

/// Whole rows and planes where they fit, as writers and readers go through a field in that order.
Coord chunk_size(const FieldInfo& field, Coord size) {
    Index cells = chunk_bytes / field.cell_bytes();
    Coord chunk;
    for (int axis = 0; axis < 3; ++axis) {
        chunk[axis] = static_cast<int>(std::clamp<Index>(cells, 1, size[axis]));
        cells /= size[axis];
    }
    return chunk;
}

void create_field(hid_t file, const StoredField& field, const Geometry& grid, int members,
                  int compression) {
    const h5::Handle creation(H5Pcreate(H5P_DATASET_CREATE), "make a property list");
    check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER), "turn off fill values");
    if (compression == 0) {
        check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY), "allocate early");
    } else {
        const Shape chunk =
            shape_in_file(field, chunk_size(field, grid.size), grid.dims, std::min(members, 1));
        check(H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data()), "set chunks");
        check(H5Pset_shuffle(creation), "turn on shuffling");
        check(H5Pset_deflate(creation, compression), "turn on compression");
    }
    const h5::Handle dataset =
        create_dataset(file, field.path(), number_type(field),
                       shape_in_file(field, grid.size, grid.dims, members), creation);
    describe_field(dataset, field, grid.dims);
    write_number(dataset, "checksum", field.checksum);
    const int end = attach_members(dataset, 0, file, members) + grid.dims;
    for (int axis = 0; axis < grid.dims; ++axis)
        attach_scale(dataset, end - 1 - axis, file, axis_name(axis));
    if (field.axis_in_files() > 0) attach_components(dataset, end, file, field.axis_in_files());
}

/// A virtual dataset of `points` in which each axis of one cell shows that cell twice.
void create_doubled(hid_t point_data, const StoredField& field, const Geometry& grid,
                    Coord points) {
    const Shape shape = shape_in_file(field, points, 3);
    const Shape count = shape_in_file(field, grid.size, 3);
    const h5::Handle source = make_space(shape_in_file(field, grid.size, grid.dims));
    const h5::Handle target = make_space(shape);
    const h5::Handle creation(H5Pcreate(H5P_DATASET_CREATE), "make a property list");
    for_each_cell({{}, points - grid.size + Coord{1, 1, 1}}, [&](Coord copy) {
        Shape start = shape_of(copy, 3);
        start.resize(shape.size());
        check(H5Sselect_hyperslab(target, H5S_SELECT_SET, start.data(), nullptr, count.data(),
                                  nullptr),
              "select a plane");
        check(H5Pset_virtual(creation, target, ".", ("/" + field.path()).c_str(), source),
              "map a plane");
    });
    create_dataset(point_data, field.name, native_type(field.type), shape, creation);
}

/// ParaView 5.11 reads no cell data and crashes on a flat extent, so cell centres are its points,
/// and there are at least two along each axis. It knows no complex numbers.
void create_vtk_view(hid_t file, const FileHeader& header, Point first_centre) {
    const Geometry grid = header.geometry();
    Coord points;
    Point spacing;
    for (int axis = 0; axis < 3; ++axis) {
        points[axis] = std::max(grid.size[axis], 2);
        spacing[axis] = grid.spacing[axis < grid.dims ? axis : 0];
    }
    const h5::Handle root = create_group(file, "VTKHDF");
    write_numbers<Index>(root, "Version", {1, 0});
    constexpr std::string_view type = "ImageData";
    write_attribute(root, "Type", text_type(type.size(), H5T_CSET_ASCII), {}, type.data());
    write_numbers<Index>(root, "WholeExtent", {0, points.x - 1, 0, points.y - 1, 0, points.z - 1});
    write_vec(root, "Origin", 3, first_centre);
    write_vec(root, "Spacing", 3, spacing);
    write_numbers<double>(root, "Direction", {1, 0, 0, 0, 1, 0, 0, 0, 1});
    const h5::Handle point_data = create_group(root, "PointData");
    for (const StoredField& field : header.fields) {
        if (field.role == FieldRole::previous || field.is_complex) continue;
        const char* name = field.name.c_str();
        if (points == grid.size)
            check(H5Lcreate_hard(file, name, point_data, name, H5P_DEFAULT, H5P_DEFAULT),
                  "link a field");
        else
            create_doubled(point_data, field, grid, points);
    }
}

}  // namespace

void lay_out(hid_t file, const FileHeader& header, int compression) {
    write_header(file, header);
    // From the run's own grid, for the very bits that the model saw.
    const Geometry& whole = header.record.geometry;
    for (int axis = 0; axis < whole.dims; ++axis) {
        const auto centre = [&](int i) {
            Coord cell = header.first;
            cell[axis] += i * header.stride[axis];
            return whole.centre(cell)[axis];
        };
        const std::string name = axis_name(axis);
        const h5::Handle scale =
            write_sequence(file, name, ScalarType::f64, header.size[axis], centre);
        make_scale(scale, name);
        for (const char* attribute : {"long_name", "units"})
            if (const auto note = header.notes.find(axis_note(axis, attribute));
                note != header.notes.end())
                write_text(scale, attribute, note->second);
    }
    for (const StoredField& field : header.fields)
        create_field(file, field, header.geometry(), header.record.members, compression);
    if (header.record.members == 0 && !whole.is_stretched())
        create_vtk_view(file, header, whole.centre(header.first));
}

Index file_bytes_bound(const FileHeader& header, int compression) {
    constexpr Index per_object = 8192, per_attribute = 256;
    const RunRecord& record = header.record;
    const Box cells = header.whole();
    Index bytes = 8 * per_object + 8 * (Index{cells.high.x} + cells.high.y + cells.high.z);
    for (const StoredField& field : header.fields) {
        const Index data = cells.count() * field.cell_bytes();
        // Deflate can add a little, and chunks have an index. Each member has its own.
        if (compression > 0) bytes += per_attribute * record.members;
        bytes +=
            per_object + 4 * Index{field.components} + data + (compression > 0 ? data / 16 : 0);
    }
    for (int axis = 0; axis < 3; ++axis)
        if (record.geometry.is_stretched(axis))
            bytes += per_object + 8 * Index{record.geometry.size[axis]};
    for (const auto& table : record.tables) bytes += per_object + std::ssize(table.bytes());
    for (const auto& [name, array] : header.arrays) bytes += per_object + std::ssize(array.bytes());
    for (const auto& [name, text] : header.notes) bytes += per_object + std::ssize(text);
    for (const auto& [name, value] : record.values) bytes += per_attribute + std::ssize(name);
    return bytes + (per_attribute + 16 * Index{record.members}) * std::ssize(record.parameters);
}

}  // namespace halogen::detail
