#pragma once

#include <cstdlib>
#include <string>

#include <cxxtest/TestSuite.h>
#include <dlfcn.h>
#include <unistd.h>

namespace test {

/// Skips the test without NCCL. Otherwise it has NCCL take each rank for a host, so that they may
/// share a GPU, and talk over loopback.
inline void need_nccl() {
    if (dlopen("libnccl.so.2", RTLD_NOW) == nullptr) TS_SKIP("there is no NCCL");
    setenv("NCCL_HOSTID", std::to_string(getpid()).c_str(), 1);
}

}  // namespace test
