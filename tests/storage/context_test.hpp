#pragma once

#include <dlfcn.h>

#include "helpers.hpp"

class ContextGpuTest : public CxxTest::TestSuite {
public:
    void test_host_work_makes_no_context() {
        need_gpu();
        {
            const NvtxRange range("host work");
            const Stream stream(nullptr);
            Event event(nullptr);
            HostBuffer<int> a(1 << 20, 1), b = a;
            deep_copy(a.view(8, 8), b.view<Layout::right>(8, 8), stream);
            Pool pool(Space::host);
            pool.acquire(100).release_after(stream);
            event.record(stream);
            stream.wait_for(event);
            stream.wait();
        }
        TS_ASSERT(!has_context());
        const Stream stream;
        TS_ASSERT(has_context());
    }

private:
    // Asked of the driver, since asking the runtime could make one.
    static bool has_context() {
        void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
        const auto get_state = reinterpret_cast<int (*)(int, unsigned*, int*)>(
            dlsym(driver, "cuDevicePrimaryCtxGetState"));
        unsigned flags = 0;
        int active = 0;
        TS_ASSERT(get_state != nullptr && get_state(0, &flags, &active) == 0);
        return active != 0;
    }
};
