// For LD_PRELOAD. An MPICH on UCX spins while it waits, so with more ranks than cores each message
// takes a time slice.

#include <dlfcn.h>
#include <sched.h>

extern "C" unsigned ucp_worker_progress(void* worker) {
    // RTLD_NEXT would not find a library that came with a Python extension.
    static const auto real = reinterpret_cast<unsigned (*)(void*)>(
        dlsym(dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD), "ucp_worker_progress"));
    const unsigned events = real(worker);
    if (events == 0) sched_yield();
    return events;
}
