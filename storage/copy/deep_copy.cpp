#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/storage/copy/copy_axes.hpp>
#include <halogen/storage/copy/copy_plan.hpp>
#include <halogen/storage/copy/deep_copy.hpp>
#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/device/device.hpp>
#include <halogen/storage/memory/pool.hpp>
#include <halogen/storage/memory/shared_pool.hpp>

namespace halogen {
namespace detail {
namespace {

// Callers start CUDA first, so that at exit the pool ends before CUDA does.
Pool& staging_pool() {
    static const std::shared_ptr<Pool> held = shared_pool(Space::pinned, PoolUse::copies);
    return *held;
}

std::string shape_text(const AnyView& view) {
    return fmt::format("({})", fmt::join(view.extent, view.extent + view.rank, ", "));
}

bool has_no_elements(const AnyView& view) {
    return std::count(view.extent, view.extent + 4, 0) > 0;
}

/// copy_batch for elements of any size and alignment. A fill's element is at `value`.
void copy_elements(StridedCopy copy, const void* value, Space where, const Stream& stream) {
    const int word = 1 << std::countr_zero(static_cast<std::uintptr_t>(copy.element_size) |
                                           reinterpret_cast<std::uintptr_t>(copy.to) |
                                           reinterpret_cast<std::uintptr_t>(copy.from) | 8);
    const int words = copy.element_size / word;
    const bool rows_of_words = value == nullptr && has_dense_rows(copy);
    copy.element_size = word;
    for (int axis = 0; axis < 4; ++axis) {
        copy.to_stride[axis] *= words;
        copy.from_stride[axis] *= words;
    }
    if (rows_of_words) {
        copy.extent[0] *= words;
        copy.to_stride[0] = copy.from_stride[0] = 1;
        return copy_batch({&copy, 1}, where, stream);
    }
    // The first word of every element is one copy, the second word another, and so on.
    std::vector<StridedCopy> batch(words, copy);
    for (Index offset = 0; StridedCopy& part : batch) {
        part.to = static_cast<std::byte*>(copy.to) + offset;
        if (value != nullptr)
            std::memcpy(part.value, static_cast<const std::byte*>(value) + offset, word);
        else
            part.from = static_cast<const std::byte*>(copy.from) + offset;
        offset += word;
    }
    copy_batch(batch, where, stream);
}

/// A memcpy or a pitched copy.
void copy_with_engine([[maybe_unused]] const StridedCopy& copy,
                      [[maybe_unused]] const Stream& stream) {
#if HALOGEN_HAS_CUDA
    const auto bytes = [&](Index n) { return static_cast<std::size_t>(n * copy.element_size); };
    const std::size_t width = bytes(copy.extent[0]);
    const auto height = static_cast<std::size_t>(copy.extent[1]);
    if (last_axis(copy) == 0) {
        HALOGEN_CUDA_CHECK(cudaMemcpyAsync(copy.to, copy.from, width, cudaMemcpyDefault, stream));
    } else if (last_axis(copy) == 1) {
        const std::size_t to_pitch = bytes(copy.to_stride[1]);
        const std::size_t from_pitch = bytes(copy.from_stride[1]);
        HALOGEN_CUDA_CHECK(cudaMemcpy2DAsync(copy.to, to_pitch, copy.from, from_pitch, width,
                                             height, cudaMemcpyDefault, stream));
    } else {
        const auto pitched = [&](const void* data, const Index(&stride)[4]) {
            return cudaPitchedPtr{const_cast<void*>(data), bytes(stride[1]), width,
                                  static_cast<std::size_t>(stride[2] / stride[1])};
        };
        cudaMemcpy3DParms box{};
        box.dstPtr = pitched(copy.to, copy.to_stride);
        box.srcPtr = pitched(copy.from, copy.from_stride);
        box.extent = {width, height, static_cast<std::size_t>(copy.extent[2])};
        box.kind = cudaMemcpyDefault;
        HALOGEN_CUDA_CHECK(cudaMemcpy3DAsync(&box, stream));
    }
    if (stream.empty()) HALOGEN_CUDA_CHECK(cudaStreamSynchronize(nullptr));
#endif
}

/// Kernels cannot reach pageable memory, so each piece is packed into a pinned block.
void copy_staged(const StridedCopy& copy, bool uploads, const Stream& stream) {
    const Index limit = std::max<Index>(1, staging_bytes / copy.element_size);
    const Pool::Block block =
        detail::staging_pool().acquire(std::min(limit, element_count(copy)) * copy.element_size);
    stream.wait();
    for_each_piece(copy, limit, [&](const StridedCopy& piece) {
        StridedCopy pack = piece, unpack = piece;
        unpack.from = pack.to = block.data();
        Index stride = 1;
        for (int axis = 0; axis < 4; ++axis) {
            unpack.from_stride[axis] = pack.to_stride[axis] = stride;
            stride *= piece.extent[axis];
        }
        copy_elements(pack, nullptr, uploads ? Space::host : Space::device, stream);
        stream.wait();
        copy_elements(unpack, nullptr, uploads ? Space::device : Space::host, stream);
        stream.wait();
    });
}

}  // namespace

void copy_view(const AnyView& to, const AnyView& from, const Stream& stream) {
    if (!std::equal(to.extent, to.extent + 4, from.extent))
        throw Error(fmt::format("cannot copy a {} view of shape {} to a {} view of shape {}",
                                space_name(from.space), shape_text(from), space_name(to.space),
                                shape_text(to)));
    if (has_no_elements(to)) return;
    if (to.data == nullptr || from.data == nullptr)
        throw Error(fmt::format("cannot copy {} elements {} a null pointer", shape_text(to),
                                to.data == nullptr ? "to" : "from"));
    if (to.data == from.data && std::equal(to.stride, to.stride + 4, from.stride)) return;

    const auto [method, copy] = plan_copy(to, from);
    if (method != CopyMethod::host) require_device("copying device memory");
    switch (method) {
        case CopyMethod::host:
            stream.wait();
            return copy_elements(copy, nullptr, Space::host, stream);
        case CopyMethod::memcpy:
        case CopyMethod::pitched:
            return copy_with_engine(copy, stream);
        case CopyMethod::kernel:
            return copy_elements(copy, nullptr, Space::device, stream);
        case CopyMethod::staged:
            return copy_staged(copy, from.space == Space::host, stream);
    }
}

void fill_view(const AnyView& to, const void* element, const Stream& stream) {
    if (has_no_elements(to)) return;
    if (to.data == nullptr)
        throw Error(fmt::format("cannot fill {} elements at a null pointer", shape_text(to)));
    if (!needs_device(to.space)) stream.wait();
    copy_elements(plan_copy(to, AnyView{}).copy, element, to.space, stream);
}

void copy_bytes(void* to, Space to_space, const void* from, Space from_space, std::size_t bytes,
                const Stream& stream) {
    const auto as_view = [&](const void* data, Space space) {
        return AnyView{
            const_cast<void*>(data), space, 1, 1, {static_cast<Index>(bytes), 1, 1, 1}, {1}};
    };
    copy_view(as_view(to, to_space), as_view(from, from_space), stream);
}

}  // namespace detail

void release_staging_memory() {
    if (device_count() > 0) detail::staging_pool().trim();
}

}  // namespace halogen
