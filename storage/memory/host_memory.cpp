#include <fstream>
#include <string>

#include <unistd.h>

#include <halogen/storage/memory/host_memory.hpp>

namespace halogen::detail {

Index host_memory_limit() {
    Index limit = Index{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
    // A container or a scheduler sets its limit on this process's control group, or one above it.
    std::string group;
    for (std::ifstream groups("/proc/self/cgroup"); std::getline(groups, group);) {
        if (!group.starts_with("0::/")) continue;
        for (group = "/sys/fs/cgroup" + group.substr(3); group != "/sys/fs";
             group.resize(group.rfind('/')))
            if (Index bytes = 0; std::ifstream(group + "/memory.max") >> bytes)
                limit = std::min(limit, bytes);
    }
    return limit;
}

}  // namespace halogen::detail
