#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <halogen/core/error.hpp>
#include <halogen/io/folder/pending_file.hpp>

namespace halogen::detail {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(int number = errno) { throw Error(std::generic_category().message(number)); }

void sync_folder(const fs::path& folder) {
    const int descriptor = open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) fail();
    const int failure = fsync(descriptor) == 0 ? 0 : errno;
    close(descriptor);
    // Some file systems cannot sync a folder, and need not.
    if (failure != 0 && failure != EINVAL) fail(failure);
}

/// A hidden name beside `target` that no other file or job has.
fs::path temporary_name(const fs::path& target) {
    // Open MPI names a semaphore after the file, and a killed job can leave that locked.
    return target.parent_path() /
           fmt::format(".halogen-{}-{}.part", unique_token(), target.filename().string());
}

}  // namespace

PendingFile::PendingFile(fs::path target, fs::path temporary, int flags)
    : target_(std::move(target)),
      temporary_(std::move(temporary)),
      descriptor_(open(temporary_.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666)) {
    if (descriptor_ < 0) fail();
}

PendingFile::PendingFile(const fs::path& target)
    : PendingFile(target, temporary_name(target), O_CREAT | O_EXCL) {}

std::unique_ptr<PendingFile> PendingFile::adopt(const fs::path& target) {
    const fs::path temporary = temporary_name(target);
    if (link(target.c_str(), temporary.c_str()) != 0) return nullptr;
    return std::unique_ptr<PendingFile>(new PendingFile(target, temporary, 0));
}

PendingFile::~PendingFile() {
    if (syncing_.valid()) syncing_.wait();
    close(descriptor_);
    if (!committed_) unlink(temporary_.c_str());
}

void PendingFile::reserve(Index bytes) {
    const auto refuse = [&](int number) {
        throw Error(fmt::format("{} ({} bytes are needed)", std::generic_category().message(number),
                                bytes));
    };
    // Writing past this limit would end the process with a signal.
    rlimit limit{};
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<rlim_t>(bytes) > limit.rlim_cur)
        refuse(EFBIG);
    int status = 0;
    do status = fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, 0, bytes);
    while (status != 0 && errno == EINTR);
    if (status == 0) return;
    if (errno != EOPNOTSUPP) refuse(errno);
    // Network file systems often cannot set space aside.
    struct statvfs disk{};
    struct stat file{};
    if (fstatvfs(descriptor_, &disk) != 0 || fstat(descriptor_, &file) != 0) fail();
    if (disk.f_blocks > 0 &&
        static_cast<Index>(disk.f_bavail * disk.f_frsize) < bytes - file.st_size)
        refuse(ENOSPC);
}

void PendingFile::start_sync() {
    if (syncing_.valid()) {
        const bool ended = syncing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
        if (!ended || syncing_.get() != 0) return;
    }
    // sync_file_range needs no thread, but leaves all that the disk caches to the last sync.
    syncing_ =
        std::async(std::launch::async, [this] { return fdatasync(descriptor_) == 0 ? 0 : errno; });
}

void PendingFile::commit() {
    if (syncing_.valid() && syncing_.get() != 0) fail(syncing_.get());
    struct stat file{};
    if (fstat(descriptor_, &file) != 0 || ftruncate(descriptor_, file.st_size) != 0 ||
        fsync(descriptor_) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0)
        fail();
    committed_ = true;
    sync_folder(target_.parent_path());
}

void replace_file(const fs::path& target, const std::function<void(const Sink&)>& produce) {
    try {
        PendingFile file(target);
        std::ofstream out(file.path(), std::ios::binary);
        Index length = 0;
        produce([&](std::string_view bytes) {
            file.reserve((length += std::ssize(bytes)) + 1);
            if (!(out << bytes)) fail();
        });
        out.close();
        if (!out) fail();
        file.commit();
    } catch (const InputError&) {
        throw;
    } catch (const Error& error) {
        throw Error(fmt::format("cannot write {}: {}", target.string(), error.what()));
    }
}

void replace_file(const fs::path& target, std::string_view contents) {
    replace_file(target, [&](const Sink& out) { out(contents); });
}

void remove_temporaries(const fs::path& folder) {
    // The last star is for the lock files that MPI-IO puts beside a file.
    std::error_code ignored;
    for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored))
        if (fnmatch(".halogen-*.part*", entry->path().filename().c_str(), 0) == 0)
            unlink(entry->path().c_str());
}

std::string unique_token() {
    std::random_device device;
    return fmt::format("{:08x}{:08x}", device(), device());
}

}  // namespace halogen::detail
