// Classic netCDF, with 32-bit or 64-bit offsets or as CDF-5, through netCDF-C.

#include <algorithm>
#include <array>
#include <filesystem>

#include <fmt/format.h>
#include <netcdf.h>

#include <halogen/io/format/hdf5/handle.hpp>
#include <halogen/io/input/formats/shared_library.hpp>
#include <halogen/io/input/formats/stored_array.hpp>

namespace halogen::detail {
namespace {

struct NetcdfLibrary : SharedLibrary {
    using SharedLibrary::SharedLibrary;
    HALOGEN_LOADED(nc_open);
    HALOGEN_LOADED(nc_close);
    HALOGEN_LOADED(nc_strerror);
    HALOGEN_LOADED(nc_inq_nvars);
    HALOGEN_LOADED(nc_inq_varid);
    HALOGEN_LOADED(nc_inq_var);
    HALOGEN_LOADED(nc_inq_dim);
    HALOGEN_LOADED(nc_inq_att);
    HALOGEN_LOADED(nc_get_att_text);
    HALOGEN_LOADED(nc_get_att_double);
    HALOGEN_LOADED(nc_get_vara);
    HALOGEN_LOADED(nc_get_vara_double);
};

struct NetcdfVariable {
    int id;
    std::string name;
    std::optional<ScalarType> type;  ///< None for text.
    std::vector<int> dimensions;
};

/// Hold HDF5's lock: netCDF-C is not thread-safe, and may share this program's HDF5.
class NetcdfFile {
public:
    explicit NetcdfFile(const std::string& path)
        : path_(path), nc_(HALOGEN_NETCDF, path, "libnetcdf-dev") {
        check_classic_netcdf(path);
        // Any other path might pass for a URL.
        check(nc_.nc_open(std::filesystem::canonical(path).c_str(), NC_NOWRITE, &id_));
    }
    NetcdfFile(const NetcdfFile&) = delete;
    NetcdfFile& operator=(const NetcdfFile&) = delete;
    ~NetcdfFile() {
        const h5::Lock lock;
        nc_.nc_close(id_);
    }

    int variables() const {
        int count = 0;
        check(nc_.nc_inq_nvars(id_, &count));
        return count;
    }

    NetcdfVariable variable(int id) const {
        using enum ScalarType;
        constexpr std::array<std::optional<ScalarType>, 12> types{
            std::nullopt, i8, std::nullopt, i16, i32, f32, f64, u8, u16, u32, i64, u64};
        std::array<char, NC_MAX_NAME + 1> name{};
        std::vector<int> dimensions(NC_MAX_VAR_DIMS);
        int type = 0, rank = 0;
        check(nc_.nc_inq_var(id_, id, name.data(), &type, &rank, dimensions.data(), nullptr));
        dimensions.resize(rank);
        return {id, name.data(), types.at(type), dimensions};
    }

    std::optional<NetcdfVariable> find(const std::string& name) const {
        int id = 0;
        if (nc_.nc_inq_varid(id_, name.c_str(), &id) != NC_NOERR) return std::nullopt;
        return variable(id);
    }

    InputAxis dimension(int id) const {
        std::array<char, NC_MAX_NAME + 1> name{};
        std::size_t length = 0;
        check(nc_.nc_inq_dim(id_, id, name.data(), &length));
        return {static_cast<Index>(length), name.data()};
    }

    /// A dimension of the variable `owner`, with its coordinates.
    InputAxis axis(int id, int owner) const {
        InputAxis axis = dimension(id);
        std::vector<std::string> names = auxiliary_coordinates(attributes(owner));
        names.insert(names.begin(), axis.name);
        for (const std::string& name : names) {
            const auto scale = find(name);
            if (!scale || !scale->type || scale->dimensions != std::vector{id} ||
                (name != axis.name && role_of(name, attributes(scale->id)) == 0))
                continue;
            const std::size_t start = 0, count = std::min(axis.length, InputAxis::most_coordinates);
            axis.name = name;
            axis.coordinates.resize(count);
            if (count > 0)
                check(nc_.nc_get_vara_double(id_, scale->id, &start, &count,
                                             axis.coordinates.data()));
            axis.interpret(attributes(scale->id), *scale->type);
            return axis;
        }
        axis.interpret();
        return axis;
    }

