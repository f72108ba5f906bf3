// The formats whose libraries this build lacks.

#include <halogen/core/error.hpp>
#include <halogen/io/input/formats/segy/gather.hpp>
#include <halogen/io/input/formats/stored_array.hpp>

namespace halogen::detail {
namespace {

[[noreturn, maybe_unused]] void lack(const std::string& file, const std::string& package) {
    throw InputError(file + " needs a library that this build lacks: install " + package +
                     ", and build Halogen from its sources");
}

}  // namespace

#ifndef HALOGEN_NETCDF
const InputFormat netcdf_format{
    "classic netCDF",
    [](const InputRequest& r) -> std::unique_ptr<StoredArray> { lack(r.path, "libnetcdf-dev"); }};
#endif
#ifndef HALOGEN_SEGYIO
const InputFormat segy_format{"SEG-Y", [](const InputRequest& r) -> std::unique_ptr<StoredArray> {
                                  lack(r.path, "libsegyio-dev");
                              }};
void write_segy(const std::string& path, const Gathered& /*gather*/) {
    lack(path, "libsegyio-dev");
}
#endif

}  // namespace halogen::detail
