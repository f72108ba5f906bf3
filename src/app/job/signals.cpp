#include <atomic>
#include <cstdint>
#include <ctime>

#include <halogen/app/job/signals.hpp>

namespace halogen::detail {
namespace {

constexpr std::array signals{SIGUSR1, SIGTERM, SIGINT};

// Any thread may run the handler.
std::atomic<int> last_signal = 0;
std::atomic<std::int64_t> first_interrupt_ms = 0;

void note_signal(int signal) {
    last_signal = signal;
    if (signal != SIGINT) return;
    // Some programs, such as timeout, deliver one interrupt twice.
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const std::int64_t ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
    std::int64_t first = 0;
    if (first_interrupt_ms.compare_exchange_strong(first, ms) || ms - first < 1000) return;
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
}

}  // namespace

StopSignals::StopSignals() {
    last_signal = 0;
    first_interrupt_ms = 0;
    struct sigaction action{};
    action.sa_handler = note_signal;
    action.sa_flags = SA_RESTART;
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &action, &before_[i]);
}

StopSignals::~StopSignals() {
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &before_[i], nullptr);
}

int StopSignals::received() { return last_signal; }

const char* StopSignals::name(int signal) {
    return signal == SIGUSR1 ? "SIGUSR1" : signal == SIGTERM ? "SIGTERM" : "SIGINT";
}

}  // namespace halogen::detail
