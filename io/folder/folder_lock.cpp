#include <array>
#include <chrono>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/core/error.hpp>
#include <halogen/io/folder/folder_lock.hpp>
#include <halogen/io/folder/pending_file.hpp>

namespace halogen::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* lock_file_name = ".halogen.lock";

FolderLock::Identity identity_of(const Descriptor& file) {
    const struct stat status = file.status();
    return {status.st_dev, status.st_ino};
}

// These locks, unlike flock's, reach other nodes on GPFS. Unlike those of F_SETLK, they outlast
// the closing of another descriptor of the file.
struct flock whole_file_lock() {
    struct flock lock{};
    lock.l_type = F_WRLCK;
    lock.l_whence = SEEK_SET;
    return lock;
}

}  // namespace

FolderLock::FolderLock(const fs::path& folder)
    : name_(folder),
      folder_(fs::absolute(folder)),
      file_(folder_ / lock_file_name, O_RDWR | O_CREAT),
      identity_(identity_of(file_)) {}

std::optional<FolderLock::Identity> FolderLock::identity_at(const fs::path& folder) {
    try {
        // NFS answers `stat` from its cache, but asks the server when a file is opened.
        return identity_of(Descriptor(folder / lock_file_name, O_RDONLY));
    } catch (const Error&) {
        return std::nullopt;
    }
}

bool FolderLock::is_held(const fs::path& folder) {
    try {
        const Descriptor file(folder / lock_file_name, O_RDONLY);
        struct flock lock = whole_file_lock();
        return fcntl(file.number(), F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
    } catch (const Error&) {
        return false;
    }
}

void FolderLock::replace(const fs::path& folder) { replace_file(folder / lock_file_name, ""); }

bool FolderLock::take() const {
    // The ranks of a job that was killed just now take a moment to die.
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
    struct flock lock = whole_file_lock();
    while (fcntl(file_.number(), F_OFD_SETLK, &lock) != 0) {
        if (errno != EAGAIN && errno != EACCES && errno != EINTR) return false;
        if (std::chrono::steady_clock::now() > deadline)
            throw Error(fmt::format("another job is using it{}", holder()));
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    try {
        file_.write(0, fmt::format("process {} on {}\n", getpid(), host_name()));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): only another job's message needs it.
    }
    return true;
}

void FolderLock::check() const {
    const int descriptor = open((folder_ / lock_file_name).c_str(), O_RDONLY | O_CLOEXEC);
    struct stat status{};
    const int failure = descriptor < 0 || fstat(descriptor, &status) != 0 ? errno : 0;
    if (descriptor >= 0) close(descriptor);
    // Any other failure may pass, and says nothing of whose the folder is.
    const bool lost = failure == 0 ? Identity{status.st_dev, status.st_ino} != identity_
                                   : failure == ENOENT || failure == ENOTDIR || failure == ESTALE;
    if (lost)
        throw Error(fmt::format(
            "this job has lost its output folder '{}': it has been deleted, moved or replaced, "
            "or another job has taken it",
            name_.string()));
}

std::string FolderLock::holder() const {
    std::array<char, 256> bytes{};
    if (pread(file_.number(), bytes.data(), bytes.size() - 1, 0) <= 0) return "";
    const std::string_view text(bytes.data());
    return fmt::format(" ({})", text.substr(0, text.find('\n')));
}

}  // namespace halogen::detail
