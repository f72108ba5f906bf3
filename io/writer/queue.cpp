#include <algorithm>
#include <chrono>

#include <halogen/core/runtime.hpp>
#include <halogen/io/writer/output_buffer.hpp>
#include <halogen/io/writer/queue.hpp>
#include <halogen/storage/device/profiler.hpp>
#include <halogen/storage/memory/host_memory.hpp>

namespace halogen {
namespace {

struct ChosenOutputBuffer {
    std::atomic<std::size_t> bytes = 0;
};

}  // namespace

void set_output_buffer(std::size_t bytes) {
    detail::process_wide<ChosenOutputBuffer>().bytes = bytes;
}

namespace detail {

OutputSwitches& output_switches() { return process_wide<OutputSwitches>(); }

std::shared_ptr<OutputQueue> OutputQueue::of(const Communicator& stepping) {
    // A live queue shares its communicator, so no other can come to have that handle.
    auto& queues = process_wide<SharedByKey<MPI_Comm, OutputQueue>>();
    if (auto queue = queues.find(stepping.handle())) return queue;
    return queues.share(stepping.handle(), std::make_shared<OutputQueue>(stepping));
}

OutputQueue::OutputQueue(const Communicator& stepping)
    : stepping_(stepping),
      writing_(stepping.handle()),
      default_buffer_bytes_(host_memory_limit() / 8 / stepping.node().size()),
      thread_(mpi_allows_threads() ? WriterThread::shared() : nullptr) {}

std::size_t OutputQueue::buffer_bytes() const {
    const std::size_t chosen = process_wide<ChosenOutputBuffer>().bytes;
    return chosen == 0 ? default_buffer_bytes_ : chosen;
}

std::size_t OutputQueue::slab_bytes() const {
    // Half the buffer, so that one slab can be copied while another is written.
    return std::min({output_switches().slab_bytes, buffer_bytes() / 2, std::size_t{1} << 30});
}

OutputQueue::Backlog OutputQueue::add_backlog(std::function<void()> hand_on) {
    Backlog backlog = std::make_shared<const std::function<void()>>(std::move(hand_on));
    backlogs_.push_back(backlog);
    return backlog;
}

void OutputQueue::collect_backlogs() {
    std::erase_if(backlogs_, [](const auto& backlog) { return backlog.expired(); });
    for (const auto& backlog : backlogs_) (*backlog.lock())();
}

void OutputQueue::open_batch() {
    std::shift_left(batch_ends_.begin(), batch_ends_.end(), 1);
    batch_ends_.back() = last_;
    if (thread_) thread_->wait(batch_ends_.front());
    throw_if_failed();
}

void OutputQueue::make_room(std::size_t bytes) {
    const std::size_t buffer = buffer_bytes();
    if (thread_) thread_->wait_until_holding(buffer - std::min(bytes, buffer));
}

void OutputQueue::push(std::function<void()> task, std::size_t bytes) {
    auto guarded = [this, task = std::move(task)] {
        if (failed_) return;
        const NvtxRange range("halogen: write");
        try {
            task();
        } catch (...) {
            failure_ = std::current_exception();
            failed_ = true;
        }
    };
    if (thread_)
        last_ = thread_->push(std::move(guarded), bytes);
    else
        guarded();
}

void OutputQueue::wait() {
    if (thread_) thread_->wait(last_);
}

void OutputQueue::finish() {
    wait();
    throw_if_failed();
}

void OutputQueue::throw_if_failed() {
    if (stepping_.reduce(failed_ ? 1 : 0, MPI_MAX) == 0) return;
    wait();  // This rank's writer may not have got so far.
    stepping_.agree([&] {
        if (failed_) std::rethrow_exception(failure_);
    });
}

void OutputQueue::agree(const std::function<void()>& work) const {
    std::exception_ptr failure;
    try {
        work();
    } catch (...) {
        failure = std::current_exception();
    }
    MPI_Request arrival = MPI_REQUEST_NULL;
    check_mpi(MPI_Ibarrier(writing_.handle(), &arrival), "MPI_Ibarrier");
    wait_asleep(arrival);
    writing_.agree([&] {
        if (failure) std::rethrow_exception(failure);
    });
}

void wait_asleep(MPI_Request& request) {
    using std::chrono::microseconds;
    for (microseconds nap(1);; nap = std::min(2 * nap, microseconds(500))) {
        int done = 0;
        // Each test moves a transfer on by only a little.
        for (int tries = 0; tries < 16 && done == 0; ++tries)
            check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
        if (done != 0) return;
        std::this_thread::sleep_for(nap);
    }
}

}  // namespace detail
}  // namespace halogen
