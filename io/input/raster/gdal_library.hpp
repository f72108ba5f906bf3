#pragma once

#include <cstdint>
#include <string>

#include <halogen/io/input/formats/shared_library.hpp>

namespace halogen::detail {

/// The part of GDAL's C interface that Halogen uses. It is the same in all versions from 3.4 on,
/// and is declared here so that installing GDAL is enough, without building Halogen again.
struct GdalLibrary : SharedLibrary {
    // From gdal.h and cpl_error.h.
    static constexpr unsigned open_raster = 0x02, open_verbosely = 0x40;
    static constexpr int float64 = 7, uint64 = 12, int64 = 13;
    static constexpr int mask_all_valid = 1, mask_of_alpha = 4, mask_of_no_data = 8;
    static constexpr int alpha_band = 6, failure = 3;

    GdalLibrary()
        : SharedLibrary(installed_name().c_str(), "reading it",
                        "GDAL 3.4 or later (on Debian and Ubuntu, install gdal-bin)") {
        // Python's osgeo package shares the library, and registers no driver if it finds any.
        GDALAllRegister();
    }

    using Texts = const char* const*;
    using Handler = void(int, int, const char*);
    HALOGEN_IMPORTED(CPLQuietErrorHandler, Handler);
    HALOGEN_IMPORTED(CPLPushErrorHandler, void(Handler*));
    HALOGEN_IMPORTED(CPLPopErrorHandler, void());
    HALOGEN_IMPORTED(CPLErrorReset, void());
    HALOGEN_IMPORTED(CPLGetLastErrorType, int());
    HALOGEN_IMPORTED(CPLGetLastErrorMsg, const char*());
    HALOGEN_IMPORTED(CPLSetThreadLocalConfigOption, void(const char*, const char*));
    HALOGEN_IMPORTED(CPLParseXMLFile, void*(const char*));
    HALOGEN_IMPORTED(CPLDestroyXMLNode, void(void*));
    HALOGEN_IMPORTED(GDALAllRegister, void());
    HALOGEN_IMPORTED(GDALOpenEx, void*(const char*, unsigned, Texts, Texts, Texts));
    HALOGEN_IMPORTED(GDALClose, void(void*));
    HALOGEN_IMPORTED(GDALGetRasterXSize, int(void*));
    HALOGEN_IMPORTED(GDALGetRasterYSize, int(void*));
    HALOGEN_IMPORTED(GDALGetRasterCount, int(void*));
    HALOGEN_IMPORTED(GDALGetRasterBand, void*(void*, int));
    HALOGEN_IMPORTED(GDALGetMetadataItem, const char*(void*, const char*, const char*));
    HALOGEN_IMPORTED(GDALGetGeoTransform, int(void*, double*));
    HALOGEN_IMPORTED(GDALGetSpatialRef, void*(void*));
    HALOGEN_IMPORTED(OSRIsGeographic, int(void*));
    HALOGEN_IMPORTED(OSRIsProjected, int(void*));
    HALOGEN_IMPORTED(OSRGetLinearUnits, double(void*, char**));
    HALOGEN_IMPORTED(GDALGetBlockSize, void(void*, int*, int*));
    HALOGEN_IMPORTED(GDALGetRasterDataType, int(void*));
    HALOGEN_IMPORTED(GDALGetDataTypeName, const char*(int));
    HALOGEN_IMPORTED(GDALGetRasterColorInterpretation, int(void*));
    HALOGEN_IMPORTED(GDALGetRasterScale, double(void*, int*));
    HALOGEN_IMPORTED(GDALGetRasterOffset, double(void*, int*));
    HALOGEN_IMPORTED(GDALGetRasterNoDataValue, double(void*, int*));
    HALOGEN_IMPORTED(GDALGetMaskFlags, int(void*));
    HALOGEN_IMPORTED(GDALGetMaskBand, void*(void*));
    HALOGEN_IMPORTED(GDALRasterIO,
                     int(void*, int, int, int, int, int, void*, int, int, int, int, int));
    HALOGEN_IMPORTED(GDALGetCacheUsed64, long long());
    HALOGEN_IMPORTED(GDALFlushRasterCache, int(void*));

private:
    /// The library's number rises with each minor version: 3.4 is 30.
    static std::string installed_name() {
        constexpr int oldest = 30, newest = 60;
        for (int number = newest; number >= oldest; --number)
            if (std::string name = "libgdal.so." + std::to_string(number);
                dlopen(name.c_str(), RTLD_NOW) != nullptr)
                return name;
        return "libgdal.so";
    }
};

}  // namespace halogen::detail
