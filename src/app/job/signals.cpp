#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <system_error>
#include <thread>

#include <unistd.h>

#include <halogen/app/job/signals.hpp>
#include <halogen/core/runtime.hpp>

namespace halogen::detail {

struct SignalState {
    // For the handler, which any thread may run.
    std::atomic<int> last = 0;
    std::atomic<std::int64_t> first_interrupt_ms = 0;
    std::atomic<pid_t> process = 0;

    std::mutex mutex;                        ///< For all below.
    void (*handler)(int) = nullptr;          ///< Each shared object has its own.
    std::map<int, struct sigaction> before;  ///< Of the signals that were given that handler.
    int jobs = 0;
    bool is_exiting = false;
};

namespace {

constexpr std::array stop_signals{SIGUSR1, SIGTERM, SIGINT};
constexpr std::chrono::seconds time_to_exit{5};

SignalState& signal_state() { return process_wide<SignalState>(); }

/// Some programs, such as timeout, deliver one interrupt twice.
bool is_second_interrupt() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const std::int64_t ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
    std::int64_t first = 0;
    return !signal_state().first_interrupt_ms.compare_exchange_strong(first, ms) &&
           ms - first >= 1000;
}

void note_signal(int signal) {
    signal_state().last = signal;
    const bool in_forked_child = getpid() != signal_state().process;
    if (!in_forked_child && !(signal == SIGINT && is_second_interrupt())) return;
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

/// Needs the mutex. `before` may be null.
void catch_signal(int signal, struct sigaction* before) {
    struct sigaction action{};
    action.sa_handler = signal_state().handler;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, before);
}

/// Needs the mutex. A handler that the program has set meanwhile stays.
void give_back(int signal) {
    SignalState& state = signal_state();
    const auto held = state.before.extract(signal);
    struct sigaction now{};
    if (held && sigaction(signal, nullptr, &now) == 0 && now.sa_handler == state.handler)
        sigaction(signal, &held.mapped(), nullptr);
}

void note_exit() {
    if (getpid() != signal_state().process) return;
    const std::scoped_lock lock(signal_state().mutex);
    signal_state().is_exiting = true;
}

/// Delivers a signal that has arrived since `job` ended, unless the process is exiting or has
/// started another job.
void stop_putting_off(int job) {
    SignalState& state = signal_state();
    const std::scoped_lock lock(state.mutex);
    if (state.is_exiting || state.jobs != job) return;
    for (const int signal : stop_signals) give_back(signal);
    if (const int signal = state.last.exchange(0)) kill(getpid(), signal);
}

}  // namespace

StopSignals::StopSignals() {
    SignalState& state = signal_state();
    const std::scoped_lock lock(state.mutex);
    if (state.jobs++ == 0) std::atexit(note_exit);
    for (const int signal : stop_signals) give_back(signal);
    // A log or a report that outgrows `ulimit -f` is then only a failed write.
    if (struct sigaction now{}; sigaction(SIGXFSZ, nullptr, &now) == 0 && now.sa_handler == SIG_DFL)
        std::signal(SIGXFSZ, SIG_IGN);
    state.first_interrupt_ms = 0;
    state.process = getpid();
    state.handler = note_signal;
    for (const int signal : stop_signals) catch_signal(signal, &state.before[signal]);
}

StopSignals::~StopSignals() {
    SignalState& state = signal_state();
    std::unique_lock lock(state.mutex);
    for (const int signal : stop_signals)
        if (const auto held = state.before.find(signal);
            held != state.before.end() && held->second.sa_handler != SIG_DFL)
            give_back(signal);
    state.last = 0;
    if (state.before.empty()) return;
    const int job = state.jobs;
    lock.unlock();
    try {
        std::thread([job] {
            std::this_thread::sleep_for(time_to_exit);
            stop_putting_off(job);
        }).detach();
    } catch (const std::system_error&) {
        stop_putting_off(job);
    }
}

void StopSignals::reclaim() {
    const std::scoped_lock lock(signal_state().mutex);
    catch_signal(SIGUSR1, nullptr);
}

void StopSignals::release() {
    const std::scoped_lock lock(signal_state().mutex);
    for (const int signal : stop_signals) give_back(signal);
}

int StopSignals::received() { return signal_state().last; }

const char* StopSignals::name(int signal) {
    return signal == SIGUSR1 ? "SIGUSR1" : signal == SIGTERM ? "SIGTERM" : "SIGINT";
}

}  // namespace halogen::detail
