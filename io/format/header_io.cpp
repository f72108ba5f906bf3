#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include <fmt/format.h>

#include <halogen/io/format/checksum.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/format/hdf5/scales.hpp>
#include <halogen/io/format/header_io.hpp>
#include <halogen/io/format/stored_file.hpp>

namespace halogen::detail {
namespace {

using namespace h5;

constexpr std::array<std::string_view, 5> role_names{"cell", "scratch", "previous", "medium",
                                                     "output"};
/// Deflate shrinks nothing by more than 1032 to 1.
constexpr double max_compression = 1100;

std::uint64_t checksum_of(std::span<const std::byte> bytes) {
    return checksum_run(ScalarType::u8, bytes.data(), 0, std::ssize(bytes));
}

void write_bytes(hid_t group, const std::string& name, const TableBytes& bytes) {
    const h5::Handle dataset(
        H5Dcreate2(group, name.c_str(), H5T_NATIVE_UINT8, make_space({bytes.size()}), H5P_DEFAULT,
                   H5P_DEFAULT, H5P_DEFAULT),
        "create a table");
    if (bytes.size() > 0)
        check(H5Dwrite(dataset, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()),
              "write a table");
    write_number(dataset, "checksum", checksum_of(bytes.bytes()));
}

/// `room` is what is left of the file for them.
TableBytes read_bytes(hid_t group, const std::string& name, hsize_t& room) {
    const h5::Handle table = open_dataset(group, name);
    const Shape shape = dataset_shape(table);
    if (shape.size() != 1 || shape[0] > room)
        throw Error(fmt::format("table {} has a size that the file cannot hold", name));
    room -= shape[0];
    std::vector<std::byte> bytes(shape[0]);
    if (!bytes.empty())
        check(H5Dread(table, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()),
              "read a table");
    if (checksum_of(bytes) != read_number<std::uint64_t>(table, "checksum"))
        throw Error(fmt::format("table {} does not match its checksum", name));
    return TableBytes(bytes);
}

void write_tables(hid_t parent, const std::vector<TableBytes>& tables) {
    const h5::Handle group = create_group(parent, "tables");
    write_number(group, "count", std::ssize(tables));
    for (std::size_t i = 0; i < tables.size(); ++i)
        write_bytes(group, std::to_string(i), tables[i]);
}

std::vector<TableBytes> read_tables(hid_t parent, hsize_t room) {
    const h5::Handle group = open_group(parent, "tables");
    std::vector<TableBytes> tables;
    for (Index i = 0, count = read_number<Index>(group, "count"); i < count; ++i)
        tables.push_back(read_bytes(group, std::to_string(i), room));
    return tables;
}

void write_arrays(hid_t parent, const NamedArrays& arrays) {
    if (arrays.empty()) return;
    const h5::Handle group = create_group(parent, "arrays");
    std::string names;
    for (const auto& [name, bytes] : arrays) {
        write_bytes(group, name, bytes);
        names += name + " ";
    }
    write_text(parent, "arrays", names);
}

NamedArrays read_arrays(hid_t parent, hsize_t room) {
    NamedArrays arrays;
    std::istringstream names(has_attribute(parent, "arrays") ? read_text(parent, "arrays") : "");
    for (std::string name; names >> name;)
        arrays[name] = read_bytes(open_group(parent, "arrays"), name, room);
    return arrays;
}

std::string edges_name(int axis) { return fmt::format("edges_{}", "xyz"[axis]); }

void write_edges(hid_t own, const Edges& edges) {
    for (int axis = 0; axis < 3; ++axis) {
        const std::vector<double>& all = edges[axis];
        if (all.empty()) continue;
        const h5::Handle dataset =
            write_sequence(own, edges_name(axis), ScalarType::f64, static_cast<int>(all.size()),
                           [&](int i) { return all[i]; });
        write_number(dataset, "checksum", checksum_of(std::as_bytes(std::span(all))));
    }
}

Edges read_edges(hid_t own) {
    Edges edges;
    for (int axis = 0; axis < 3; ++axis) {
        const std::string name = edges_name(axis);
        if (!exists(own, name)) continue;
        const h5::Handle dataset = open_dataset(own, name);
        const Shape shape = dataset_shape(dataset);
        if (shape.size() != 1 || shape[0] < 2 || shape[0] > max_stretched_axis + 1)
            throw Error(fmt::format("{} has an impossible size", name));
        edges[axis].resize(shape[0]);
        check(
            H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, edges[axis].data()),
            "read the edges");
        if (checksum_of(std::as_bytes(std::span(edges[axis]))) !=
            read_number<std::uint64_t>(dataset, "checksum"))
            throw Error(fmt::format("{} does not match its checksum", name));
    }
    return edges;
}

void write_record(hid_t file, hid_t own, const RunRecord& record) {
    const Geometry& grid = record.geometry;
    write_number(file, "step", record.step);
    write_number(file, "time", record.time());
    write_grid(own, grid);
    write_number(own, "dt", record.clock.dt);
    write_number(own, "base_step", record.clock.base_step);
    write_number(own, "base_time", record.clock.base_time);
    write_number(own, "seed", record.seed);
    if (record.members > 0) write_number(own, "members", record.members);
    write_text(own, "boundary", boundaries_text(record.boundaries, grid.dims));
    const h5::Handle parameters = create_group(file, "parameters");
    for (const auto& [name, value, by_member] : record.parameters)
        by_member.empty() ? write_scalar(parameters, name, value)
                          : write_scalars(parameters, name, by_member);
    const h5::Handle values = create_group(own, "values");
    for (const auto& [name, value] : record.values) write_number(values, name, value);
    write_tables(own, record.tables);
}

RunRecord read_record(hid_t file, hid_t own, Index file_bytes) {
    RunRecord record;
    record.geometry = read_grid(own);
    const int dims = record.geometry.dims;
    if (has_attribute(own, "members"))
        record.members = make_stack(read_number<int>(own, "members"), record.geometry.size).members;
    record.step = read_number<Index>(file, "step");
    record.clock = {read_number<double>(own, "dt"), read_number<Index>(own, "base_step"),
                    read_number<double>(own, "base_time")};
    if (record.clock.base_step < 0 || record.step < record.clock.base_step ||
        !std::isfinite(record.time()) || !std::isfinite(read_number<double>(file, "time")))
        throw Error(fmt::format("its step, {}, or its time is impossible", record.step));
    record.seed = read_number<std::uint64_t>(own, "seed");
    record.boundaries = parse_boundaries(read_text(own, "boundary"), dims);
    const h5::Handle parameters = open_group(file, "parameters");
    for (const std::string& name : attribute_names(parameters)) {
        const int count = attribute_length(parameters, name) > 1 ? record.stack().count() : 1;
        record.parameters.push_back(
            Parameter::of_members(name, read_scalars(parameters, name, count)));
    }
    const h5::Handle values = open_group(own, "values");
    for (const std::string& name : attribute_names(values))
        record.values[name] = read_number<double>(values, name);
    record.tables = read_tables(own, file_bytes);
    return record;
}

void read_selection(hid_t own, FileHeader& header) {
    const Geometry& grid = header.record.geometry;
    header.size = read_vec(own, "size", grid.dims, header.size);
    header.first = read_vec(own, "first", grid.dims, header.first);
    header.stride = read_vec(own, "stride", grid.dims, header.stride);
    for (int axis = 0; axis < grid.dims; ++axis) {
        const Index last =
            header.first[axis] + (Index{header.size[axis]} - 1) * header.stride[axis];
        if (header.size[axis] < 1 || header.first[axis] < 0 || header.stride[axis] < 1 ||
            last >= grid.size[axis])
            throw Error("the cells that it claims to hold are not inside its grid");
    }
    if (header.kind == FileKind::checkpoint && header.size != grid.size)
        throw Error("it does not hold its whole grid");
}

StoredField read_field(hid_t file, const std::string& path, const FileHeader& header,
                       Index file_bytes) {
    const int dims = header.record.geometry.dims;
    const h5::Handle dataset = open_dataset(file, path);
    StoredField field;
    field.name = path.substr(path.rfind('/') + 1);
    const auto* role = std::find(role_names.begin(), role_names.end(), read_text(dataset, "role"));
    if (role == role_names.end()) throw Error("its role is unknown");
    field.role = static_cast<FieldRole>(role - role_names.begin());
    if (field.path() != path) throw Error("its role does not fit its place");

    const h5::Handle stored(H5Dget_type(dataset), "read its type");
    field.is_complex = complex_parts(stored).has_value();
    const auto type = field.is_complex ? complex_parts(stored) : scalar_type(stored);
    if (!type) throw Error("it does not hold numbers");
    const bool is_bool = type == ScalarType::u8 && read_text(dataset, "type") == "bool";
    field.type = is_bool ? ScalarType::boolean : *type;

    Shape shape = dataset_shape(dataset);
    const Shape of_cells = shape_of(header.size, dims, header.record.members);
    take_components(shape, of_cells.size(), field);
    if (field.is_complex) {
        field.is_array = true;
        field.components *= 2;
    }
    if (shape != of_cells)
        throw Error(fmt::format("its shape is not that of {} cells",
                                header.stack().grid_text(header.size, dims)));
    const h5::Handle creation(H5Dget_create_plist(dataset), "read its layout");
    const double most =
        static_cast<double>(file_bytes) * (H5Pget_nfilters(creation) > 0 ? max_compression : 1);
    const Index cells = header.whole().count();
    if (static_cast<double>(cells) * static_cast<double>(field.cell_bytes()) > most)
        throw Error(fmt::format("a file of {} bytes cannot hold its {} cells", file_bytes, cells));

    field.stagger = read_vec<double>(dataset, "offset", dims);
    field.checksum = read_number<std::uint64_t>(dataset, "checksum");
    return field;
}

}  // namespace

