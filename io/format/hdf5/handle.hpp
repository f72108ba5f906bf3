#pragma once

// Owners and checked calls for HDF5's C API. Never installed: users do not see hdf5.h.

#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include <hdf5.h>

namespace halogen::detail::h5 {

/// HDF5 is not thread-safe, and output is written by a thread of its own. So hold a Lock around
/// every HDF5 call. Locks nest. On a thread that steps, never call MPI or a collective function
/// while holding one: another rank's writer may be waiting for this rank's.
class Lock {
public:
    Lock();

private:
    std::unique_lock<std::recursive_mutex> held_;
};

/// Throws Error, as "cannot WHAT: " and the cause from HDF5's error stack.
[[noreturn]] void fail(std::string_view what);

/// Passes on the result of an HDF5 call unless it is negative. `what` reads "open the dataset".
template <class Status>
Status check(Status status, std::string_view what) {
    if (status < 0) fail(what);
    return status;
}

/// Owns an identifier of any kind: file, group, dataset, attribute, space, type or property list.
/// It takes the Lock itself to close.
class Handle {
public:
    Handle() = default;
    /// Throws as `check` if the call that gave `id` failed.
    Handle(hid_t id, std::string_view what) : id_(check(id, what)) {}
    Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
    Handle& operator=(Handle other) noexcept {
        std::swap(id_, other.id_);
        return *this;
    }
    ~Handle();

    operator hid_t() const { return id_; }
    bool is_open() const { return id_ >= 0; }
    /// Closes now, and throws if that fails, as it can for what has been written to.
    void close();

private:
    hid_t id_ = H5I_INVALID_HID;
};

/// File access that takes no file lock, so that no reader can make a run fail, and that gives all
/// metadata checksums.
Handle file_access();

/// For this process alone, read-only.
Handle open_file(const std::string& path);
Handle create_file(const std::string& path);

/// Whether `parent` has a link `name`. All groups on the way to it must exist.
bool exists(hid_t parent, const std::string& name);
Handle open_group(hid_t parent, const std::string& name);
Handle open_dataset(hid_t parent, const std::string& name);
/// Its attributes keep the order in which they are made.
Handle create_group(hid_t parent, const std::string& name);

}  // namespace halogen::detail::h5
