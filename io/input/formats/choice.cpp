// Which file, format and dataset a user means.

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/error.hpp>
#include <halogen/io/format/hdf5/handle.hpp>
#include <halogen/io/input/formats/stored_array.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {
namespace {

using namespace std::string_view_literals;

std::string first_bytes(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
    std::string start(3600, '\0');
    start.resize(file.read(start.data(), std::ssize(start)).gcount());
    if (start.empty()) throw InputError(path + " is empty");
    return start;
}

bool is_hdf5(const std::string& path) {
    const h5::Lock lock;
    return H5Fis_hdf5(path.c_str()) > 0;
}

/// By the code of the samples' format, in either byte order.
bool is_segy(std::string_view start) {
    if (start.size() < 3600) return false;
    const auto [low, high] = std::minmax(start[3224], start[3225]);
    return low == 0 && (high == 1 || high == 2 || high == 3 || high == 5 || high == 8);
}

const InputFormat* text_format(const std::string& path) {
    const std::string word(TextFile(path).word());
    for (const char* key : {"ncols", "nrows"})
        if (boost::iequals(word, key)) return &esri_format;
    return boost::istarts_with(word, "solid") ? &stl_format : nullptr;
}

}  // namespace

// A path may itself hold colons, so the longest part that exists is the file.
InputRequest input_request(const std::string& source) {
    namespace fs = std::filesystem;
    std::error_code error, ignored;
    for (auto end = source.size(); end != 0 && end != std::string::npos;
         end = source.rfind(':', end - 1)) {
        const std::string path = source.substr(0, end);
        const auto status = fs::status(path, end == source.size() ? error : ignored);
        if (!fs::exists(status)) continue;
        if (!fs::is_regular_file(status)) throw InputError(path + " is not a regular file");
        return {path, source.substr(std::min(end + 1, source.size()))};
    }
    if (source.empty()) throw InputError("no file is named");
    throw InputError(fmt::format("cannot read {}: {}", source, error.message()));
}

Index file_bytes(const std::string& path) {
    return std::ifstream(path, std::ios::binary | std::ios::ate).tellg();
}

const InputFormat& format_of(const InputRequest& request) {
    const std::string &path = request.path, start = first_bytes(path);
    if (describes_raw_file(request.dataset)) return raw_format;
    if (start.starts_with("\x93NUMPY")) return npy_format;
    if (start.starts_with("\x89PNG")) return png_format;
    for (const auto mark : {"CDF\1"sv, "CDF\2"sv, "CDF\5"sv})
        if (start.starts_with(mark)) return netcdf_format;
    for (const auto mark : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})
        if (start.starts_with(mark)) return tiff_format;
    if (is_hdf5(path)) return hdf5_format;
    if (is_binary_stl(start, file_bytes(path))) return stl_format;
    if (const InputFormat* format = text_format(path)) return *format;
    if (start.starts_with("\x1F\x8B"))
        throw InputError(path + " is compressed with gzip, which only text may be: unpack it");
    if (start.starts_with("PK\3\4"))
        throw InputError(path + " is a zip archive, such as .npz: unpack it and name one array");
    if (start.starts_with("MATLAB"))
        throw InputError(path + " is an older MATLAB file: save it with -v7.3");
    // Neither has a mark, so only its name tells what a damaged one was.
    if (boost::iends_with(path, ".stl")) return stl_format;
    if (is_segy(start) || boost::iends_with(path, ".sgy") || boost::iends_with(path, ".segy"))
        return segy_format;
    throw InputError(path +
                     " is not a .npy, HDF5, netCDF, PNG, TIFF, SEG-Y, Esri ASCII or STL file; "
                     "describe a raw one as FILE:float32,little,481x141");
}

std::string chosen_dataset(const InputRequest& request, const InputFormat& format,
                           const std::function<bool(const std::string&)>& exists) {
    std::string name = request.dataset.empty() ? request.field : request.dataset;
    if (exists(name)) return name;
    std::vector<std::string> found = format.list(request);
    if (request.dataset.empty() && found.size() == 1) return found.front();
    if (found.empty())
        throw InputError(fmt::format("{} has no dataset '{}', nor any {}-D array of numbers",
                                     request.path, name, request.dims));
    constexpr std::size_t most = 12;
    if (found.size() > most) {
        found.resize(most);
        found.back() = "...";
    }
    throw InputError(fmt::format("{} has no dataset '{}': write FILE:DATASET with one of {}",
                                 request.path, name, fmt::join(found, ", ")));
}

void refuse_any_dataset(const InputRequest& request) {
    if (!request.dataset.empty())
        throw InputError(
            fmt::format("{} holds one array, and no dataset '{}'", request.path, request.dataset));
}

}  // namespace halogen::detail
