// A dataset of an HDF5 file, which netCDF-4 files and Halogen's own are too.

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/error.hpp>
#include <halogen/core/geometry/geometry.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/input/conventions.hpp>
#include <halogen/io/input/input_array.hpp>

namespace halogen::detail {
namespace {

bool holds_numbers(hid_t type) {
    const H5T_class_t kind = H5Tget_class(type);
    return kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM;
}

/// The arrays of numbers with at least `rank` axes, without coordinates and Halogen's own records.
std::vector<std::string> candidates(hid_t file, int rank) {
    using Paths = std::vector<std::string>;
    Paths paths;
    const auto note = [](hid_t, const char* path, const H5L_info_t* link, void* list) -> herr_t {
        if (link->type == H5L_TYPE_HARD) static_cast<Paths*>(list)->emplace_back(path);
        return 0;
    };
    h5::check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &paths), "list its datasets");
    std::erase_if(paths, [&](const std::string& path) {
        if (path.starts_with("VTKHDF/") || path.starts_with("halogen/") ||
            path.ends_with("_bnds") || path.ends_with("_bounds"))
            return true;
        const h5::Handle object(H5Oopen(file, path.c_str(), H5P_DEFAULT), "open " + path);
        return H5Iget_type(object) != H5I_DATASET ||
               !holds_numbers(h5::Handle(H5Dget_type(object), "open " + path)) ||
               std::ssize(h5::dataset_shape(object)) < rank ||
               (h5::has_attribute(object, "CLASS") &&
                h5::read_text(object, "CLASS") == "DIMENSION_SCALE");
    });
    return paths;
}

class Hdf5Input : public InputArray {
public:
    explicit Hdf5Input(const InputRequest& request) : InputArray(request) {
        locked([&] {
            if (h5::check(H5Fis_hdf5(request.path.c_str()), "read it") == 0)
                refuse("is not a .npy, HDF5, netCDF-4 or PNG file");
            file_ = h5::open_file(request.path);
            open_dataset();
            const h5::Shape stored = h5::dataset_shape(dataset_);
            inspect_type();
            set_shape({stored.begin(), stored.end()});
            inspect_layout();
            inspect_dimensions();
            encoding_ = Encoding(file_, dataset_);
        });
    }

    Coord grain() const override { return grain_; }

    InputValues read(const Box& box) override {
        if (wide_ == ScalarType::i64) return read_as<std::int64_t>(box);
        if (wide_ == ScalarType::u64) return read_as<std::uint64_t>(box);
        return read_as<double>(box);
    }

private:
    /// Runs `work` under the HDF5 lock, and blames HDF5's failures on the file.
    template <class Work>
    void locked(Work work) {
        try {
            const h5::Lock lock;
            work();
        } catch (const InputError&) {
            throw;
        } catch (const Error& error) {
            throw InputError(fmt::format("{}: {}", label_, error.what()));
        }
    }

    void open_dataset() {
        std::string name = request_.dataset.empty() ? request_.field.name : request_.dataset;
        hid_t id = H5Dopen2(file_, name.c_str(), H5P_DEFAULT);
        if (id < 0) {
            auto found = candidates(file_, request_.dims);
            if (!request_.dataset.empty() || found.size() != 1) {
                constexpr std::size_t most = 12;
                if (found.size() > most) {
                    found.resize(most);
                    found.back() = "...";
                }
                refuse(found.empty()
                           ? fmt::format("has no dataset '{}', nor any {}-D array of numbers", name,
                                         request_.dims)
                           : fmt::format("has no dataset '{}': write FILE:DATASET with one of {}",
                                         name, fmt::join(found, ", ")));
            }
            name = found.front();
            id = H5Dopen2(file_, name.c_str(), H5P_DEFAULT);
        }
        dataset_ = h5::Handle(id, "open " + name);
        label_ += ":" + name;
    }

