#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <halogen/core/error.hpp>
#include <halogen/io/folder/folder_lock.hpp>
#include <halogen/io/folder/pending_file.hpp>

namespace halogen::detail {
namespace {

namespace fs = std::filesystem;

/// Elsewhere, as on Lustre, a lease may overlook the readers on other nodes.
bool is_on_local_disk(const Descriptor& file) {
    constexpr std::uint32_t zfs_magic = 0x2fc12fc1;
    constexpr std::array<std::uint32_t, 7> local{
        EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,       BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
        TMPFS_MAGIC,      OVERLAYFS_SUPER_MAGIC, zfs_magic};
    struct statfs disk{};
    return fstatfs(file.number(), &disk) == 0 &&
           std::ranges::count(local, static_cast<std::uint32_t>(disk.f_type)) > 0;
}

fs::path temporary_in_held_folder(const fs::path& target, const FolderLock* lock) {
    if (lock != nullptr) lock->check();
    return temporary_name(target);
}

}  // namespace

PendingFile::PendingFile(fs::path target, fs::path temporary, int flags, const FolderLock* lock)
    : target_(std::move(target)),
      temporary_(std::move(temporary)),
      lock_(lock),
      file_(temporary_, O_WRONLY | flags) {}

PendingFile::PendingFile(const fs::path& target, const FolderLock* lock)
    : PendingFile(target, temporary_in_held_folder(target, lock), O_CREAT | O_EXCL, lock) {}

PendingFile::~PendingFile() {
    if (syncing_.valid()) syncing_.wait();
    if (!committed_) unlink(temporary_.c_str());
}

PendingFile::Readers PendingFile::readers() const {
    // A write lease is granted only to a file's sole user. Whoever opens the file meanwhile raises
    // a signal, so choose one that is ignored by default.
    if (fcntl(file_.number(), F_SETSIG, SIGURG) != 0) return Readers::unknown;
    if (!is_on_local_disk(file_)) return Readers::unknown;
    if (fcntl(file_.number(), F_SETLEASE, F_WRLCK) != 0)
        return errno == EAGAIN ? Readers::some : Readers::unknown;
    if (fcntl(file_.number(), F_SETLEASE, F_UNLCK) != 0) fail_with_errno();
    return Readers::none;
}

void PendingFile::reserve(Index bytes) {
    const auto refuse = [&](int number) {
        throw Error(fmt::format("{} ({} bytes are needed)", std::generic_category().message(number),
                                bytes));
    };
    if (!fits_file_size_limit(bytes)) refuse(EFBIG);
    int status = 0;
    do status = fallocate(file_.number(), FALLOC_FL_KEEP_SIZE, 0, bytes);
    while (status != 0 && errno == EINTR);
    if (status == 0) return;
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) refuse(errno);
    // File systems that cannot set space aside say so in many ways. A real fault fails the write.
    struct statvfs disk{};
    if (fstatvfs(file_.number(), &disk) == 0 && disk.f_blocks > 0 &&
        static_cast<Index>(disk.f_bavail * disk.f_frsize) < bytes - length())
        refuse(ENOSPC);
}

void PendingFile::copy(const fs::path& from, Index bytes) {
    std::ifstream in(from, std::ios::binary);
    std::string block;
    for (Index done = 0; done < bytes; done += std::ssize(block)) {
        block.resize(std::min(bytes - done, Index{1} << 20));
        if (!in.read(block.data(), std::ssize(block)))
            throw Error(fmt::format("{} cannot be read", from.string()));
        write(done, block);
    }
}

void PendingFile::start_sync() {
    if (syncing_.valid()) {
        const bool ended = syncing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
        if (!ended || syncing_.get() != 0) return;
    }
    // sync_file_range needs no thread, but leaves all that the disk caches to the last sync.
    syncing_ = std::async(std::launch::async,
                          [this] { return fdatasync(file_.number()) == 0 ? 0 : errno; });
}

void PendingFile::commit() {
    if (syncing_.valid() && syncing_.get() != 0) fail_with_errno(syncing_.get());
    file_.truncate(length());
    file_.sync();
    // A folder that takes this one's name after the check has no such temporary.
    if (lock_ != nullptr) lock_->check();
    if (rename(temporary_.c_str(), target_.c_str()) != 0) fail_with_errno();
    committed_ = true;
    sync_folder(target_.parent_path());
}

std::unique_ptr<PendingFile> PendingFile::swap() {
    const fs::path second_name = temporary_in_held_folder(target_, lock_);
    std::unique_ptr<PendingFile> next;
    // A file with a further name, as in a backup by `cp -l`, must stay as it is.
    std::error_code ignored;
    if (fs::hard_link_count(target_, ignored) == 1 &&
        link(target_.c_str(), second_name.c_str()) == 0)
        next.reset(new PendingFile(target_, second_name, 0, lock_));
    commit();
    return next;
}

void writing_to(const fs::path& target, const FolderLock* lock, const std::function<void()>& work) {
    try {
        work();
    } catch (const InputError&) {
        throw;
    } catch (const Error& error) {
        if (lock != nullptr) lock->check();
        throw Error(fmt::format("cannot write {}: {}", target.string(), error.what()));
    }
}

void replace_file(const fs::path& target, const std::function<void(const Sink&)>& produce,
                  const FolderLock* lock) {
    writing_to(target, lock, [&] {
        PendingFile file(target, lock);
        Index length = 0;
        produce([&](std::string_view bytes) {
            file.write(length, bytes);
            length += std::ssize(bytes);
        });
        file.commit();
    });
}

void replace_file(const fs::path& target, std::string_view contents, const FolderLock* lock) {
    replace_file(target, [&](const Sink& out) { out(contents); }, lock);
}

fs::path temporary_name(const fs::path& target) {
    // Open MPI names a semaphore after the file, and a killed job can leave that locked.
    return target.parent_path() /
           fmt::format(".halogen-{}-{}.part", unique_token(), target.filename().string());
}

void remove_temporaries(const fs::path& folder) {
    // The last star is for the lock files that MPI-IO puts beside a file.
    std::error_code ignored;
    for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored))
        if (fnmatch(".halogen-*.part*", entry->path().filename().c_str(), 0) == 0)
            fs::remove_all(entry->path(), ignored);
}

std::string unique_token() {
    std::random_device device;
    return fmt::format("{:08x}{:08x}", device(), device());
}

}  // namespace halogen::detail
