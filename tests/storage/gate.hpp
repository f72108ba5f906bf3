#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include <halogen/storage/cuda_check.hpp>
#include <halogen/storage/device/stream.hpp>

/// Keeps a stream busy until opened. It gives way after a while, so a wrong wait cannot hang.
class Gate {
public:
    explicit Gate(const halogen::Stream& stream) : stream_(stream) {
#if HALOGEN_HAS_CUDA
        HALOGEN_CUDA_CHECK(cudaLaunchHostFunc(stream, hold, this));
#endif
    }
    ~Gate() {
        open();
        stream_.wait();
    }

    void open() { open_ = true; }

private:
    static void hold(void* gate) {
        for (int i = 0; i < 10'000 && !static_cast<Gate*>(gate)->open_; ++i)
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }

    const halogen::Stream& stream_;
    std::atomic<bool> open_{false};
};
