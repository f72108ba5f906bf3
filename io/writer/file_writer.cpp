#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/folder/folder_lock.hpp>
#include <halogen/io/format/checksum.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/format/layout.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/writer/file_writer.hpp>
#include <halogen/io/writer/output_buffer.hpp>
#include <halogen/storage/device/device.hpp>

namespace halogen::detail {
namespace {

#ifdef H5_HAVE_PARALLEL
constexpr bool hdf5_is_parallel = true;
#else
constexpr bool hdf5_is_parallel = false;
#endif

/// Keeps chunks that several slabs fill, so that they are seldom compressed twice.
constexpr std::size_t chunk_cache_bytes = std::size_t{64} << 20;

/// A smaller file gains less from syncing while it is written than the second sync costs.
constexpr Index early_sync_bytes = Index{16} << 20;

h5::Handle open_to_write(const std::string& path, hid_t access) {
    return {H5Fopen(path.c_str(), H5F_ACC_RDWR, access), "open the file again"};
}

}  // namespace

Slab::~Slab() {
    try {
        wait();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a failed device copies no more.
    }
}

void Slab::wait() const {
    if (arrived.empty()) return;
    // A thread starts on GPU 0, where a CUDA call would make a context. So would switching back.
    set_current_device(device);
    arrived.wait();
}

FileWriter::FileWriter(const OutputQueue& queue, std::filesystem::path path, const FolderLock* lock,
                       FileHeader header, int compression)
    : queue_(queue),
      path_(std::move(path)),
      lock_(lock),
      header_(std::move(header)),
      compression_(compression),
      // Open MPI 4.1 can silently corrupt chunked datasets that are written collectively.
      collective_(hdf5_is_parallel && queue.communicator().size() > 1 && compression == 0 &&
                  !output_switches().through_rank_0),
      checksums_(header_.fields.size()) {}

void FileWriter::agree(const std::function<void()>& work) {
    try {
        queue_.agree([&] {
            try {
                work();
            } catch (const Error&) {
                if (is_root()) lock_->check();  // The likelier cause.
                throw;
            }
        });
    } catch (const Error& error) {
        // All ranks are here, which closing may need; a destructor could not count on that.
        dataset_ = {};
        file_ = {};
        pending_.reset();
        throw Error(fmt::format("cannot write {}: {}", path_.string(), error.what()));
    }
}

void FileWriter::open() {
    agree([&] {
        if (is_root()) create();
    });
    if (collective_) open_on_all_ranks();
}

void FileWriter::create() {
    const Index bytes = file_bytes_bound(header_, compression_);
    syncs_early_ = bytes >= early_sync_bytes;
    pending_.emplace(path_, lock_);
    temporary_ = pending_->path();
    pending_->reserve(bytes);
    const h5::Lock lock;
    file_ = h5::create_file(pending_->path());
    pending_->reserve(bytes);  // Creating has emptied the file.
    lay_out(file_, header_, compression_);
    if (collective_) close();
}

void FileWriter::open_on_all_ranks() {
#ifdef H5_HAVE_PARALLEL
    const Communicator& ranks = queue_.communicator();
    temporary_ = ranks.broadcast(temporary_);
    // Where only some ranks fail to open a file, MPI-IO hangs.
    agree([&] {
        if (!std::filesystem::exists(temporary_))
            throw Error("the output folder is not on a file system that all ranks share");
    });
    // Without thread support, Open MPI's collective writes sieve: each aggregator writes the gaps
    // between its runs back as it read them, over what another has put there since.
    const bool may_sieve = ranks.reduce(mpi_allows_threads() ? 0 : 1, MPI_MAX) == 1;
    agree([&] {
        const h5::Lock lock;
        const h5::Handle access = h5::file_access();
        h5::check(H5Pset_fapl_mpio(access, ranks.handle(), MPI_INFO_NULL), "set up MPI-IO");
        transfer_ = h5::Handle(H5Pcreate(H5P_DATASET_XFER), "make a property list");
        h5::check(H5Pset_dxpl_mpio(transfer_, H5FD_MPIO_COLLECTIVE), "set up MPI-IO");
        if (may_sieve)
            h5::check(H5Pset_dxpl_mpio_collective_opt(transfer_, H5FD_MPIO_INDIVIDUAL_IO),
                      "set up MPI-IO");
        file_ = open_to_write(temporary_, access);
    });
#endif
}

void FileWriter::write(int field, const Slab& slab) {
    const Index largest =
        queue_.communicator().reduce(static_cast<Index>(slab.block.size()), MPI_MAX);
    agree([&] {
        if (slab.failure) std::rethrow_exception(slab.failure);
        slab.wait();
        checksums_[field] +=
            checksum_box(header_.fields[field], header_.whole().high, slab.box, slab.block.data());
        const bool gathers = is_root() && !collective_ && queue_.communicator().size() > 1;
        const Index coming =
            rows_     ? rows_->rows_for(slab.box).count() * header_.fields[field].cell_bytes()
            : gathers ? largest
                      : 0;
        if (coming > std::ssize(received_)) received_.resize(coming);
    });
    agree([&] {
        if (rows_)
            store_as_rows(field, slab);
        else if (collective_)
            store(field, slab.box, slab.block.data());
        else if (is_root())
            receive_and_store(field, slab);
        else
            send(slab);
        if (syncs_early_) pending_->start_sync();
    });
}

void FileWriter::store(int field, const Box& box, const void* cells) {
    const StoredField& info = header_.fields[field];
    const h5::Lock lock;
    if (field != open_field_) {
        dataset_.close();
        const h5::Handle access(H5Pcreate(H5P_DATASET_ACCESS), "make a property list");
        h5::check(H5Pset_chunk_cache(access, 10007, chunk_cache_bytes, 1), "size a cache");
        dataset_ = h5::Handle(H5Dopen2(file_, info.path().c_str(), access), "open a field");
        open_field_ = field;
    }
    const auto [memory, file] =
        h5::select_box(dataset_, header_.record.geometry.dims, header_.stack(), box);
    // HDF5 refuses a null buffer even with nothing selected.
    h5::check(H5Dwrite(dataset_, h5::number_type(info), memory, file,
                       collective_ ? hid_t{transfer_} : H5P_DEFAULT, box.empty() ? &box : cells),
              fmt::format("write the field '{}'", info.name));
}

void FileWriter::store_as_rows(int field, const Slab& slab) {
    rows_->exchange(slab.box, header_.fields[field].cell_bytes(), slab.block.data(),
                    received_.data());
    store(field, rows_->rows_for(slab.box), received_.data());
}

void FileWriter::send(const Slab& slab) const {
    MPI_Comm ranks = queue_.communicator().handle();
    // This send ends when rank 0 has come to this rank; until then the core is free.
    MPI_Request turn = MPI_REQUEST_NULL;
    check_mpi(MPI_Issend(&slab.box, sizeof(Box), MPI_BYTE, 0, 0, ranks, &turn), "MPI_Issend");
    wait_asleep(turn);
    check_mpi(
        MPI_Send(slab.block.data(), static_cast<int>(slab.block.size()), MPI_BYTE, 0, 0, ranks),
        "MPI_Send");
}

void FileWriter::receive_and_store(int field, const Slab& own) {
    const Communicator& ranks = queue_.communicator();
    std::exception_ptr failure;
    for (int rank = 0; rank < ranks.size(); ++rank) {
        Box box = own.box;
        if (rank > 0) {
            check_mpi(
                MPI_Recv(&box, sizeof box, MPI_BYTE, rank, 0, ranks.handle(), MPI_STATUS_IGNORE),
                "MPI_Recv");
            check_mpi(MPI_Recv(received_.data(), static_cast<int>(received_.size()), MPI_BYTE, rank,
                               0, ranks.handle(), MPI_STATUS_IGNORE),
                      "MPI_Recv");
        }
        // After a failure the other ranks' sends must still be met.
        if (failure || box.empty()) continue;
        try {
            store(field, box, rank == 0 ? own.block.data() : received_.data());
        } catch (...) {
            failure = std::current_exception();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

void FileWriter::close() {
    dataset_.close();
    file_.close();
}

void FileWriter::commit() {
    queue_.communicator().reduce(std::span(checksums_), MPI_SUM);
    if (collective_) {
        // Each machine syncs what its own ranks wrote.
        agree([&] {
            const h5::Lock lock;
            h5::check(H5Fflush(file_, H5F_SCOPE_GLOBAL), "flush the file");
        });
        agree([&] { close(); });
    }
    agree([&] {
        if (!is_root()) return;
        const h5::Lock lock;
        if (collective_) file_ = open_to_write(temporary_, h5::file_access());
        for (std::size_t i = 0; i < checksums_.size(); ++i)
            h5::write_number(h5::open_dataset(file_, header_.fields[i].path()), "checksum",
                             checksums_[i]);
        close();
    });
    // Older checkpoints are removed on the strength of this one.
    if (header_.kind == FileKind::checkpoint) read_back();
    agree([&] {
        if (is_root()) pending_->commit();
    });
}

void FileWriter::read_back() {
    const Communicator& ranks = queue_.communicator();
    std::vector<std::uint64_t> shares(checksums_.size());
    agree([&] {
        if (!collective_ && !is_root()) return;
        const StoredFile file(temporary_);
        for (int field = 0; field < std::ssize(shares); ++field) {
            if (file.header().fields.at(field).checksum != checksums_[field])
                throw Error("its checksums do not read back as they were written");
            shares[field] = file.checksum(field, ranks.rank(), collective_ ? ranks.size() : 1);
        }
    });
    ranks.reduce(std::span(shares), MPI_SUM);
    agree([&] {
        for (std::size_t i = 0; i < shares.size(); ++i)
            if (shares[i] != checksums_[i])
                throw Error(fmt::format("the field '{}' does not read back as it was written",
                                        header_.fields[i].path()));
    });
}

}  // namespace halogen::detail
