#include <bit>
#include <string_view>

#include <dlfcn.h>

#include <halogen/core/runtime.hpp>
#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/device/device.hpp>
#include <halogen/storage/device/ipc.hpp>
#include <halogen/storage/memory/allocation.hpp>

namespace halogen::detail {

#if HALOGEN_HAS_CUDA

struct ExportedMemory : IpcMemory {
    Allocation allocation;
};

struct SpareExports {
    std::mutex mutex;
    std::multimap<std::pair<int, Index>, IpcMemory*> by_device_and_size;
};

namespace {

/// CUDA exports whole pages of 2 MiB. Larger sizes are rounded up by at most a quarter, so that a
/// block is likely to suit a later request too.
Index export_size(Index bytes) {
    const auto quarter = static_cast<Index>(std::bit_floor<std::uint64_t>(bytes) / 4);
    const Index unit = std::max(quarter, Index{2} << 20);
    return ceil_div(std::max<Index>(bytes, 1), unit) * unit;
}

IpcMemory* make_export(Index bytes) {
    auto made = std::make_unique<ExportedMemory>();
    for (const int i : {0, 1}) {
        cudaEvent_t event = nullptr;
        HALOGEN_CUDA_CHECK(
            cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
        made->events[i].reset(event);
        cudaIpcEventHandle_t handle{};
        HALOGEN_CUDA_CHECK(cudaIpcGetEventHandle(&handle, event));
        made->handles.events[i] = std::bit_cast<IpcHandles::Handle>(handle);
    }
    made->allocation = Allocation(Space::device, bytes);
    made->data = static_cast<std::byte*>(made->allocation.data());
    cudaIpcMemHandle_t handle{};
    HALOGEN_CUDA_CHECK(cudaIpcGetMemHandle(&handle, made->data));
    made->handles.memory = std::bit_cast<IpcHandles::Handle>(handle);
    made->bytes = bytes;
    return made.release();
}

}  // namespace

std::shared_ptr<IpcMemory> export_memory(Index bytes) {
    auto& spare = process_wide<SpareExports>();
    const int device = current_device();
    IpcMemory* memory = nullptr;
    {
        const std::scoped_lock lock(spare.mutex);
        auto& kept = spare.by_device_and_size;
        const auto least = kept.lower_bound({device, bytes});
        if (least != kept.end() && least->first <= std::pair{device, 2 * export_size(bytes)})
            memory = kept.extract(least).mapped();
    }
    return {memory != nullptr ? memory : make_export(export_size(bytes)),
            [&spare, device](IpcMemory* unused) {
                const std::scoped_lock lock(spare.mutex);
                spare.by_device_and_size.insert({{device, unused->bytes}, unused});
            }};
}

std::shared_ptr<IpcMemory> open_memory(const IpcHandles& handles) {
    std::shared_ptr<IpcMemory> opened(new IpcMemory, [](IpcMemory* unused) {
        if (unused->data != nullptr) ignore_cuda(cudaIpcCloseMemHandle(unused->data));
        delete unused;
    });
    void* data = nullptr;
    HALOGEN_CUDA_CHECK(cudaIpcOpenMemHandle(
        &data, std::bit_cast<cudaIpcMemHandle_t>(handles.memory), cudaIpcMemLazyEnablePeerAccess));
    opened->data = static_cast<std::byte*>(data);
    for (const int i : {0, 1}) {
        cudaEvent_t event = nullptr;
        HALOGEN_CUDA_CHECK(
            cudaIpcOpenEventHandle(&event, std::bit_cast<cudaIpcEventHandle_t>(handles.events[i])));
        opened->events[i].reset(event);
    }
    return opened;
}

std::uint64_t device_identity() {
    cudaDeviceProp device{};
    HALOGEN_CUDA_CHECK(cudaGetDeviceProperties(&device, current_device()));
    return std::hash<std::string_view>{}({device.uuid.bytes, sizeof device.uuid.bytes}) | 1;
}

// cudaGetDevice gives 0 both for GPU 0 and for no choice at all. The driver's context tells which.
int device_in_use() {
    if (const int device = current_device(); device != 0) return device;
    static const auto get_context = reinterpret_cast<int (*)(void**)>(
        dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), "cuCtxGetCurrent"));
    void* context = nullptr;
    return get_context != nullptr && get_context(&context) == 0 && context != nullptr ? 0 : -1;
}

#else

std::shared_ptr<IpcMemory> export_memory(Index) { throw_no_device("sharing device memory"); }
std::shared_ptr<IpcMemory> open_memory(const IpcHandles&) {
    throw_no_device("sharing device memory");
}
std::uint64_t device_identity() { throw_no_device("naming a device"); }
int device_in_use() { return -1; }

#endif

}  // namespace halogen::detail
