#include <cstdlib>
#include <filesystem>
#include <type_traits>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <halogen/core/runtime.hpp>
#include <halogen/io/input/raster/gdal_file.hpp>
#include <halogen/io/input/raster/gdal_library.hpp>

namespace halogen::detail {
namespace {

const GdalLibrary& gdal_for(const std::string& path) {
    try {
        return process_wide<GdalLibrary>();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", path, error.what()));
    }
}

bool lies_beside(const std::string& path, const char* suffix) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path + suffix, ignored);
}

/// A name that GDAL cannot take for a URL, a subdataset or one of its /vsi file systems.
std::string local_name(const std::string& path) {
    const std::string name = std::filesystem::absolute(path);
    return name.starts_with("/vsi") ? "/." + name : name;
}

/// All that GDAL may see of the file's folder: the file, its .aux.xml and its world file.
std::vector<std::string> sidecars_of(const std::filesystem::path& path) {
    const std::string ending = path.extension(), stem = path.stem(), name = path.filename();
    std::vector<std::string> found{name};
    if (lies_beside(path, ".aux.xml")) found.push_back(name + ".aux.xml");
    for (const std::string& world : {std::string(".tfw"), std::string(".wld"), ending + "w"})
        for (const std::string& spelt : {world, boost::to_upper_copy(world)})
            if (lies_beside(path.parent_path() / stem, spelt.c_str()))
                found.push_back(stem + spelt);
    return found;
}

RasterBand describe_band(const GdalLibrary& gdal, void* handle) {
    const auto number = [&](double (*get)(void*, int*)) {
        int is_set = 0;
        const double value = get(handle, &is_set);
        return is_set != 0 ? std::optional(value) : std::nullopt;
    };
    std::string type = gdal.GDALGetDataTypeName(gdal.GDALGetRasterDataType(handle));
    if (type == "Byte") {
        const char* kind = gdal.GDALGetMetadataItem(handle, "PIXELTYPE", "IMAGE_STRUCTURE");
        type = kind != nullptr && std::string_view(kind) == "SIGNEDBYTE" ? "int8" : "uint8";
    }
    return {handle,
            nullptr,
            boost::to_lower_copy(type),
            gdal.GDALGetRasterColorInterpretation(handle) == GdalLibrary::alpha_band,
            number(gdal.GDALGetRasterScale),
            number(gdal.GDALGetRasterOffset),
            number(gdal.GDALGetRasterNoDataValue)};
}

}  // namespace

