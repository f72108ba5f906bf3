#include <halogen/core/numerics/half.hpp>
#include <halogen/storage/copy/copy_axes.hpp>
#include <halogen/storage/copy/word_copy.hpp>
#include <halogen/storage/cuda_check.hpp>

namespace halogen::detail {
namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned thread_words = 4;
constexpr unsigned block_words = block_threads * thread_words;

/// The kernel's one parameter. Each copy has as many blocks as its size calls for.
template <int Capacity>
struct Batch {
    int count;
    unsigned first_block[Capacity + 1];
    WordCopy copies[Capacity];
};

// A launch pays for all of its parameter, used or not. Before CUDA 12.1 the limit is 4 KiB.
constexpr int small_capacity = 30;
constexpr int large_capacity = CUDART_VERSION >= 12010 ? 240 : small_capacity;
static_assert(sizeof(Batch<small_capacity>) <= 4096 && sizeof(Batch<large_capacity>) <= 32764,
              "A batch must fit in a kernel's parameters.");

template <class Word>
__device__ __forceinline__ Word word_of(std::uint64_t pattern) {
    if constexpr (sizeof(Word) == 16) {
        const auto low = static_cast<unsigned>(pattern);
        const auto high = static_cast<unsigned>(pattern >> 32);
        return Word{low, high, low, high};
    } else {
        return static_cast<Word>(pattern);
    }
}

// All loads come before the first store, so that their latencies overlap.
template <class Word, class To = Word, class Real = void>
__device__ __forceinline__ void copy_words(const WordCopy& copy, unsigned first) {
    Word words[thread_words]{};
    Index places[thread_words]{};
#pragma unroll
    for (unsigned i = 0; i < thread_words; ++i) {
        const unsigned word = first + i * block_threads;
        if (word >= copy.words) continue;
        const WordCopy::Offsets offsets = copy.offsets_of(word);
        places[i] = offsets.to;
        if (copy.from == nullptr)
            words[i] = word_of<Word>(copy.pattern);
        else
            words[i] = *reinterpret_cast<const Word*>(copy.from + offsets.from);
    }
    if constexpr (!std::is_void_v<Real>) {
        Real constant;
        memcpy(&constant, &copy.pattern, sizeof constant);
        const Real sign = copy.conversion == Conversion::add ? 1 : -1;
#pragma unroll
        for (Word& word : words) word = constant + sign * static_cast<Real>(word);
    } else if constexpr (std::is_integral_v<Word>) {
        const Word sign =
            copy.conversion == Conversion::negate ? Word{1} << (8 * sizeof(Word) - 1) : 0;
#pragma unroll
        for (Word& word : words) word ^= sign;
    }
#pragma unroll
    for (unsigned i = 0; i < thread_words; ++i)
        if (first + i * block_threads < copy.words)
            *reinterpret_cast<To*>(copy.to + places[i]) = words[i];
}

template <int Capacity>
__global__ void __launch_bounds__(block_threads)
    copy_kernel(const __grid_constant__ Batch<Capacity> batch) {
    int low = 0;
    for (int high = batch.count; high - low > 1;) {
        const int middle = (low + high) / 2;
        if (batch.first_block[middle] <= blockIdx.x)
            low = middle;
        else
            high = middle;
    }
    const WordCopy& copy = batch.copies[low];
    const unsigned first = (blockIdx.x - batch.first_block[low]) * block_words + threadIdx.x;
    if (copy.conversion == Conversion::half_to_float) return copy_words<Half, float>(copy, first);
    if (copy.conversion == Conversion::float_to_half) return copy_words<float, Half>(copy, first);
    if (copy.conversion == Conversion::add || copy.conversion == Conversion::subtract_from)
        return copy.word_size == 2   ? copy_words<Half, Half, float>(copy, first)
               : copy.word_size == 4 ? copy_words<float, float, float>(copy, first)
                                     : copy_words<double, double, double>(copy, first);
    // clang-format off
    switch (copy.word_size) {
        case 1:  return copy_words<std::uint8_t>(copy, first);
        case 2:  return copy_words<std::uint16_t>(copy, first);
        case 4:  return copy_words<std::uint32_t>(copy, first);
        case 8:  return copy_words<std::uint64_t>(copy, first);
        default: return copy_words<uint4>(copy, first);
    }
    // clang-format on
}

template <int Capacity>
void launch_in_batches(std::span<const StridedCopy> copies, cudaStream_t stream) {
    Batch<Capacity> batch{};
    const auto launch = [&] {
        void* arguments[] = {&batch};
        const dim3 blocks(batch.first_block[batch.count]), threads(block_threads);
        HALOGEN_CUDA_CHECK(
            cudaLaunchKernel(copy_kernel<Capacity>, blocks, threads, arguments, 0, stream));
        batch.count = 0;
    };
    for (const StridedCopy& copy : copies) {
        if (is_empty(copy)) continue;
        for_each_piece(merge_axes(copy), WordCopy::max_words, [&](const StridedCopy& piece) {
            const int i = batch.count++;
            batch.copies[i] = make_word_copy(piece);
            batch.first_block[i + 1] =
                batch.first_block[i] + ceil_div(batch.copies[i].words, block_words);
            if (batch.count == Capacity) launch();
        });
    }
    if (batch.count > 0) launch();
}

}  // namespace

void launch_copies(std::span<const StridedCopy> copies, const Stream& stream) {
    if (copies.size() <= std::size_t{small_capacity})
        launch_in_batches<small_capacity>(copies, stream);
    else
        launch_in_batches<large_capacity>(copies, stream);
}

}  // namespace halogen::detail