void check_format(hid_t file) {
    if (!has_attribute(file, "format_version"))
        throw Error("it is not a Halogen snapshot or checkpoint: it has no 'format_version'");
    const auto version = read_number<Index>(file, "format_version");
    if (version > format_version)
        throw NewerFormat(fmt::format("it has format version {}, and Halogen {} reads up to {}",
                                      version, HALOGEN_VERSION, format_version));
    if (version < 1) throw Error(fmt::format("there is no format version {}", version));
    if (!exists(file, "halogen"))
        throw Error("it is not a Halogen snapshot or checkpoint: it has no group 'halogen'");
}

void take_components(Shape& shape, std::size_t axes, FieldInfo& field) {
    field.is_array = shape.size() == axes + 1;
    if (field.is_array && shape.back() >= 1 && shape.back() <= max_components) {
        field.components = static_cast<int>(shape.back());
        shape.pop_back();
    }
}

void write_grid(hid_t own, const Geometry& grid) {
    write_vec(own, "grid_size", grid.dims, grid.size);
    write_vec(own, "spacing", grid.dims, grid.spacing);
    write_vec(own, "origin", grid.dims, grid.origin);
    write_edges(own, edges_of(grid));
}

Geometry read_grid(hid_t own) {
    const std::size_t axes = attribute_length(own, "grid_size");
    if (axes < 1 || axes > 3) throw Error(fmt::format("its grid has {} axes", axes));
    const int dims = static_cast<int>(axes);
    return make_geometry(dims, read_vec<int>(own, "grid_size", dims),
                         read_vec<double>(own, "spacing", dims, {1, 1, 1}),
                         read_vec<double>(own, "origin", dims), read_edges(own));
}

