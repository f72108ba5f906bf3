#pragma once

#include <string>
#include <type_traits>

#include <dlfcn.h>

#include <halogen/core/error.hpp>

namespace halogen::detail {

/// A format's library is loaded only for a file that needs it: netCDF alone brings forty more, and
/// an HDF5 of its own, which every rank of every run would load.
class SharedLibrary {
public:
    SharedLibrary(const char* path, const std::string& file, const std::string& package)
        : handle_(dlopen(path, RTLD_NOW)) {
        if (handle_ == nullptr) throw InputError(file + " needs " + package + ": " + dlerror());
    }

    void* symbol(const char* name) const {
        void* found = dlsym(handle_, name);
        if (found == nullptr) throw InputError(dlerror());
        return found;
    }

private:
    void* handle_;  ///< It stays loaded.
};

/// A member of a class that derives from SharedLibrary.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares that name.
#define HALOGEN_LOADED(name) \
    decltype(&::name) name = reinterpret_cast<decltype(&::name)>(symbol(#name))
/// Likewise, for a library whose header the build does not have, with the function's type.
#define HALOGEN_IMPORTED(name, ...)        \
    std::add_pointer_t<__VA_ARGS__> name = \
        reinterpret_cast<std::add_pointer_t<__VA_ARGS__>>(symbol(#name))
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace halogen::detail
