#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/format/hdf5/scales.hpp>
#include <halogen/io/format/header_io.hpp>
#include <halogen/io/recorders/spectra_file.hpp>

namespace halogen::detail {
namespace {

using namespace h5;

void write_scales(hid_t file, const SpectraLayout& layout) {
    make_scale(write_sequence(file, "frequency", ScalarType::f64,
                              static_cast<int>(layout.frequencies.size()),
                              [&](int i) { return layout.frequencies[i]; }),
               "frequency");
    for (int axis = 0; axis < layout.grid.dims; ++axis) {
        const std::string name(1, "xyz"[axis]);
        const auto centre = [&](int i) {
            return layout.grid.centre(layout.box.low + Coord{i, i, i})[axis];
        };
        make_scale(write_sequence(file, name, ScalarType::f64, layout.box.size()[axis], centre),
                   name);
    }
}

void write_part(hid_t file, const SpectraLayout& layout, const FieldInfo& field, int part,
                std::span<const double> sums) {
    const int dims = layout.grid.dims;
    Shape shape = shape_of(layout.box.size(), dims);
    shape.insert(shape.begin(), layout.frequencies.size());
    if (field.is_array) shape.push_back(field.components);
    const Index numbers = layout.box.count() * field.components;
    std::vector<double> values;
    for (Index first = part * numbers; first < std::ssize(sums); first += 2 * numbers)
        values.insert(values.end(), sums.data() + first, sums.data() + first + numbers);

    h5::Handle dataset = create_dataset(file, field.name + (part == 0 ? "_real" : "_imag"),
                                        H5T_NATIVE_DOUBLE, shape);
    check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()),
          "write the sums");
    write_vec(dataset, "offset", dims, field.stagger);
    attach_scale(dataset, 0, file, "frequency");
    for (int axis = 0; axis < dims; ++axis)
        attach_scale(dataset, dims - axis, file, std::string(1, "xyz"[axis]));
    if (field.is_array) attach_components(dataset, dims + 1, file, field.components);
    dataset.close();
}

}  // namespace

void check_spectra_path(const std::filesystem::path& path) {
    try {
        if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path());
        if (std::filesystem::is_directory(path)) throw Error("it is a folder");
        const PendingFile trial(path);
    } catch (const std::runtime_error& error) {
        throw InputError(fmt::format("cannot write {}: {}", path.string(), error.what()));
    }
}

void write_spectra(const std::filesystem::path& path, const SpectraLayout& layout,
                   const std::vector<std::span<const double>>& sums) {
    constexpr Index per_object = 16384;
    const Coord size = layout.box.size();
    Index bytes = 4 * per_object + 8 * (std::ssize(layout.frequencies) + size.x + size.y + size.z);
    for (const std::span<const double> field : sums)
        bytes += 2 * per_object + 8 * std::ssize(field);
    writing_to(path, nullptr, [&] {
        PendingFile pending(path);
        pending.reserve(bytes);
        {
            const Lock lock;
            h5::Handle file = create_file(pending.path());
            pending.reserve(bytes);  // Creating has emptied the file.
            write_number(file, "format_version", format_version);
            write_text(file, "model", layout.model);
            write_number(file, "first_time", layout.first_time);
            write_number(file, "time", layout.time);
            write_text(create_group(file, "halogen"), "kind", "spectra");
            write_scales(file, layout);
            for (std::size_t i = 0; i < sums.size(); ++i)
                for (const int part : {0, 1})
                    write_part(file, layout, layout.fields[i], part, sums[i]);
            file.close();
        }
        pending.commit();
    });
}

}  // namespace halogen::detail
