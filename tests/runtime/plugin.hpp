#pragma once

// A model in a shared object, behind an interface that needs nothing of Halogen.

#include <memory>
#include <stdexcept>
#include <string>

#include <dlfcn.h>

namespace test {

/// A simulator of 1000 cells, each of which grows by the plugin's rate a step.
class PluginRun {
public:
    virtual ~PluginRun() = default;
    /// Takes a step and queues its snapshot, without waiting for the file.
    virtual void step() = 0;
    /// Waits for the files, and gives the sum of the cells over the rate.
    virtual double finish() = 0;
    virtual const void* host_pool() = 0;
};

class Plugin {
public:
    virtual ~Plugin() = default;
    virtual std::unique_ptr<PluginRun> start(const std::string& folder, bool on_gpu) = 0;
    virtual const void* runtime() = 0;
    /// Something that this shared object has of its own.
    virtual const void* own_static() = 0;
    virtual std::shared_ptr<void> writer_thread() = 0;
    virtual std::shared_ptr<void> lock_hdf5() = 0;
};

/// As Python opens an extension. It is closed again at once, which must do no harm.
inline Plugin& open_plugin(const char* path) {
    void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw std::runtime_error(dlerror());
    Plugin* plugin = reinterpret_cast<Plugin* (*)()>(dlsym(library, "plugin"))();
    dlclose(library);
    return *plugin;
}

}  // namespace test
