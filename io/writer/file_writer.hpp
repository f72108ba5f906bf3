#pragma once

#include <exception>
#include <filesystem>
#include <optional>

#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/format/file_header.hpp>
#include <halogen/io/format/hdf5/handle.hpp>
#include <halogen/io/writer/queue.hpp>
#include <halogen/io/writer/row_exchange.hpp>
#include <halogen/storage/device/event.hpp>
#include <halogen/storage/memory/pool.hpp>

namespace halogen::detail {

/// Some cells of one field, on their way from the grid to a file.
struct Slab {
    Slab() = default;
    Slab(const Slab&) = delete;
    Slab& operator=(const Slab&) = delete;
    /// Waits for the copy, which must not land in a block that has been given back.
    ~Slab();

    /// Waits for the copy, and makes its GPU the calling thread's.
    void wait() const;

    Box box{};  ///< In stored cells; empty on a rank that has none left.
    std::shared_ptr<Pool> pool;
    Pool::Block block;
    Event arrived = nullptr;
    int device = 0;              ///< That of `arrived`, unless that is empty.
    std::exception_ptr failure;  ///< Why there is no copy.
};

/// Writes one snapshot or checkpoint, in tasks of an OutputQueue. Each call is collective; one that
/// fails throws Error on all ranks and leaves no file behind.
///
/// Rank 0 alone makes the file and sets its space aside, because parallel HDF5 neither reports a
/// full disk reliably nor survives it. With parallel HDF5 all ranks then write their cells; without
/// it, or to compress, they send them to rank 0.
class FileWriter {
public:
    /// `lock` is that of the folder, on rank 0.
    FileWriter(const OutputQueue& queue, std::filesystem::path path, const FolderLock* lock,
               FileHeader header, int compression);

    /// Whether all ranks write. Not collective.
    bool is_collective() const { return collective_; }

    void open();
    /// Has the ranks trade their slabs, which RowExchange has cut from `own`, for whole rows.
    void join_rows(const Box& own) { rows_.emplace(queue_.communicator(), own, header_.size); }
    /// One round: at most one slab from each rank. Fields come in the header's order.
    void write(int field, const Slab& slab);
    /// Makes the file durable under its name. A checkpoint must first read back as it was written.
    void commit();

private:
    void agree(const std::function<void()>& work);
    void create();
    void open_on_all_ranks();
    void store(int field, const Box& box, const void* cells);
    void store_as_rows(int field, const Slab& slab);
    void send(const Slab& slab) const;
    void receive_and_store(int field, const Slab& own);
    void close();
    void read_back();
    bool is_root() const { return queue_.communicator().rank() == 0; }

    const OutputQueue& queue_;
    std::filesystem::path path_;
    const FolderLock* lock_;
    std::string temporary_;  ///< On the ranks that write.
    FileHeader header_;
    int compression_;
    bool collective_;
    std::vector<std::uint64_t> checksums_;
    std::optional<RowExchange> rows_;
    std::vector<std::byte> received_;
    std::optional<PendingFile> pending_;  ///< On rank 0.
    bool syncs_early_ = false;            ///< On rank 0.
    h5::Handle file_, dataset_, transfer_;
    int open_field_ = -1;
};

}  // namespace halogen::detail