    bool is_curvilinear(int owner) const {
        return std::ranges::any_of(auxiliary_coordinates(attributes(owner)), [&](auto& name) {
            const auto scale = find(name);
            if (!scale || scale->dimensions.size() < 2) return false;
            const char role = role_of(name, attributes(scale->id));
            return role == 'x' || role == 'y';
        });
    }

    Attributes attributes(int variable) const {
        const auto shape = [=, this](const char* name) {
            std::pair<nc_type, std::size_t> found{};
            const int status = nc_.nc_inq_att(id_, variable, name, &found.first, &found.second);
            if (status != NC_ENOTATT) check(status);
            return found;
        };
        return {[=, this](const char* name) {
                    const auto [type, length] = shape(name);
                    std::string text(type == NC_CHAR ? length : 0, '\0');
                    if (!text.empty()) check(nc_.nc_get_att_text(id_, variable, name, text.data()));
                    return text.substr(0, text.find('\0'));
                },
                [=, this](const char* name) {
                    const auto [type, length] = shape(name);
                    if (type == NC_CHAR)
                        throw Error(fmt::format("the attribute '{}' is text, not numbers", name));
                    std::vector<double> values(length);
                    if (length > 0)
                        check(nc_.nc_get_att_double(id_, variable, name, values.data()));
                    return values;
                },
                [=](const char* name) {
                    return shape(name).first == NC_FLOAT || shape(name).first == NC_DOUBLE;
                }};
    }

    void read(int variable, const Region& region, void* out) const {
        const std::vector<std::size_t> start(region.start.begin(), region.start.end());
        const std::vector<std::size_t> count(region.count.begin(), region.count.end());
        check(nc_.nc_get_vara(id_, variable, start.data(), count.data(), out));
    }

private:
    void check(int status) const {
        if (status != NC_NOERR) throw InputError(path_ + ": " + nc_.nc_strerror(status));
    }

    std::string path_;
    NetcdfLibrary nc_;
    int id_ = -1;
};

std::vector<std::string> netcdf_variables(const InputRequest& request) {
    const h5::Lock lock;
    const NetcdfFile file(request.path);
    std::vector<std::string> names;
    for (int id = 0, count = file.variables(); id < count; ++id) {
        const auto [same, name, type, dimensions] = file.variable(id);
        if (type && std::ssize(dimensions) >= std::max(request.dims, 1) &&
            file.dimension(dimensions[0]).name != name && !names_cell_bounds(name))
            names.push_back(name);
    }
    std::ranges::sort(names);
    return names;
}

class NetcdfArray final : public StoredArray {
public:
    explicit NetcdfArray(const InputRequest& request) : StoredArray(request.path) {
        const h5::Lock lock;
        file_ = std::make_unique<NetcdfFile>(request.path);
        std::optional<NetcdfVariable> variable = file_->find(chosen_dataset(
            request, netcdf_format, [&](auto& name) { return file_->find(name).has_value(); }));
        if (!variable) refuse("has a damaged netCDF header");
        label += ":" + variable->name;
        if (!variable->type) refuse("holds text, not real numbers");
        id_ = variable->id;
        stored_ = *variable->type;
        type = type_name(stored_);
        try {
            for (const int dimension : variable->dimensions)
                axes.push_back(file_->axis(dimension, id_));
            is_curvilinear = file_->is_curvilinear(id_);
            encoding = {file_->attributes(id_), stored_, true};
        } catch (const Error& error) {
            throw InputError(fmt::format("{}: {}", label, error.what()));
        }
    }

    InputValues read(const Region& region) override {
        const Index count = product(region.count);
        std::vector<std::byte> bytes(count * size_of(stored_));
        {
            const h5::Lock lock;
            file_->read(id_, region, bytes.data());
        }
        return widened(stored_, bytes.data(), count);
    }

private:
    std::unique_ptr<NetcdfFile> file_;
    int id_ = 0;
    ScalarType stored_{};
};

}  // namespace

const InputFormat netcdf_format{"classic netCDF", open_as<NetcdfArray>, netcdf_variables};

}  // namespace halogen::detail
