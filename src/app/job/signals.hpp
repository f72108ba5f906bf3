#pragma once

namespace halogen::detail {

/// While it lives, SIGUSR1, SIGTERM and SIGINT are noted and do not end the process. Ctrl-C again,
/// a second or more later, does.
///
/// A job's exit status must outlast MPI_Finalize and `exit`, which may follow it, yet a program
/// that goes on must be stoppable. So where one of them would end the process, it is put off until
/// five seconds after the destructor, and dropped if the process has begun to exit by then. If
/// another job starts first, that one receives it.
class StopSignals {
public:
    StopSignals();
    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;
    ~StopSignals();

    /// From now on they do what they did before, with no delay.
    static void release();
    /// Once MPI has started. MPICH takes SIGUSR1 as news of a dead rank, and may then hang.
    static void reclaim();
    /// The last one to arrive at this process, or 0.
    static int received();
    static const char* name(int signal);
};

}  // namespace halogen::detail
