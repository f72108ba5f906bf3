#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <fmt/format.h>

#include <halogen/app/job/failure.hpp>
#include <halogen/app/job/signals.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>

namespace halogen::detail {
namespace {

using namespace std::chrono_literals;

constexpr auto time_to_arrive = 1500ms, time_to_elect = 500ms, time_to_be_aborted = 5000ms;

struct Failure {
    std::string message;
    int status = exit_failed;
};

Failure current_failure() {
    try {
        throw;
    } catch (const InputError& error) {
        return {error.what(), exit_bad_input};
    } catch (const std::bad_alloc&) {
        return {"out of memory"};
    } catch (const std::exception& error) {
        return {error.what()};
    } catch (...) {
        return {"an exception that is not a std::exception was thrown"};
    }
}

/// Whether `happened` said so in time.
bool wait_for(std::chrono::milliseconds patience, const std::function<bool()>& happened) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (; std::chrono::steady_clock::now() < deadline; std::this_thread::sleep_for(1ms))
        if (happened()) return true;
    return false;
}

}  // namespace

FailureHandler::FailureHandler(MPI_Comm ranks, std::string program, RenamedFlags renamed)
    : ranks_(ranks), program_(std::move(program)), renamed_(std::move(renamed)) {}

// MPI itself may be what has failed. Its errors here count as silence, which leads to the abort.

bool FailureHandler::all_arrive() const {
    MPI_Request arrival = MPI_REQUEST_NULL;
    return MPI_Ibarrier(ranks_.handle(), &arrival) == MPI_SUCCESS && wait_for(time_to_arrive, [&] {
               int done = 0;
               return MPI_Test(&arrival, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done != 0;
           });
}

// Each rank that has failed tells the ranks above it, until it hears from one below.
bool FailureHandler::is_lowest_to_fail() const {
    constexpr int notices_at_a_time = 64;
    int next = ranks_.rank() + 1;
    return !wait_for(time_to_elect, [&] {
        for (int i = 0; i < notices_at_a_time && next < ranks_.size(); ++i, ++next) {
            MPI_Request notice = MPI_REQUEST_NULL;
            if (MPI_Isend(nullptr, 0, MPI_BYTE, next, 0, ranks_.handle(), &notice) == MPI_SUCCESS)
                MPI_Request_free(&notice);
        }
        int heard = 0;
        const int status =
            MPI_Iprobe(MPI_ANY_SOURCE, 0, ranks_.handle(), &heard, MPI_STATUS_IGNORE);
        return status == MPI_SUCCESS && heard != 0;
    });
}

void FailureHandler::print(const std::string& message) const {
    std::fflush(stdout);
    const std::string text = with_typed_names(abridged(message), renamed_);
    std::fputs(fmt::format("{}: {}\n", program_, text).c_str(), stderr);
}

int FailureHandler::handle_current_exception() const {
    const Failure failure = current_failure();
    const bool all_failed = ranks_.size() == 1 || all_arrive();
    if (all_failed &&
        ranks_.reduce(ranks_.broadcast(failure.message) == failure.message ? 1 : 0, MPI_MIN) == 1) {
        if (ranks_.rank() == 0) print(failure.message);
        // The launcher may kill all ranks once one has left.
        return ranks_.broadcast(failure.status);
    }
    if (!(all_failed ? ranks_.rank() == 0 : is_lowest_to_fail())) {
        StopSignals::release();  // The launcher's SIGTERM must end this rank before it speaks too.
        std::this_thread::sleep_for(time_to_be_aborted);
    }
    print(fmt::format("rank {} on {}: {}", ranks_.rank(), host_name(), failure.message));
    MPI_Abort(MPI_COMM_WORLD, failure.status);
    std::_Exit(failure.status);
}

}  // namespace halogen::detail
