// For LD_PRELOAD. An MPICH on UCX spins while it waits, so with more ranks than cores each message
// takes a time slice.

#include <dlfcn.h>
#include <sched.h>

extern "C" unsigned ucp_worker_progress(void* worker) {
    static const auto real =
        reinterpret_cast<unsigned (*)(void*)>(dlsym(RTLD_NEXT, "ucp_worker_progress"));
    const unsigned events = real(worker);
    if (events == 0) sched_yield();
    return events;
}
