// A dataset of an HDF5 file, which netCDF-4 files, MATLAB's and Halogen's own are too.

#include <array>

#include <fmt/format.h>
#include <hdf5_hl.h>

#include <halogen/core/error.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/input/formats/stored_array.hpp>

namespace halogen::detail {
namespace {

/// Runs `work` under the HDF5 lock, and blames HDF5's failures on the file.
template <class Work>
auto reading_hdf5(const std::string& label, Work work) {
    try {
        const h5::Lock lock;
        return work();
    } catch (const InputError&) {
        throw;
    } catch (const Error& error) {
        throw InputError(fmt::format("{}: {}", label, error.what()));
    }
}

Attributes attributes_of(hid_t object) {
    const auto class_of = [object](const char* name) {
        const h5::Handle attribute(H5Aopen(object, name, H5P_DEFAULT), "open an attribute");
        return H5Tget_class(h5::Handle(H5Aget_type(attribute), "read its type"));
    };
    return {[=](const char* name) {
                return h5::has_attribute(object, name) && class_of(name) == H5T_STRING &&
                               h5::attribute_length(object, name) == 1
                           ? h5::read_text(object, name)
                           : "";
            },
            [object](const char* name) {
                std::vector<double> values(
                    h5::has_attribute(object, name) ? h5::attribute_length(object, name) : 0);
                if (!values.empty())
                    h5::read_numbers(object, name, ScalarType::f64, values.size(), values.data());
                return values;
            },
            [=](const char* name) { return class_of(name) == H5T_FLOAT; }};
}

bool holds_complex_numbers(hid_t dataset) {
    return h5::complex_parts(h5::Handle(H5Dget_type(dataset), "read its type")).has_value();
}

bool holds_numbers(hid_t dataset) {
    const H5T_class_t kind = H5Tget_class(h5::Handle(H5Dget_type(dataset), "read its type"));
    const Attributes attributes = attributes_of(dataset);
    return (kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM) &&
           attributes.text("MATLAB_class") != "char" && attributes.numbers("MATLAB_empty").empty();
}

/// The arrays of numbers with enough axes, without coordinates and Halogen's own records.
std::vector<std::string> hdf5_datasets(const InputRequest& request) {
    return reading_hdf5(request.path, [&] {
        using Paths = std::vector<std::string>;
        const h5::Handle file = h5::open_file(request.path);
        Paths paths;
        const auto note = [](hid_t, const char* path, const H5L_info_t* link, void* list) {
            if (link->type == H5L_TYPE_HARD) static_cast<Paths*>(list)->emplace_back(path);
            return herr_t{0};
        };
        h5::check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &paths), "list its datasets");
        std::erase_if(paths, [&](const std::string& path) {
            if (path.starts_with("VTKHDF/") || path.starts_with("halogen/") ||
                path.starts_with('#') || names_cell_bounds(path))
                return true;
            const h5::Handle object(H5Oopen(file, path.c_str(), H5P_DEFAULT), "open " + path);
            return H5Iget_type(object) != H5I_DATASET ||
                   !(holds_numbers(object) ||
                     (request.takes_complex && holds_complex_numbers(object))) ||
                   std::ssize(h5::dataset_shape(object)) < std::max(request.dims, 1) ||
                   attributes_of(object).text("CLASS") == "DIMENSION_SCALE";
        });
        return paths;
    });
}

/// The first dimension scale on an axis; not open if there is none.
h5::Handle scale_of(hid_t dataset, int index) {
    if (h5::check(H5DSget_num_scales(dataset, index), "read its dimensions") == 0) return {};
    const auto keep = [](hid_t, unsigned, hid_t scale, void* kept) -> herr_t {
        *static_cast<hid_t*>(kept) = scale;
        return H5Iinc_ref(scale);
    };
    hid_t scale = H5I_INVALID_HID;
    h5::check(H5DSiterate_scales(dataset, index, nullptr, keep, &scale), "read its dimensions");
    return {scale, "read its dimensions"};
}

std::string path_of(hid_t object) {
    std::array<char, 1024> text{};
    h5::check(H5Iget_name(object, text.data(), text.size()), "read its dimensions");
    return text.data();
}

struct AuxiliaryCoordinate {
    h5::Handle variable;
    std::size_t rank;
    char role;
};

/// The variables that a dataset names in its attribute `coordinates`, and that lie beside it.
std::vector<AuxiliaryCoordinate> auxiliaries_of(hid_t dataset) {
    const std::string path = path_of(dataset), group = path.substr(0, path.rfind('/') + 1);
    std::vector<AuxiliaryCoordinate> found;
    for (const std::string& name : auxiliary_coordinates(attributes_of(dataset)))
        if (const hid_t id = H5Dopen2(dataset, (group + name).c_str(), H5P_DEFAULT); id >= 0) {
            h5::Handle variable(id, "open " + name);
            const std::size_t rank = h5::dataset_shape(id).size();
            const char role = role_of(name, attributes_of(id));
            found.push_back({std::move(variable), rank, role});
        }
    return found;
}

/// The variable that stands for the coordinates of a netCDF dimension without any, or not open.
h5::Handle auxiliary_scale(hid_t dataset, hid_t dimension) {
    for (AuxiliaryCoordinate& one : auxiliaries_of(dataset)) {
        if (one.rank != 1 || one.role == 0) continue;
        const h5::Handle scale = scale_of(one.variable, 0);
        if (scale.is_open() && path_of(scale) == path_of(dimension)) return std::move(one.variable);
    }
    return {};
}

