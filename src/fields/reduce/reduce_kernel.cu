#include <halogen/fields/reduce/reducer.hpp>
#include <halogen/storage/cuda_check.hpp>

namespace halogen::detail {
namespace {

constexpr int warp_size = 32, warps = 8;
constexpr int segment = 1024;  ///< The cells of a row that a warp takes at a time.
constexpr int in_flight = 8;   ///< Loads a thread.

struct SpillToShared {
    ExactSum* sum;

    HALOGEN_FN void operator()(double rest) const { sum->add_atomically(rest); }
};

/// `segments` has one cell for each segment of each row of the box.
template <class T, int Most>
__global__ void __launch_bounds__(warp_size* warps)
    reduce_kernel(KindsAtOnce kinds, FieldView view, Box box, Box segments, Box whole_grid,
                  Totals* totals) {
    // As words, since shared memory cannot hold a type with a constructor.
    __shared__ Index words[Most][ExactSum::word_count];
    const int thread = static_cast<int>(threadIdx.y * warp_size + threadIdx.x);
    for (int k = 0; k < Most && thread < ExactSum::word_count; ++k) words[k][thread] = 0;
    __syncthreads();

    auto partials = [&]<int... K>(std::integer_sequence<int, K...>) {
        return std::array{
            Partial(kinds.kinds[K], SpillToShared{reinterpret_cast<ExactSum*>(words[K])})...};
    }(std::make_integer_sequence<int, Most>{});
    const Index count = segments.count();
    for (Index i = Index{blockIdx.x} * warps + threadIdx.y; i < count;
         i += Index{gridDim.x} * warps) {
        Coord first = position_in(segments, i);
        first.x = box.low.x + first.x * segment;
        const int width = min(segment, box.high.x - first.x);
        const Index cell = index_in(whole_grid, first);
        const T* row = static_cast<const T*>(view.data) + view.layout.index(first);
        for (int component = 0; component < view.components;
             ++component, row += view.layout.plane) {
            for (int x = static_cast<int>(threadIdx.x); x < width; x += warp_size * in_flight) {
                T values[in_flight];
#pragma unroll
                for (int k = 0; k < in_flight; ++k)
                    values[k] = row[min(x + k * warp_size, width - 1)];
#pragma unroll
                for (int kind = 0; kind < Most; ++kind)
#pragma unroll
                    for (int k = 0; k < in_flight; ++k)
                        if (kind < kinds.count && x + k * warp_size < width)
                            partials[kind].add(values[k], cell + x + Index{k} * warp_size);
            }
        }
    }

#pragma unroll
    for (int kind = 0; kind < Most; ++kind) {
        long long least = partials[kind].finish();
        for (int lanes = warp_size / 2; lanes > 0; lanes /= 2)
            least = min(least, __shfl_xor_sync(~0U, least, lanes));
        if (threadIdx.x == 0 && least != no_key)
            atomicMin(reinterpret_cast<long long*>(&totals[kind].least), least);
    }
    __syncthreads();
    for (int kind = 0; kind < kinds.count && thread < ExactSum::word_count; ++kind)
        if (words[kind][thread] != 0) totals[kind].sum.add_atomically(thread, words[kind][thread]);
}

}  // namespace

void reduce_on_device(const KindsAtOnce& kinds, const FieldView& view, const Box& box,
                      const Box& whole_grid, Totals* totals, const Stream& stream) {
    constexpr Index most_blocks = 2048;
    const Box segments = with_range(box, 0, 0, ceil_div(box.size().x, segment));
    const auto blocks =
        static_cast<unsigned>(std::min(ceil_div<Index>(segments.count(), warps), most_blocks));
    const auto launch = [&]<class T, int Most>(const KindsAtOnce& some, Totals* own) {
        reduce_kernel<T, Most><<<blocks, dim3(warp_size, warps), 0, stream>>>(
            some, view, box, segments, whole_grid, own);
    };
    with_stored_type(view.type, [&]<class T>(T) {
        // Other types are too rare to be worth nvcc's time for a second kernel.
        if constexpr (std::is_floating_point_v<T>)
            if (kinds.count > 1)
                return launch.template operator()<T, KindsAtOnce::most>(kinds, totals);
        for (int i = 0; i < kinds.count; ++i)
            launch.template operator()<T, 1>({{kinds.kinds[i]}, 1}, totals + i);
    });
    HALOGEN_CUDA_CHECK(cudaGetLastError());
}

}  // namespace halogen::detail
