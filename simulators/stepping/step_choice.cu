#include <halogen/simulators/stepping/step_choice.hpp>
#include <halogen/storage/cuda_check.hpp>

namespace halogen::detail {
namespace {

__global__ void choose_step_kernel(DeviceSequence* state, StepSequence sequence, int i) {
    if (i > 0) sequence = state->sequence;
    if (sequence.take_step(state->least)) {
        state->least = no_limit;
        state->times[i] = sequence.clock.time_at(sequence.step);
    }
    state->sequence = sequence;
}

}  // namespace

void choose_step_on_device(DeviceSequence* state, const StepSequence& first, int i,
                           CUstream_st* stream) {
    choose_step_kernel<<<1, 1, 0, stream>>>(state, first, i);
    HALOGEN_CUDA_CHECK(cudaGetLastError());
}

}  // namespace halogen::detail
