#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/device/device.hpp>
#include <halogen/storage/device/event.hpp>
#include <halogen/storage/device/stream.hpp>

namespace halogen {

#if HALOGEN_HAS_CUDA

void detail::DestroyHandle::operator()(CUstream_st* stream) const noexcept {
    ignore_cuda(cudaStreamDestroy(stream));
}

Stream::Stream(Priority priority) {
    if (device_count() == 0) return;
    int level = 0;
    if (priority == Priority::high) {
        int lowest = 0;
        HALOGEN_CUDA_CHECK(cudaDeviceGetStreamPriorityRange(&lowest, &level));
    }
    cudaStream_t stream = nullptr;
    HALOGEN_CUDA_CHECK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, level));
    reset(stream);
}

bool Stream::done() const { return empty() || HALOGEN_CUDA_READY(cudaStreamQuery(get())); }

void Stream::wait() const {
    if (!empty()) HALOGEN_CUDA_CHECK(cudaStreamSynchronize(get()));
}

void Stream::wait_for(const Event& event) const {
    if (empty() || event.empty())
        event.wait();
    else
        HALOGEN_CUDA_CHECK(cudaStreamWaitEvent(get(), event, cudaEventWaitDefault));
}

#else

void detail::DestroyHandle::operator()(CUstream_st*) const noexcept {}
Stream::Stream(Priority) {}
bool Stream::done() const { return true; }
void Stream::wait() const {}
void Stream::wait_for(const Event&) const {}

#endif

}  // namespace halogen
