#include <atomic>
#include <cstdlib>
#include <limits>

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <halogen/core/geometry/coord.hpp>
#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/device/device.hpp>
#include <halogen/storage/memory/allocation.hpp>
#include <halogen/storage/memory/host_memory.hpp>

namespace halogen::detail {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

std::atomic<std::uint64_t> cuda_allocations{0};

std::size_t whole_units(std::size_t bytes, std::size_t unit) {
    return ceil_div(bytes, unit) * unit;
}

std::size_t host_bytes(int page_count_name) {
    return static_cast<std::size_t>(sysconf(page_count_name)) *
           static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

std::size_t free_bytes(Space space) {
    return needs_device(space) ? device_memory().free : host_bytes(_SC_AVPHYS_PAGES);
}

// The system would grant some larger requests, only to kill the process or stall the GPU later.
std::size_t largest_request(Space space) {
    if (space == Space::device) return std::numeric_limits<std::ptrdiff_t>::max();
    if (space == Space::managed) return free_bytes(space);
    static const std::size_t physical = host_bytes(_SC_PHYS_PAGES);
    return physical;
}

OutOfMemory refusal(Space space, std::size_t bytes) {
    const std::size_t free = free_bytes(space);
    const auto limit = tightest_process_limit(space);
    // Aligning takes up to two huge pages more.
    const bool met = limit && limit->left - std::min(limit->left, 2 * huge_page) < bytes;
    if (met && (limit->left < free || !needs_device(space)))
        return {space, bytes, limit->left,
                fmt::format(" under this process's limit of {} KiB on {}", limit->bytes / 1024,
                            limit->name)};
    if (space == Space::host && bytes <= free)
        return {
            space, bytes, free,
            ", but the system commits or maps no more (vm.overcommit_memory, vm.max_map_count)"};
    return {space, bytes, free};
}

bool is_from_cuda(Space space) { return space != Space::host && device_count() > 0; }

// Large blocks are mapped directly, because malloc may return pages that were touched before.
void* allocate_host(std::size_t bytes) {
    if (bytes < huge_page)
        return std::aligned_alloc(memory_alignment, whole_units(bytes, memory_alignment));

    const std::size_t length = whole_units(bytes, huge_page);
    void* const mapped = mmap(nullptr, length + huge_page, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    const auto address = reinterpret_cast<std::uintptr_t>(mapped);
    const std::size_t lead = whole_units(address, huge_page) - address;
    std::byte* const start = static_cast<std::byte*>(mapped) + lead;
    if (lead > 0) munmap(mapped, lead);
    munmap(start + length, huge_page - lead);
    madvise(start, length, MADV_HUGEPAGE);  // Only advice: ordinary pages work too.
    return start;
}

void free_host(void* data, std::size_t bytes) noexcept {
    if (bytes < huge_page)
        std::free(data);
    else
        munmap(data, whole_units(bytes, huge_page));
}

#if HALOGEN_HAS_CUDA

void* allocate_cuda(Space space, std::size_t bytes) {
    void* data = nullptr;
    try {
        if (space == Space::device) HALOGEN_CUDA_CHECK(cudaMalloc(&data, bytes));
        if (space == Space::managed) HALOGEN_CUDA_CHECK(cudaMallocManaged(&data, bytes));
        if (space == Space::pinned)
            HALOGEN_CUDA_CHECK(
                cudaHostAlloc(&data, bytes, cudaHostAllocPortable | cudaHostAllocMapped));
    } catch (const CudaError& error) {
        if (error.code() != cudaErrorMemoryAllocation) throw;
        return nullptr;
    }
    ++cuda_allocations;
    return data;
}

void free_cuda(Space space, void* data) noexcept {
    ignore_cuda(space == Space::pinned ? cudaFreeHost(data) : cudaFree(data));
}

#else

void* allocate_cuda(Space, std::size_t) { throw_no_device("this memory"); }
void free_cuda(Space, void*) noexcept {}

#endif

}  // namespace

Allocation::Allocation(Space space, std::size_t bytes) : size_(bytes), space_(space) {
    if (bytes == 0) return;
    if (space == Space::device) require_device("device memory");
    if (space == Space::managed) require_device("managed memory");
    if (bytes <= largest_request(space))
        data_ = is_from_cuda(space) ? allocate_cuda(space, bytes) : allocate_host(bytes);
    if (data_ == nullptr) throw refusal(space, bytes);
}

Allocation::~Allocation() {
    if (data_ == nullptr) return;
    if (is_from_cuda(space_))
        free_cuda(space_, data_);
    else
        free_host(data_, size_);
}

std::uint64_t allocation_count() noexcept { return cuda_allocations; }

}  // namespace halogen::detail
