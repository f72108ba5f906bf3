#include <algorithm>
#include <atomic>
#include <cctype>
#include <cstdlib>
#include <sstream>
#include <string_view>

#include <omp.h>

#include <halogen/core/runtime.hpp>
#include <halogen/fields/memory/parallel.hpp>
#include <halogen/simulators/planning/resources/thread_trial.hpp>

namespace halogen::detail {

/// OpenMP keeps the threads of its last team, so a later trial asks only for more.
struct LargestTeam {
    std::atomic<int> threads{1};
};

namespace {

/// 0 for the system's default.
std::size_t openmp_stack_bytes() {
    for (const char* name : {"OMP_STACKSIZE", "GOMP_STACKSIZE"}) {
        const char* text = std::getenv(name);
        if (text == nullptr) continue;
        std::size_t size = 0;
        unsigned char unit = 'k';
        std::istringstream(text) >> size >> unit;
        const auto power = std::string_view("bkmg").find(static_cast<char>(std::tolower(unit)));
        if (size > 0 && power != std::string_view::npos) return size << (10 * power);
    }
    return 0;
}

void* wait_at_gate(void* gate) {
    const std::shared_lock pass(*static_cast<std::shared_mutex*>(gate));
    return nullptr;
}

}  // namespace

ThreadTrial::ThreadTrial(int wanted) : possible_(wanted) {
    const int had = process_wide<LargestTeam>().threads;
    const int more = std::min(wanted, omp_get_thread_limit()) - had;
    if (more <= 0) return;
    held_.reserve(more + 1);
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) throw std::bad_alloc();
    // A size that is refused leaves the default, as it does for OpenMP.
    pthread_attr_setstacksize(&attributes, openmp_stack_bytes());
    gate_.lock();
    // One to spare, for the thread that writes files.
    for (pthread_t thread{}; std::ssize(held_) <= more &&
                             pthread_create(&thread, &attributes, wait_at_gate, &gate_) == 0;)
        held_.push_back(thread);
    pthread_attr_destroy(&attributes);
    if (held_.empty()) gate_.unlock();
    if (std::ssize(held_) <= more)
        possible_ = had + std::max(static_cast<int>(held_.size()) - 1, 0);
}

void ThreadTrial::release() {
    if (held_.empty()) return;
    gate_.unlock();
    for (const pthread_t thread : held_) pthread_join(thread, nullptr);
    held_.clear();
}

void ThreadTrial::start_team(int threads) {
    release();
    std::atomic<int>& largest = process_wide<LargestTeam>().threads;
    if (threads <= largest) return;
    in_parallel(threads, [](int /*part*/) {});
    largest = threads;
}

}  // namespace halogen::detail
