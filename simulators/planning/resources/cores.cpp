#include <cerrno>
#include <cstring>
#include <memory>
#include <set>

#include <fmt/format.h>
#include <hwloc.h>
#include <omp.h>
#include <unistd.h>

#include <halogen/core/error.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/simulators/planning/resources/cores.hpp>

static_assert(HWLOC_API_VERSION >= 0x20100, "Halogen needs hwloc 2.1 or later.");

namespace halogen::detail {

/// The node's cores, and nothing else: no caches or devices.
class Topology {
public:
    Topology() {
        hwloc_topology_t made = nullptr;
        check(hwloc_topology_init(&made), "hwloc_topology_init");
        handle_.reset(made);
        // All of them, since each rank may have a control group of its own.
        check(hwloc_topology_set_flags(made, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED),
              "hwloc_topology_set_flags");
        check(hwloc_topology_set_all_types_filter(made, HWLOC_TYPE_FILTER_KEEP_NONE),
              "hwloc_topology_set_all_types_filter");
        check(hwloc_topology_set_type_filter(made, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL),
              "hwloc_topology_set_type_filter");
        // That component visits every CPU, busy or not. This fails where there is none to leave
        // out.
        hwloc_topology_set_components(made, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
        check(hwloc_topology_load(made), "hwloc_topology_load");
    }

    std::vector<int> core_of_each_cpu() const {
        std::vector<int> first(cpu_count());
        for (int cpu = 0; cpu < std::ssize(first); ++cpu) {
            const hwloc_obj* unit = hwloc_get_pu_obj_by_os_index(handle_.get(), cpu);
            const bool has_core = unit != nullptr && unit->parent->type == HWLOC_OBJ_CORE;
            first[cpu] = has_core ? hwloc_bitmap_first(unit->parent->cpuset) : cpu;
        }
        return first;
    }

    /// Of the calling thread for 0, else of a process's main thread. None if that is out of reach.
    CpuUsers binding(pid_t process) const {
        const std::unique_ptr<hwloc_bitmap_s, Free> set(hwloc_bitmap_alloc());
        if (!set) throw std::bad_alloc();
        CpuUsers users(cpu_count());
        if (process == 0)
            check(hwloc_get_cpubind(handle_.get(), set.get(), HWLOC_CPUBIND_THREAD),
                  "hwloc_get_cpubind");
        else if (hwloc_get_proc_cpubind(handle_.get(), process, set.get(), HWLOC_CPUBIND_THREAD) !=
                 0)
            return users;
        for (int cpu = 0; cpu < std::ssize(users); ++cpu)
            users[cpu] = hwloc_bitmap_isset(set.get(), cpu);
        return users;
    }

private:
    struct Free {
        void operator()(hwloc_topology* topology) const { hwloc_topology_destroy(topology); }
        void operator()(hwloc_bitmap_s* set) const { hwloc_bitmap_free(set); }
    };

    static void check(int status, const char* call) {
        if (status != 0) throw Error(fmt::format("{} failed: {}", call, std::strerror(errno)));
    }

    int cpu_count() const {
        return hwloc_bitmap_last(hwloc_topology_get_complete_cpuset(handle_.get())) + 1;
    }

    std::unique_ptr<hwloc_topology, Free> handle_;
};

int Bindings::count_cores(const CpuUsers& users) const {
    std::set<int> cores;
    for (std::size_t cpu = 0; cpu < std::min(users.size(), core_of.size()); ++cpu)
        if (users[cpu] > 0) cores.insert(core_of[cpu]);
    return static_cast<int>(cores.size());
}

Bindings read_bindings() {
    const Topology& topology = process_wide<Topology>();
    Bindings bindings{topology.binding(0), topology.binding(getppid()),
                      topology.core_of_each_cpu()};
    // LLVM's OpenMP has a place even where it binds nothing: the CPUs that it found at its start.
    if (omp_get_proc_bind() == omp_proc_bind_false) return bindings;
    // Where OpenMP binds threads, it has narrowed this thread's own set to its first place.
    for (int place = 0; place < omp_get_num_places(); ++place) {
        std::vector<int> cpus(omp_get_place_num_procs(place));
        omp_get_place_proc_ids(place, cpus.data());
        for (const int cpu : cpus)
            if (cpu < std::ssize(bindings.own)) bindings.own[cpu] = 1;
    }
    return bindings;
}

}  // namespace halogen::detail