/// While it lasts, GDAL is quiet on this thread, and has these settings whatever the user's are.
class GdalFile::Call {
public:
    explicit Call(const GdalFile& file)
        : gdal_(gdal_for(file.path_)),
          path_(file.path_),
          // Without an .aux.xml, GDAL would try an .aux file with all its drivers.
          settings_{{{"GDAL_PAM_ENABLED", file.has_aux_xml_ ? "YES" : "NO"},
                     {"GTIFF_IGNORE_READ_ERRORS", "NO"},
                     {"AAIGRID_DATATYPE", "Float64"},
                     {"CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO"},
                     {"CPL_VSIL_GZIP_SAVE_INFO", "NO"}}} {
        for (const auto& [key, value] : settings_) gdal_.CPLSetThreadLocalConfigOption(key, value);
        gdal_.CPLPushErrorHandler(gdal_.CPLQuietErrorHandler);
        gdal_.CPLErrorReset();
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() {
        gdal_.CPLPopErrorHandler();
        for (const auto& setting : settings_)
            gdal_.CPLSetThreadLocalConfigOption(setting.first, nullptr);
    }

    const GdalLibrary* operator->() const { return &gdal_; }

    /// Many of GDAL's functions report a failure only as its last error.
    void check(bool is_well = true, const char* suffix = "") const {
        if (!is_well || gdal_.CPLGetLastErrorType() >= GdalLibrary::failure)
            throw InputError(fmt::format("{}{} is truncated or damaged: {}", path_, suffix,
                                         gdal_.CPLGetLastErrorMsg()));
    }

private:
    const GdalLibrary& gdal_;
    const std::string& path_;
    std::array<std::pair<const char*, const char*>, 5> settings_;
};

GdalFile::GdalFile(std::string path, const std::string& name, const char* driver)
    : path_(std::move(path)), has_aux_xml_(lies_beside(path_, ".aux.xml")) {
    const Call gdal(*this);
    if (has_aux_xml_) {  // GDAL would pass over a damaged one, and with it the scale.
        const std::unique_ptr<void, void (*)(void*)> tree(
            gdal->CPLParseXMLFile(local_name(path_ + ".aux.xml").c_str()), gdal->CPLDestroyXMLNode);
        gdal.check(tree != nullptr, ".aux.xml");
    }
    const std::vector<std::string> names = sidecars_of(path_);
    std::vector<const char*> sidecars(names.size() + 1);
    for (std::size_t i = 0; i < names.size(); ++i) sidecars[i] = names[i].c_str();
    const std::array<const char*, 2> drivers{driver, nullptr};
    void* dataset =
        gdal->GDALOpenEx(name.c_str(), GdalLibrary::open_raster | GdalLibrary::open_verbosely,
                         drivers.data(), nullptr, sidecars.data());
    if (dataset != nullptr) dataset_ = {dataset, gdal->GDALClose};
    gdal.check(dataset != nullptr && gdal->GDALGetRasterCount(dataset) > 0);
    size_ = {gdal->GDALGetRasterXSize(dataset), gdal->GDALGetRasterYSize(dataset), 1};
    for (int band = 1; band <= gdal->GDALGetRasterCount(dataset); ++band)
        bands_.push_back(describe_band(gdal_for(path_), gdal->GDALGetRasterBand(dataset, band)));
    gdal->GDALGetBlockSize(bands_[0].handle, &block_.x, &block_.y);
}

GdalFile GdalFile::tiff(const std::string& path) {
    GdalFile file(path, local_name(path), "GTiff");
    file.find_masks(true);
    return file;
}

GdalFile GdalFile::tiff_page(const std::string& path, int directory) {
    return {path, fmt::format("GTIFF_DIR:{}:{}", directory, local_name(path)), "GTiff"};
}

GdalFile GdalFile::esri(const std::string& path, bool is_compressed, int skipped) {
    std::string name = (is_compressed ? "/vsigzip/" : "") + local_name(path);
    if (skipped > 0) name = fmt::format("/vsisubfile/{},{}", skipped, name);
    if ((is_compressed || skipped > 0) && lies_beside(path, ".aux.xml"))
        throw InputError(path +
                         " has an .aux.xml, which GDAL reads only beside plain text: unpack the "
                         "grid, and save it without a byte order mark");
    GdalFile file(path, name, "AAIGrid");
    file.find_masks(false);
    return file;
}

void GdalFile::find_masks(bool may_hold_one) {
    if (lies_beside(path_, ".msk")) {
        const GdalFile masks(path_ + ".msk", local_name(path_ + ".msk"), "GTiff");
        if (masks.size_ != size_) throw InputError(masks.path_ + " is not the size of its image");
        mask_dataset_ = masks.dataset_;
        for (std::size_t i = 0; i < bands_.size(); ++i)
            bands_[i].mask = masks.bands_[std::min(i, masks.bands_.size() - 1)].handle;
        return;
    }
    if (!may_hold_one) return;
    // In its search for a mask, GDAL would open that file with all its drivers.
    if (!metadata("OVERVIEW_FILE", "OVERVIEWS").empty())
        throw InputError(path_ + " refers to another file as its OVERVIEW_FILE: remove that item");
    const Call gdal(*this);
    for (RasterBand& band : bands_) {
        const int flags = gdal->GDALGetMaskFlags(band.handle);
        if ((flags & (GdalLibrary::mask_all_valid | GdalLibrary::mask_of_alpha)) == 0 &&
            flags != GdalLibrary::mask_of_no_data)
            band.mask = gdal->GDALGetMaskBand(band.handle);
    }
    gdal.check();
}

std::string GdalFile::metadata(const char* key, const char* domain) const {
    const Call gdal(*this);
    const char* text = gdal->GDALGetMetadataItem(dataset_.get(), key, domain);
    return text != nullptr ? text : "";
}

std::vector<int> GdalFile::pages() const {
    const Call gdal(*this);
    constexpr std::string_view start = "GTIFF_DIR:";
    std::vector<int> directories;
    while (true) {
        const std::string key = fmt::format("SUBDATASET_{}_NAME", directories.size() + 1);
        const char* name = gdal->GDALGetMetadataItem(dataset_.get(), key.c_str(), "SUBDATASETS");
        gdal.check();
        if (name == nullptr || !std::string_view(name).starts_with(start)) return directories;
        directories.push_back(static_cast<int>(std::strtol(name + start.size(), nullptr, 10)));
    }
}

std::optional<std::array<double, 6>> GdalFile::transform() const {
    const Call gdal(*this);
    std::array<double, 6> numbers{};
    if (gdal->GDALGetGeoTransform(dataset_.get(), numbers.data()) != 0) return std::nullopt;
    return numbers;
}

std::string GdalFile::unit() const {
    const Call gdal(*this);
    void* map = gdal->GDALGetSpatialRef(dataset_.get());
    if (map != nullptr && gdal->OSRIsGeographic(map) != 0) return "degrees";
    if (map == nullptr || gdal->OSRIsProjected(map) == 0) return "";
    const double metres = gdal->OSRGetLinearUnits(map, nullptr);
    return metres == 1 ? "m" : fmt::format("{} m", metres);
}

template <class T>
std::vector<T> GdalFile::read(void* band, const Box& pixels) const {
    constexpr int type = std::is_floating_point_v<T> ? GdalLibrary::float64
                         : std::is_signed_v<T>       ? GdalLibrary::int64
                                                     : GdalLibrary::uint64;
    const Call gdal(*this);
    const Coord size = pixels.size();
    std::vector<T> values(pixels.count());
    gdal.check(gdal->GDALRasterIO(band, 0, pixels.low.x, pixels.low.y, size.x, size.y,
                                  values.data(), size.x, size.y, type, 0, 0) == 0);
    return values;
}

template std::vector<double> GdalFile::read(void*, const Box&) const;
template std::vector<std::int64_t> GdalFile::read(void*, const Box&) const;
template std::vector<std::uint64_t> GdalFile::read(void*, const Box&) const;

void GdalFile::limit_cache() const {
    // Left alone, GDAL keeps up to 5% of the machine's memory in each rank. One block always fits,
    // so that an image in a single strip is decoded only once.
    constexpr double spare_bytes = 16 << 20;
    const double block_bytes = 8. * block_.x * block_.y * static_cast<double>(bands_.size());
    const Call gdal(*this);
    if (static_cast<double>(gdal->GDALGetCacheUsed64()) <= spare_bytes + block_bytes) return;
    for (const RasterBand& band : bands_)
        for (void* handle : {band.handle, band.mask})
            if (handle != nullptr) gdal.check(gdal->GDALFlushRasterCache(handle) == 0);
}

}  // namespace halogen::detail