InputAxis axis_of(hid_t dataset, int index, hsize_t length) {
    InputAxis axis{static_cast<Index>(std::min<hsize_t>(length, max_cells))};
    const auto name_after = [&](const std::string& path) {
        axis.name = path.substr(path.rfind('/') + 1);
        axis.interpret();
    };
    h5::Handle scale = scale_of(dataset, index);
    if (!scale.is_open()) {
        std::array<char, 256> text{};
        h5::check(H5DSget_label(dataset, index, text.data(), text.size()), "read its dimensions");
        name_after(text.data());
        return axis;
    }
    name_after(path_of(scale));
    if (attributes_of(scale).text("NAME").starts_with("This is a netCDF dimension but not")) {
        scale = auxiliary_scale(dataset, scale);
        if (!scale.is_open()) return axis;
        name_after(path_of(scale));
    }
    const auto type = h5::scalar_type(h5::Handle(H5Dget_type(scale), "read its coordinates"));
    if (h5::dataset_shape(scale) == h5::Shape{length} && length > 0 && type) {
        const h5::Shape count{std::min<hsize_t>(length, InputAxis::most_coordinates)};
        axis.coordinates.resize(count[0]);
        h5::check(H5Dread(scale, H5T_NATIVE_DOUBLE, h5::make_space(count),
                          h5::select(scale, {0}, count), H5P_DEFAULT, axis.coordinates.data()),
                  "read its coordinates");
    }
    axis.interpret(attributes_of(scale), type.value_or(ScalarType::f64));
    return axis;
}

class Hdf5Array final : public StoredArray {
public:
    explicit Hdf5Array(const InputRequest& request) : StoredArray(request.path) {
        reading_hdf5(label, [&] {
            file_ = h5::open_file(request.path);
            const std::string name = chosen_dataset(request, hdf5_format, [&](const auto& path) {
                const hid_t id = H5Dopen2(file_, path.c_str(), H5P_DEFAULT);
                return id >= 0 && h5::Handle(id, "open it").is_open();
            });
            dataset_ = h5::open_dataset(file_, name);
            label += ":" + name;
            const h5::Shape shape = h5::dataset_shape(dataset_);
            for (int i = 0; i < std::ssize(shape); ++i)
                axes.push_back(axis_of(dataset_, i, shape[i]));
            by_columns = h5::has_attribute(dataset_, "MATLAB_class");
            has_centres = h5::exists(file_, "halogen");
            for (const AuxiliaryCoordinate& one : auxiliaries_of(dataset_))
                is_curvilinear |= one.rank > 1 && (one.role == 'x' || one.role == 'y');
            is_complex = request.takes_complex && holds_complex_numbers(dataset_);
            if (!is_complex) inspect_type();
            inspect_layout();
        });
    }

    InputValues read(const Region& region) override {
        if (wide_ == ScalarType::i64) return read_as<std::int64_t>(region);
        if (wide_ == ScalarType::u64) return read_as<std::uint64_t>(region);
        return read_as<double>(region);
    }

private:
    void inspect_type() {
        if (!holds_numbers(dataset_))
            refuse("holds text, records or complex numbers, not real numbers");
        const h5::Handle stored(H5Dget_type(dataset_), "read its type");
        if (H5Tget_class(stored) != H5T_FLOAT)
            wide_ = H5Tget_sign(stored) == H5T_SGN_NONE ? ScalarType::u64 : ScalarType::i64;
        const auto known = h5::scalar_type(stored);
        type = known ? std::string(type_name(*known))
                     : fmt::format("{}{}", wide_ == ScalarType::f64 ? "float" : "int",
                                   8 * H5Tget_size(stored));
        encoding = {attributes_of(dataset_), known, h5::has_attribute(file_, "_NCProperties")};
    }

    void inspect_layout() {
        const h5::Handle creation(H5Dget_create_plist(dataset_), "read its layout");
        for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
            std::array<char, 32> name{};
            const H5Z_filter_t filter = H5Pget_filter2(creation, i, nullptr, nullptr, nullptr,
                                                       name.size(), name.data(), nullptr);
            if (H5Zfilter_avail(filter) <= 0)
                refuse(
                    fmt::format("needs the HDF5 filter {} ({}), which is not installed: "
                                "compress it with gzip",
                                filter, name.data()));
        }
        if (H5Pget_layout(creation) != H5D_CHUNKED) return;
        h5::Shape chunk(axes.size());
        h5::check(H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data()),
                  "read its layout");
        for (std::size_t i = 0; i < axes.size(); ++i) axes[i].chunk = static_cast<Index>(chunk[i]);
    }

    template <class T>
    InputValues read_as(const Region& region) {
        std::vector<T> values(product(region.count) * (is_complex ? 2 : 1));
        reading_hdf5(label, [&] {
            const h5::Shape start(region.start.begin(), region.start.end());
            const h5::Shape count(region.count.begin(), region.count.end());
            h5::check(H5Dread(dataset_, h5::number_type(wide_, is_complex), h5::make_space(count),
                              h5::select(dataset_, start, count), H5P_DEFAULT, values.data()),
                      "read it");
        });
        return values;
    }

    h5::Handle file_, dataset_;
    ScalarType wide_ = ScalarType::f64;
};

}  // namespace

const InputFormat hdf5_format{"HDF5", open_as<Hdf5Array>, hdf5_datasets};

}  // namespace halogen::detail
