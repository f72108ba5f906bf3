#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <mpi.h>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

/// Throws Error unless `status` is MPI_SUCCESS.
void check_mpi(int status, const char* call);

/// A private duplicate of an MPI communicator, which copies share. Calls that move data are
/// collective.
class Communicator {
public:
    /// Collective. Throws Error if MPI has not been started.
    explicit Communicator(MPI_Comm parent);

    /// Those ranks that share memory with this one.
    Communicator node() const;
    /// The ranks that give the same `group`, which is not negative, in the order of their keys.
    Communicator split(int group, int key) const;

    MPI_Comm handle() const { return *handle_; }
    int rank() const { return rank_; }
    int size() const { return size_; }

    void barrier() const;

    /// Combines `values` over all ranks, in place. For int, Index, std::uint64_t and double.
    template <class T>
    void reduce(std::span<T> values, MPI_Op op) const;

    template <class T>
    T reduce(T value, MPI_Op op) const {
        reduce(std::span<T>(&value, 1), op);
        return value;
    }

    /// Combines the ranks' bytes by a bitwise or. It gathers a buffer in which each rank has filled
    /// its own part and left the rest zero.
    void merge(std::span<std::byte> bytes) const;

    void broadcast_bytes(std::span<std::byte> bytes, int root = 0) const;
    std::string broadcast(std::string text, int root = 0) const;

    template <class T>
        requires std::is_trivially_copyable_v<T>
    T broadcast(T value, int root = 0) const {
        broadcast_bytes(std::as_writable_bytes(std::span(&value, 1)), root);
        return value;
    }

    /// Runs `work`, which must not communicate. If it throws on any rank, every rank throws the
    /// lowest such rank's message, as an InputError if it was one and otherwise as an Error.
    /// A rank that has thrown finds its own exception nested in that.
    void agree(const std::function<void()>& work) const;

private:
    Communicator() = default;
    static Communicator adopt(MPI_Comm handle);

    std::shared_ptr<MPI_Comm> handle_;
    int rank_ = 0;
    int size_ = 1;
};

std::string host_name();

/// The name and version of the MPI that is loaded, such as "Open MPI v4.1.4". MPI need not have
/// been started.
std::string mpi_library();

/// Whether threads other than the main one may call MPI.
bool mpi_allows_threads();

}  // namespace halogen::detail
