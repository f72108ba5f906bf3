#pragma once

#include <array>
#include <cstddef>
#include <string>

#include <halogen/storage/device/errors.hpp>

namespace halogen {

/// Whether this build of Halogen has CUDA.
constexpr bool has_cuda() noexcept { return HALOGEN_HAS_CUDA != 0; }

/// The visible GPUs: 0 without CUDA or a driver. Loads the driver, but makes no context.
int device_count() noexcept;

/// As 1000 * major + 10 * minor; 0 where there is none.
int driver_version() noexcept;
int runtime_version() noexcept;

// All that follows throws NoDevice where there is no GPU, or none of that index.

struct DeviceInfo {
    std::string name;
    int compute_major = 0, compute_minor = 0;
    int multiprocessors = 0;
    int warp_size = 0;
    int max_threads_per_block = 0;
    int max_threads_per_multiprocessor = 0;
    std::array<int, 3> max_block_size{}, max_grid_size{};
    std::size_t shared_memory_per_block = 0;
    std::size_t shared_memory_per_block_opt_in = 0;  ///< For a kernel that asks for more.
    std::size_t shared_memory_per_multiprocessor = 0;
    std::size_t l2_bytes = 0;
    std::size_t total_memory = 0;
    bool unified_addressing = false;
};

DeviceInfo device_info(int device);

struct DeviceMemory {
    std::size_t free = 0, total = 0;
};

/// The current device's bytes.
DeviceMemory device_memory();

/// Each thread has its own current device, at first 0.
int current_device();
void set_current_device(int device);

/// Makes a device current until the end of the scope.
class ScopedDevice {
public:
    explicit ScopedDevice(int device);
    ~ScopedDevice();  // NOLINT(performance-trivially-destructible): only without CUDA.
    ScopedDevice(const ScopedDevice&) = delete;
    ScopedDevice& operator=(const ScopedDevice&) = delete;

private:
    [[maybe_unused]] int previous_;  // Unused without CUDA.
};

namespace detail {

/// Why CUDA shows no GPU, where that is a fault. Empty if it shows some, or if there simply is no
/// GPU or no driver.
std::string device_fault();

/// Throws NoDevice, with the reason why there is none. `what` is the subject of "needs a GPU".
[[noreturn]] void throw_no_device(const char* what);

inline void require_device(const char* what) {
    if (device_count() == 0) throw_no_device(what);
}

}  // namespace detail
}  // namespace halogen
