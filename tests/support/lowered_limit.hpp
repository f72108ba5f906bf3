#pragma once

#include <fstream>

#include <cxxtest/TestSuite.h>
#include <sys/resource.h>
#include <unistd.h>

namespace test {

/// As `ulimit -v`, until the end of the scope: the process may map only `room` more bytes.
class LoweredLimit {
public:
    explicit LoweredLimit(rlim_t room) {
        std::ifstream("/proc/self/statm") >> bytes_;
        bytes_ = bytes_ * sysconf(_SC_PAGESIZE) + room;
        TS_ASSERT_EQUALS(getrlimit(RLIMIT_AS, &before_), 0);
        const rlimit lowered{bytes_, before_.rlim_max};
        TS_ASSERT_EQUALS(setrlimit(RLIMIT_AS, &lowered), 0);
    }
    LoweredLimit(const LoweredLimit&) = delete;
    LoweredLimit& operator=(const LoweredLimit&) = delete;
    ~LoweredLimit() { setrlimit(RLIMIT_AS, &before_); }

    rlim_t bytes() const { return bytes_; }

private:
    rlimit before_{};
    rlim_t bytes_ = 0;
};

}  // namespace test
