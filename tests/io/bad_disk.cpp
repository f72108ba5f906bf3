// For LD_PRELOAD: a file system that misbehaves as these environment variables say.
//
//   BAD_DISK_LOCKS=ERRNO      open-file-description locks fail so
//   BAD_DISK_FALLOCATE=ERRNO  fallocate fails so
//   BAD_DISK_REMOTE=1         it says that it is Lustre
//   BAD_DISK_NO_LINKS=1       it has no hard links
//   BAD_DISK_SPOIL=TEXT       a file whose path has the text is damaged once it has been written
//   BAD_DISK_COUNT=TEXT       the bytes written to such files are printed at the end, and
//                             the most in one call
//   BAD_DISK_CGROUPS=FOLDER   /proc/self/cgroup and /sys/fs/cgroup are read from below that folder
//   BAD_DISK_KILL_AT=N        the process is killed before it changes a name in "out" the Nth time

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

int setting(const char* name) {
    const char* text = std::getenv(name);
    return text == nullptr ? 0 : static_cast<int>(std::strtol(text, nullptr, 10));
}

int fail(int number) {
    errno = number;
    return -1;
}

bool is_chosen(int descriptor, const char* name) {
    const char* text = std::getenv(name);
    std::error_code ignored;
    return text != nullptr &&
           std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored)
                   .string()
                   .find(text) != std::string::npos;
}

void before_naming(const char* path) {
    static std::atomic<int> calls = 0;
    const bool in_out = std::strncmp(path, "out/", 4) == 0 || std::strstr(path, "/out/") != nullptr;
    if (in_out && ++calls == setting("BAD_DISK_KILL_AT")) std::raise(SIGKILL);
}

std::atomic<long> counted = 0, largest = 0;

[[gnu::destructor]] void print_count() {
    if (counted > 0)
        std::fprintf(stderr, "counted %ld, largest %ld\n", counted.load(), largest.load());
}

/// Where a file about control groups is to be found.
std::string mocked(const std::string& path) {
    const char* root = std::getenv("BAD_DISK_CGROUPS");
    const bool is_cgroup = path == "/proc/self/cgroup" || path.starts_with("/sys/fs/cgroup/");
    return root != nullptr && is_cgroup ? root + path : path;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" {

int fcntl(int descriptor, int command, ...) {
    va_list rest;
    va_start(rest, command);
    void* argument = va_arg(rest, void*);
    va_end(rest);
    const int failure = setting("BAD_DISK_LOCKS");
    if (failure != 0 && (command == F_OFD_SETLK || command == F_OFD_GETLK)) return fail(failure);
    return REAL(fcntl)(descriptor, command, argument);
}

int fallocate(int descriptor, int mode, off_t offset, off_t length) {
    if (const int failure = setting("BAD_DISK_FALLOCATE")) return fail(failure);
    return REAL(fallocate)(descriptor, mode, offset, length);
}

int fstatfs(int descriptor, struct statfs* disk) noexcept {
    const int status = REAL(fstatfs)(descriptor, disk);
    if (setting("BAD_DISK_REMOTE") != 0) disk->f_type = 0x0bd00bd0;
    return status;
}

ssize_t pwrite(int descriptor, const void* bytes, size_t count, off_t offset) {
    if (is_chosen(descriptor, "BAD_DISK_COUNT")) {
        counted += static_cast<long>(count);
        largest = std::max(largest.load(), static_cast<long>(count));
    }
    return REAL(pwrite)(descriptor, bytes, count, offset);
}

// libstdc++ opens a stream with one of these, depending on how it was built.
FILE* fopen(const char* path, const char* mode) { return REAL(fopen)(mocked(path).c_str(), mode); }
FILE* fopen64(const char* path, const char* mode) {
    return REAL(fopen64)(mocked(path).c_str(), mode);
}

int close(int descriptor) {
    struct stat file{};
    if (is_chosen(descriptor, "BAD_DISK_SPOIL") && fstat(descriptor, &file) == 0 &&
        file.st_size > 0) {
        [[maybe_unused]] const auto ignored = pwrite(descriptor, "spoilt", 6, file.st_size / 2);
    }
    return REAL(close)(descriptor);
}

int link(const char* from, const char* to) noexcept {
    if (setting("BAD_DISK_NO_LINKS") != 0) return fail(EPERM);
    before_naming(to);
    return REAL(link)(from, to);
}

int rename(const char* from, const char* to) noexcept {
    before_naming(to);
    return REAL(rename)(from, to);
}

int remove(const char* path) noexcept {
    before_naming(path);
    return REAL(remove)(path);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