std::string_view role_name(FieldRole role) { return role_names[static_cast<int>(role)]; }

void write_header(hid_t file, const FileHeader& header) {
    const int dims = header.record.geometry.dims;
    write_number(file, "format_version",
                 format_version_for(header.record.members, header.fields,
                                    header.record.geometry.is_stretched() ||
                                        !header.record.boundaries.is_plain()));
    write_text(file, "model", header.model);
    const h5::Handle own = create_group(file, "halogen");
    write_text(own, "kind", kind_name(header.kind));
    std::string paths;
    for (const StoredField& field : header.fields)
        paths += (paths.empty() ? "" : " ") + field.path();
    write_text(own, "fields", paths);
    write_vec(own, "size", dims, header.size);
    write_vec(own, "first", dims, header.first);
    write_vec(own, "stride", dims, header.stride);
    write_record(file, own, header.record);
    write_arrays(own, header.arrays);
    write_text(own, "written", header.provenance.written);
    write_text(own, "host", header.provenance.host);
    write_text(own, "version", header.provenance.version);
    write_number(own, "ranks", header.provenance.ranks);
    write_text(own, "run", header.run);
    const h5::Handle notes = create_group(own, "notes");
    for (const auto& [name, text] : header.notes) write_text(notes, name, text);
    create_group(own, "previous");
}

void describe_field(hid_t dataset, const FieldInfo& field, int dims) {
    write_text(dataset, "role", std::string(role_name(field.role)));
    write_text(dataset, "type", field.number_name());
    write_vec(dataset, "offset", dims, field.stagger);
}

FileHeader read_header(hid_t file, Index file_bytes) {
    check_format(file);
    const h5::Handle own = open_group(file, "halogen");
    FileHeader header;
    const std::string kind = read_text(own, "kind");
    header.kind = kind == "checkpoint" ? FileKind::checkpoint : FileKind::snapshot;
    if (kind != kind_name(header.kind)) throw Error("it is neither a snapshot nor a checkpoint");
    header.model = read_text(file, "model");
    header.record = read_record(file, own, file_bytes);
    header.arrays = read_arrays(own, file_bytes);
    read_selection(own, header);
    std::istringstream paths(read_text(own, "fields"));
    for (std::string path; paths >> path;) {
        try {
            header.fields.push_back(read_field(file, path, header, file_bytes));
        } catch (const Error& error) {
            throw Error(fmt::format("the field '{}' is damaged: {}", path, error.what()));
        }
    }
    if (header.fields.empty()) throw Error("it has no fields");
    header.provenance = {read_text(own, "written"), read_text(own, "host"),
                         read_text(own, "version"), read_number<int>(own, "ranks")};
    header.run = read_text(own, "run");
    const h5::Handle notes = open_group(own, "notes");
    for (const std::string& name : attribute_names(notes))
        header.notes[name] = read_text(notes, name);
    return header;
}

}  // namespace halogen::detail
