#pragma once

namespace halogen::detail {

/// While it lives, SIGUSR1, SIGTERM and SIGINT are noted and do not end the process. Ctrl-C again,
/// a second or more later, does.
///
/// A late signal must not replace a job's exit status while MPI_Finalize and `exit` run. But a
/// program that goes on after the job must still be stoppable. So a signal that would end the
/// process is put off until five seconds after the destructor, and dropped if the process has begun
/// to exit by then. If another job starts first, that job receives it.
class StopSignals {
public:
    StopSignals();
    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;
    ~StopSignals();

    /// Gives the signals their earlier handlers back, with no delay.
    static void release();
    /// Catches SIGUSR1 again once MPI has started. MPICH takes SIGUSR1 as news of a dead rank, and
    /// may then hang.
    static void reclaim();
    /// The last one to arrive at this process, or 0.
    static int received();
    static const char* name(int signal);
};

}  // namespace halogen::detail
