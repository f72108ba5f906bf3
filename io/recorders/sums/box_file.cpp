#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/fields/checkpoint_state.hpp>
#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/format/hdf5/scales.hpp>
#include <halogen/io/format/header_io.hpp>
#include <halogen/io/format/sums_header.hpp>
#include <halogen/io/recorders/sums/box_file.hpp>

namespace halogen::detail {
namespace {

using namespace h5;

void write_scales(hid_t file, const BoxHeader& header) {
    if (!header.frequencies.empty())
        make_scale(write_sequence(file, "frequency", ScalarType::f64,
                                  static_cast<int>(header.frequencies.size()),
                                  [&](int i) { return header.frequencies[i]; }),
                   "frequency");
    for (int axis = 0; axis < header.grid.dims; ++axis) {
        const std::string name(1, "xyz"[axis]);
        const auto centre = [&](int i) {
            return header.grid.centre(header.box.low + Coord{i, i, i})[axis];
        };
        make_scale(write_sequence(file, name, ScalarType::f64, header.box.size()[axis], centre),
                   name);
    }
}

void write_values(hid_t file, const BoxHeader& header, const BoxDataset& values) {
    const int dims = header.grid.dims, first = header.frequencies.empty() ? 0 : 1;
    const FieldInfo& field = values.field;
    Shape shape = shape_of(header.box.size(), dims, header.members);
    shape.insert(shape.begin(), first, header.frequencies.size());
    if (field.is_array) shape.push_back(field.components);

    h5::Handle dataset = create_dataset(file, values.name, H5T_NATIVE_DOUBLE, shape);
    check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.values.data()),
          "write the sums");
    write_vec(dataset, "offset", dims, field.stagger);
    if (first > 0) attach_scale(dataset, 0, file, "frequency");
    const int end = attach_members(dataset, first, file, header.members) + dims;
    for (int axis = 0; axis < dims; ++axis)
        attach_scale(dataset, end - 1 - axis, file, std::string(1, "xyz"[axis]));
    if (field.is_array) attach_components(dataset, end, file, field.components);
    dataset.close();
}

}  // namespace

void BoxHeader::choose_box(const RunRecord& run, const std::optional<Box>& asked) {
    grid = run.geometry;
    members = run.members;
    box = asked.value_or(grid.box());
    for (int axis = grid.dims; axis < 3; ++axis) box = with_range(box, axis, 0, 1);
    if (box.empty() || intersect(box, grid.box()) != box)
        throw InputError(
            fmt::format("the box of the {}, from {} to {}, is empty, or not inside the grid of {}",
                        kind, position_text(box.low, grid.dims), position_text(box.high, grid.dims),
                        size_text(grid.size, grid.dims)));
}

std::string BoxHeader::key(const std::filesystem::path& file) const {
    std::vector<double> numbers = frequencies;
    for (int axis = 0; axis < 3; ++axis)
        numbers.insert(numbers.end(), {1. * box.low[axis], 1. * box.high[axis]});
    for (const char letter : file.filename().string())
        numbers.push_back(static_cast<unsigned char>(letter));
    return kind + "." + fingerprint(numbers) + ".";
}

void check_box_path(const std::filesystem::path& path) {
    try {
        if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path());
        if (std::filesystem::is_directory(path)) throw Error("it is a folder");
        const PendingFile trial(path);
    } catch (const std::runtime_error& error) {
        throw InputError(fmt::format("cannot write {}: {}", path.string(), error.what()));
    }
}

std::optional<BoxStamp> read_box_stamp(const std::filesystem::path& path) {
    try {
        const Lock lock;
        const h5::Handle file = open_file(path), own = open_group(file, "halogen");
        if (!holds_sums(file)) return std::nullopt;
        return BoxStamp{has_attribute(own, "job") ? read_text(own, "job") : "",
                        read_number<double>(file, "time")};
    } catch (const Error&) {
        return std::nullopt;
    }
}

void write_box_file(const std::filesystem::path& path, const BoxHeader& header,
                    const std::vector<BoxDataset>& datasets) {
    constexpr Index per_object = 16384;
    const Coord size = header.box.size();
    Index bytes = 4 * per_object +
                  8 * (std::ssize(header.frequencies) + size.x + size.y + size.z + header.members);
    for (int axis = 0; axis < 3; ++axis)
        if (header.grid.is_stretched(axis)) bytes += Index{8} * header.grid.size[axis];
    for (const BoxDataset& dataset : datasets) bytes += per_object + 8 * std::ssize(dataset.values);
    writing_to(path, nullptr, [&] {
        PendingFile pending(path);
        pending.reserve(bytes);
        {
            const Lock lock;
            h5::Handle file = create_file(pending.path());
            pending.reserve(bytes);  // Creating has emptied the file.
            write_number(file, "format_version", format_version_for(header.members));
            write_text(file, "model", header.model);
            write_number(file, "first_time", header.first_time);
            write_number(file, "time", header.time);
            write_text(create_group(file, "halogen"), "kind", header.kind);
            write_text(open_group(file, "halogen"), "job", header.job);
            write_grid(open_group(file, "halogen"), header.grid);
            write_vec(open_group(file, "halogen"), "first", header.grid.dims, header.box.low);
            write_scales(file, header);
            for (const BoxDataset& dataset : datasets) write_values(file, header, dataset);
            file.close();
        }
        pending.commit();
    });
}

}  // namespace halogen::detail
