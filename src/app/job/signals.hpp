#pragma once

#include <array>
#include <csignal>

namespace halogen::detail {

/// While it lives, SIGUSR1, SIGTERM and SIGINT are noted and do not end the process. Ctrl-C again,
/// a second or more later, does.
class StopSignals {
public:
    StopSignals();
    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;
    ~StopSignals();

    /// The last one to arrive at this process, or 0.
    static int received();
    static const char* name(int signal);

private:
    std::array<struct sigaction, 3> before_{};
};

}  // namespace halogen::detail
