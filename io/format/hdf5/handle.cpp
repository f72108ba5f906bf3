#include <cstdlib>
#include <cstring>
#include <system_error>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/io/format/hdf5/handle.hpp>

namespace halogen::detail::h5 {
namespace {

struct Hdf5Mutex : std::recursive_mutex {};

/// Keeps the innermost entry of the error stack, which names the cause.
herr_t keep_cause(unsigned depth, const H5E_error2_t* entry, void* cause) {
    if (depth == 0 && entry->desc != nullptr) *static_cast<std::string*>(cause) = entry->desc;
    return 0;
}

}  // namespace

Lock::Lock() : held_(process_wide<Hdf5Mutex>()) {
    // Errors become exceptions. Said once, since any HDF5 call clears the error stack, but on each
    // thread, since a thread-safe HDF5 has a stack for each.
    [[maybe_unused]] thread_local const herr_t quiet = H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

void fail(std::string_view what) {
    std::string cause = "HDF5 gives no reason";
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_cause, &cause);
    H5Eclear2(H5E_DEFAULT);
    // A failed system call comes with several lines of buffer addresses and times.
    constexpr std::string_view mark = "errno = ";
    if (const auto at = cause.find(mark); at != std::string::npos)
        cause = std::generic_category().message(
            static_cast<int>(std::strtol(&cause[at + mark.size()], nullptr, 10)));
    throw Error(fmt::format("cannot {}: {}", what, cause));
}

Handle::~Handle() {
    if (!is_open()) return;
    const Lock lock;
    H5Idec_ref(id_);
}

void Handle::close() {
    if (!is_open()) return;
    const Lock lock;
    check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)), "close the file");
}

Handle file_access() {
    Handle access(H5Pcreate(H5P_FILE_ACCESS), "make a property list");
    check(H5Pset_file_locking(access, false, true), "turn off file locks");
    check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110), "choose a format");
    return access;
}

Handle open_file(const std::string& path) {
    const Handle access = file_access();
    check(H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST), "choose a format");
    return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, access), "open it as HDF5"};
}

Handle create_file(const std::string& path) {
    return {H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, file_access()), "create the file"};
}

bool exists(hid_t parent, const std::string& name) {
    return check(H5Lexists(parent, name.c_str(), H5P_DEFAULT), "look for '" + name + "'") > 0;
}

Handle open_group(hid_t parent, const std::string& name) {
    return {H5Gopen2(parent, name.c_str(), H5P_DEFAULT), "open the group '" + name + "'"};
}

Handle open_dataset(hid_t parent, const std::string& name) {
    return {H5Dopen2(parent, name.c_str(), H5P_DEFAULT), "open the dataset '" + name + "'"};
}

Handle create_group(hid_t parent, const std::string& name) {
    const Handle creation(H5Pcreate(H5P_GROUP_CREATE), "make a property list");
    check(H5Pset_attr_creation_order(creation, H5P_CRT_ORDER_TRACKED), "order attributes");
    return {H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT),
            "create the group '" + name + "'"};
}

}  // namespace halogen::detail::h5
