#include <halogen/simulators/stepping/step_choice.hpp>
#include <halogen/storage/cuda_check.hpp>

namespace halogen::detail {
namespace {

__global__ void choose_step_kernel(DeviceStretch* state, Stretch stretch, int i) {
    if (i > 0) stretch = state->stretch;
    if (stretch.take_step(state->least)) {
        state->least = no_limit;
        state->times[i] = stretch.clock.time_at(stretch.step);
    }
    state->stretch = stretch;
}

}  // namespace

void choose_step_on_device(DeviceStretch* state, const Stretch& first, int i, CUstream_st* stream) {
    choose_step_kernel<<<1, 1, 0, stream>>>(state, first, i);
    HALOGEN_CUDA_CHECK(cudaGetLastError());
}

}  // namespace halogen::detail
