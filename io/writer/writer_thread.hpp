#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace halogen::detail {

/// Runs tasks in order, beside the threads that step. A process has one: its tasks hold the HDF5
/// lock through collective calls, so two simulators' tasks must run in one order on all ranks.
class WriterThread {
public:
    using Ticket = std::uint64_t;

    /// The thread ends with its last holder.
    static std::shared_ptr<WriterThread> shared();

    /// Returns once all tasks so far have run.
    static void wait_until_idle();

    WriterThread() = default;
    WriterThread(const WriterThread&) = delete;
    WriterThread& operator=(const WriterThread&) = delete;
    ~WriterThread();

    /// `task` must not throw. It holds `bytes` of the output buffer until it has been destroyed.
    Ticket push(std::function<void()> task, std::size_t bytes);
    /// Returns once that task has run and been destroyed; at once for ticket 0.
    void wait(Ticket ticket);
    /// Returns once the tasks hold at most `bytes`.
    void wait_until_holding(std::size_t bytes);

private:
    struct Task {
        std::function<void()> run;
        std::size_t bytes = 0;
    };

    void serve();

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Task> tasks_;
    Ticket pushed_ = 0, done_ = 0;
    std::size_t held_ = 0;
    bool stopping_ = false;
    std::thread thread_{&WriterThread::serve, this};
};

}  // namespace halogen::detail