    void inspect_type() {
        const h5::Handle type(H5Dget_type(dataset_), "read its type");
        if (!holds_numbers(type))
            refuse("holds text, records or complex numbers, not real numbers");
        if (H5Tget_class(type) != H5T_FLOAT)
            wide_ = H5Tget_sign(type) == H5T_SGN_NONE ? ScalarType::u64 : ScalarType::i64;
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
        h5::Shape chunk(shape().size());
        h5::check(H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data()),
                  "read its layout");
        for (int axis = 0; axis < request_.dims; ++axis)
            grain_[axis] =
                static_cast<int>(std::clamp<hsize_t>(chunk[file_axis(axis)], 1, max_axis));
    }

    /// Named axes must come in the order z, y, x; a 2-D grid may be any two of them.
    void inspect_dimensions() {
        std::vector<std::string> names;
        bool ordered = true;
        char before = 'z' + 1;
        for (int i = 0; i < std::ssize(shape()); ++i) {
            const Dimension dimension = describe_dimension(dataset_, i);
            names.push_back(dimension.name.empty() ? "?" : dimension.name);
            const int axis = file_axis(0) - i;
            if (axis >= request_.dims) continue;
            if (axis >= 0) flipped_[axis] = dimension.descending;
            if (dimension.axis == 0) continue;
            if (dimension.axis == 't')
                refuse(fmt::format("has '{}' where the grid has a direction in space",
                                   dimension.name));
            // One dimension alone tells too: x is the last axis, and z is not.
            const bool misplaced = dimension.axis == 'x' ? axis != 0
                                   : dimension.axis == 'y'
                                       ? axis < 0 || axis > 1
                                       : axis < 0 || (request_.dims > 1 && axis == 0);
            ordered = ordered && !misplaced && dimension.axis < before;
            before = dimension.axis;
        }
        if (!ordered)
            refuse(fmt::format("has the dimensions ({}): transpose it to the order z, y, x",
                               fmt::join(names, ", ")));
    }

    template <class T>
    InputValues read_as(const Box& box) {
        Box stored = box;
        for (int axis = 0; axis < 3; ++axis)
            if (flipped_[axis])
                stored = with_range(stored, axis, size()[axis] - box.high[axis],
                                    size()[axis] - box.low[axis]);
        const int components = request_.field.components;
        std::vector<T> values(box.count() * components);
        locked([&] {
            const Region part = region(stored);
            const h5::Shape start(part.start.begin(), part.start.end());
            const h5::Shape count(part.count.begin(), part.count.end());
            h5::check(H5Dread(dataset_, h5::native_type(wide_), h5::make_space(count),
                              h5::select(dataset_, start, count), H5P_DEFAULT, values.data()),
                      "read it");
        });

        Index unit = components;
        for (int axis = 0; axis < 3; unit *= box.size()[axis++])
            if (flipped_[axis]) reverse_axis(values, unit, box.size()[axis]);

        for (Index i = 0; i < std::ssize(values); ++i)
            if (const char* why = encoding_.why_missing(static_cast<double>(values[i])))
                refuse(fmt::format("has no value at cell {}: its {} marks {} as missing",
                                   position_text(position_in(box, i / components), request_.dims),
                                   why, values[i]));
        if (!encoding_.is_packed()) return values;
        std::vector<double> unpacked(values.begin(), values.end());
        for (double& value : unpacked) value = encoding_.unpack(value);
        return unpacked;
    }

    /// Reverses each row of `length` blocks of `unit` values.
    template <class T>
    static void reverse_axis(std::vector<T>& values, Index unit, Index length) {
        for (auto row = values.begin(); row != values.end(); row += unit * length)
            for (Index i = 0; i < length / 2; ++i)
                std::swap_ranges(row + i * unit, row + (i + 1) * unit,
                                 row + (length - 1 - i) * unit);
    }

    h5::Handle file_, dataset_;
    ScalarType wide_ = ScalarType::f64;
    Coord grain_{1, 1, 1};
    Vec<bool> flipped_;
    Encoding encoding_;
};

}  // namespace

std::unique_ptr<InputArray> open_hdf5(const InputRequest& request) {
    return std::make_unique<Hdf5Input>(request);
}

}  // namespace halogen::detail
