#pragma once

#include <array>
#include <atomic>
#include <exception>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/io/writer/writer_thread.hpp>

namespace halogen::detail {

/// One simulator's output, as tasks that all ranks run in one order. After a task has failed no
/// other runs, so a checkpoint is stored only if all that came before it is.
///
/// A batch is `open_batch`, the same number of pushes on every rank, and `close_batch`, with
/// nothing between them that can throw or wait for another rank's stepping thread. So queued tasks
/// always come to an end, even if this rank is unwinding alone.
class OutputQueue {
public:
    /// Collective. The queue of the simulator that has this communicator.
    static std::shared_ptr<OutputQueue> of(const Communicator& stepping);

    explicit OutputQueue(const Communicator& stepping);

    /// Output that a recorder holds back, for as long as it holds this.
    using Backlog = std::shared_ptr<const std::function<void()>>;
    /// `hand_on` is collective, and queues what has been held back.
    [[nodiscard]] Backlog add_backlog(std::function<void()> hand_on);
    /// Collective. Queues all backlogs, so that they are stored before the checkpoint that follows.
    void collect_backlogs();

    /// Collective. Throws if a task has failed. Waits if the disk is several batches behind.
    void open_batch();
    /// Waits until `bytes` more fit in the output buffer.
    void make_room(std::size_t bytes);
    /// `task` throws on all ranks or on none, and holds `bytes` of the buffer. Where MPI allows no
    /// second thread, it runs now.
    void push(std::function<void()> task, std::size_t bytes = 0);
    /// Collective. Holds this rank until no other waits for room. If it went on to make a
    /// communicator, Open MPI would put that before the one that its writer makes to open a file,
    /// and a rank that waits for that file would never come.
    void close_batch() const { stepping_.barrier(); }
    /// Waits for this rank's tasks. The owner of what they use calls it before destroying that.
    void wait();
    /// Collective. Waits, and throws if a task has failed.
    void finish();

    /// The most that a task should hold.
    std::size_t slab_bytes() const;

    /// For tasks alone.
    const Communicator& communicator() const { return writing_; }
    /// For tasks: as Communicator::agree, but a rank that has to wait sleeps.
    void agree(const std::function<void()>& work) const;

private:
    std::size_t buffer_bytes() const;
    void throw_if_failed();

    Communicator stepping_, writing_;
    std::size_t default_buffer_bytes_;
    std::shared_ptr<WriterThread> thread_;
    std::vector<Backlog::weak_type> backlogs_;
    WriterThread::Ticket last_ = 0;
    std::array<WriterThread::Ticket, 4> batch_ends_{};  ///< The oldest first.
    std::exception_ptr failure_;                        ///< Set before `failed_`.
    std::atomic<bool> failed_ = false;
};

/// As MPI_Wait, but leaves the core to the threads that step.
void wait_asleep(MPI_Request& request);

}  // namespace halogen::detail
