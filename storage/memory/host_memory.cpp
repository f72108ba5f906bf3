#include <fstream>

#include <sys/resource.h>
#include <unistd.h>

#include <halogen/storage/memory/host_memory.hpp>

namespace halogen::detail {

Index host_memory_limit(const std::string& root) {
    Index limit = Index{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
    // A container or a scheduler sets its limit on this process's control group, or one above it.
    // In a container, the mount may start at that group.
    const auto climb = [&](const char* mount, std::string group, const char* file) {
        for (group += '/'; !group.empty();) {
            group.resize(group.rfind('/'));
            const std::string path = (root + mount).append(group).append(file);
            if (Index bytes = 0; std::ifstream(path) >> bytes) limit = std::min(limit, bytes);
        }
    };
    // Each line is ID:CONTROLLERS:GROUP. Version 2 names no controllers.
    std::ifstream groups(root + "/proc/self/cgroup");
    for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                             std::getline(groups, controllers, ':') &&
                                             std::getline(groups, group);) {
        if (!group.starts_with('/')) continue;
        if (controllers.empty()) climb("/sys/fs/cgroup", group, "/memory.max");
        if (("," + controllers + ",").find(",memory,") != std::string::npos)
            climb("/sys/fs/cgroup/memory", group, "/memory.limit_in_bytes");
    }
    return limit;
}

std::optional<ProcessLimit> tightest_process_limit(Space space) {
    std::size_t mapped = 0, other = 0, data = 0;  // In pages.
    std::ifstream("/proc/self/statm") >> mapped >> other >> other >> other >> other >> data;
    std::optional<ProcessLimit> tightest;
    const auto consider = [&](auto resource, std::size_t pages, const char* name) {
        rlimit limit{};
        if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
        const std::size_t bytes = limit.rlim_cur, used = pages * sysconf(_SC_PAGESIZE);
        const std::size_t left = bytes - std::min(bytes, used);
        if (!tightest || left < tightest->left) tightest = ProcessLimit{name, bytes, left};
    };
    // CUDA takes host addresses for device memory too.
    consider(RLIMIT_AS, mapped, "address space (ulimit -v)");
    if (space == Space::host) consider(RLIMIT_DATA, data, "data (ulimit -d)");
    return tightest;
}

}  // namespace halogen::detail
