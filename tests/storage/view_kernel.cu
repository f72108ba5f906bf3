#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/storage.hpp>

#include "view_kernel.hpp"

namespace {

using Cells = halogen::View<int, 2, halogen::Space::device, halogen::Layout::strided>;

__global__ void number_row(Cells cells) {
    const auto row = subview(cells, halogen::all, blockIdx.x);
    row(threadIdx.x) = static_cast<int>(threadIdx.x + 100 * blockIdx.x);
}

}  // namespace

void number_cells(Cells cells, const halogen::Stream& stream) {
    number_row<<<cells.extent(1), cells.extent(0), 0, stream>>>(cells);
    HALOGEN_CUDA_CHECK(cudaGetLastError());
}
