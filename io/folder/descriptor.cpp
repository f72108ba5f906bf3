#include <system_error>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <halogen/core/error.hpp>
#include <halogen/io/folder/descriptor.hpp>

namespace halogen::detail {

void fail_with_errno(int number) { throw Error(std::generic_category().message(number)); }

Descriptor::Descriptor(const std::filesystem::path& path, int flags)
    : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    if (number_ < 0) fail_with_errno();
}

Descriptor::~Descriptor() { close(number_); }

struct stat Descriptor::status() const {
    struct stat file{};
    if (fstat(number_, &file) != 0) fail_with_errno();
    return file;
}

void Descriptor::write(Index offset, std::string_view bytes) const {
    if (!fits_file_size_limit(offset + std::ssize(bytes))) fail_with_errno(EFBIG);
    while (!bytes.empty()) {
        const ssize_t written = pwrite(number_, bytes.data(), bytes.size(), offset);
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) fail_with_errno(written < 0 ? errno : ENOSPC);
        bytes.remove_prefix(written);
        offset += written;
    }
}

void Descriptor::truncate(Index length) const {
    if (ftruncate(number_, length) != 0) fail_with_errno();
}

void Descriptor::sync() const {
    if (fsync(number_) != 0) fail_with_errno();
}

bool fits_file_size_limit(Index bytes) {
    rlimit limit{};
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || static_cast<rlim_t>(bytes) <= limit.rlim_cur;
}

void sync_folder(const std::filesystem::path& folder) {
    const Descriptor opened(folder.empty() ? "." : folder, O_RDONLY);
    // Some file systems cannot sync a folder, and need not.
    if (fsync(opened.number()) != 0 && errno != EINVAL) fail_with_errno();
}

}  // namespace halogen::detail
