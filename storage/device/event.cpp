#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/device/device.hpp>
#include <halogen/storage/device/event.hpp>

namespace halogen {

#if HALOGEN_HAS_CUDA

void detail::DestroyHandle::operator()(CUevent_st* event) const noexcept {
    ignore_cuda(cudaEventDestroy(event));
}

Event::Event(Timing timing) {
    if (device_count() == 0) return;
    const unsigned flags = timing == Timing::on ? cudaEventDefault : cudaEventDisableTiming;
    cudaEvent_t event = nullptr;
    HALOGEN_CUDA_CHECK(cudaEventCreateWithFlags(&event, flags));
    reset(event);
}

void Event::record(const Stream& stream) {
    if (!empty()) HALOGEN_CUDA_CHECK(cudaEventRecord(get(), stream));
}

bool Event::done() const { return empty() || HALOGEN_CUDA_READY(cudaEventQuery(get())); }

void Event::wait() const {
    if (!empty()) HALOGEN_CUDA_CHECK(cudaEventSynchronize(get()));
}

double seconds_between(const Event& start, const Event& stop) {
    if (start.empty() || stop.empty()) return 0;
    start.wait();
    stop.wait();
    float milliseconds = 0;
    HALOGEN_CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds / 1e3;
}

#else

void detail::DestroyHandle::operator()(CUevent_st*) const noexcept {}
Event::Event(Timing) {}
void Event::record(const Stream&) {}
bool Event::done() const { return true; }
void Event::wait() const {}
double seconds_between(const Event&, const Event&) { return 0; }

#endif

}  // namespace halogen
