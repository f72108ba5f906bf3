#include <variant>

#include <halogen/core/runtime.hpp>
#include <halogen/io/writer/writer_thread.hpp>

namespace halogen::detail {

std::shared_ptr<WriterThread> WriterThread::shared() {
    auto& running = process_wide<SharedByKey<std::monostate, WriterThread>>();
    if (auto thread = running.find({})) return thread;
    return running.share({}, std::make_shared<WriterThread>());
}

void WriterThread::wait_until_idle() {
    const auto thread = process_wide<SharedByKey<std::monostate, WriterThread>>().find({});
    if (!thread) return;
    std::unique_lock lock(thread->mutex_);
    thread->changed_.wait(lock, [&, last = thread->pushed_] { return thread->done_ >= last; });
}

WriterThread::~WriterThread() {
    {
        const std::lock_guard guard(mutex_);
        stopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

WriterThread::Ticket WriterThread::push(std::function<void()> task, std::size_t bytes) {
    const std::lock_guard guard(mutex_);
    tasks_.push_back({std::move(task), bytes});
    held_ += bytes;
    changed_.notify_all();
    return ++pushed_;
}

void WriterThread::wait(Ticket ticket) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return done_ >= ticket; });
}

void WriterThread::wait_until_holding(std::size_t bytes) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return held_ <= bytes; });
}

void WriterThread::serve() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [&] { return stopping_ || !tasks_.empty(); });
        if (tasks_.empty()) return;
        Task task = std::move(tasks_.front());
        tasks_.pop_front();
        lock.unlock();
        task.run();
        task.run = nullptr;
        lock.lock();
        held_ -= task.bytes;
        ++done_;
        changed_.notify_all();
    }
}

}  // namespace halogen::detail
