#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <exception>

#include <fmt/format.h>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/core/error.hpp>

namespace halogen::detail {
namespace {

/// MPI counts are ints, so long transfers go in parts.
constexpr std::size_t part_limit = std::size_t{1} << 27;

template <class T, class Transfer>
void in_parts(std::span<T> values, Transfer transfer) {
    for (std::size_t done = 0; done < values.size(); done += part_limit)
        transfer(values.data() + done,
                 static_cast<int>(std::min(part_limit, values.size() - done)));
}

MPI_Datatype datatype(int /*unused*/) { return MPI_INT; }
MPI_Datatype datatype(Index /*unused*/) { return MPI_INT64_T; }
MPI_Datatype datatype(std::uint64_t /*unused*/) { return MPI_UINT64_T; }
MPI_Datatype datatype(double /*unused*/) { return MPI_DOUBLE; }

template <class Exception>
[[noreturn]] void throw_caused(const Exception& error, const std::exception_ptr& cause) {
    if (!cause) throw error;
    try {
        std::rethrow_exception(cause);
    } catch (...) {
        std::throw_with_nested(error);
    }
}

}  // namespace

void check_mpi(int status, const char* call) {
    if (status == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(status, text.data(), &length);
    throw Error(fmt::format("{} failed: {}", call, text.data()));
}

Communicator::Communicator(MPI_Comm parent) {
    int started = 0;
    check_mpi(MPI_Initialized(&started), "MPI_Initialized");
    if (started == 0) throw Error("MPI has not been started: make a halogen::Environment first");
    MPI_Comm copy = MPI_COMM_NULL;
    check_mpi(MPI_Comm_dup(parent, &copy), "MPI_Comm_dup");
    *this = adopt(copy);
}

Communicator Communicator::adopt(MPI_Comm handle) {
    Communicator result;
    result.handle_.reset(new MPI_Comm(handle), [](MPI_Comm* owned) {
        // Freeing is collective, and a rank that is unwinding may be the only one.
        int finished = 0;
        MPI_Finalized(&finished);
        if (finished == 0 && std::uncaught_exceptions() == 0) MPI_Comm_free(owned);
        delete owned;
    });
    check_mpi(MPI_Comm_set_errhandler(handle, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
    check_mpi(MPI_Comm_rank(handle, &result.rank_), "MPI_Comm_rank");
    check_mpi(MPI_Comm_size(handle, &result.size_), "MPI_Comm_size");
    return result;
}

Communicator Communicator::node() const {
    MPI_Comm part = MPI_COMM_NULL;
    check_mpi(MPI_Comm_split_type(handle(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part),
              "MPI_Comm_split_type");
    return adopt(part);
}

Communicator Communicator::split(int group, int key) const {
    MPI_Comm part = MPI_COMM_NULL;
    check_mpi(MPI_Comm_split(handle(), group, key, &part), "MPI_Comm_split");
    return adopt(part);
}

void Communicator::barrier() const { check_mpi(MPI_Barrier(handle()), "MPI_Barrier"); }

template <class T>
void Communicator::reduce(std::span<T> values, MPI_Op op) const {
    in_parts(values, [&](T* part, int count) {
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, part, count, datatype(T{}), op, handle()),
                  "MPI_Allreduce");
    });
}

template void Communicator::reduce(std::span<int>, MPI_Op) const;
template void Communicator::reduce(std::span<Index>, MPI_Op) const;
template void Communicator::reduce(std::span<std::uint64_t>, MPI_Op) const;
template void Communicator::reduce(std::span<double>, MPI_Op) const;

void Communicator::merge(std::span<std::byte> bytes) const {
    in_parts(bytes, [&](std::byte* part, int count) {
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, part, count, MPI_BYTE, MPI_BOR, handle()),
                  "MPI_Allreduce");
    });
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes, int root) const {
    in_parts(bytes, [&](std::byte* part, int count) {
        check_mpi(MPI_Bcast(part, count, MPI_BYTE, root, handle()), "MPI_Bcast");
    });
}

std::string Communicator::broadcast(std::string text, int root) const {
    text.resize(broadcast(text.size(), root));
    broadcast_bytes(std::as_writable_bytes(std::span(text)), root);
    return text;
}

void Communicator::agree(const std::function<void()>& work) const {
    std::string message;
    bool bad_input = false;
    std::exception_ptr cause;
    try {
        work();
    } catch (const std::exception& error) {
        cause = std::current_exception();
        message = error.what();
        bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
    }
    const int first = reduce(cause ? rank_ : size_, MPI_MIN);
    if (first == size_) return;
    if (reduce(cause ? 1 : 0, MPI_MIN) == 0)
        message = fmt::format("rank {} on {}: {}", rank_, host_name(), message);
    message = broadcast(message, first);
    if (broadcast(bad_input, first)) throw_caused(InputError(message), cause);
    throw_caused(Error(message), cause);
}

std::string host_name() {
    std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
    int length = 0;
    check_mpi(MPI_Get_processor_name(name.data(), &length), "MPI_Get_processor_name");
    return name.data();
}

std::string mpi_library() {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> all{};
    int length = 0;
    check_mpi(MPI_Get_library_version(all.data(), &length), "MPI_Get_library_version");
    std::string name(all.data(), std::strcspn(all.data(), ",\n"));
    std::ranges::replace(name, '\t', ' ');
    return name;
}

bool mpi_allows_threads() {
    int level = 0;
    check_mpi(MPI_Query_thread(&level), "MPI_Query_thread");
    return level == MPI_THREAD_MULTIPLE;
}

}  // namespace halogen::detail
