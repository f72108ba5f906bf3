#pragma once

// Checked system calls on files. Failures throw Error with the system's reason; the caller names
// the file.

#include <cerrno>
#include <filesystem>
#include <string_view>

#include <sys/stat.h>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

[[noreturn]] void fail_with_errno(int number = errno);

/// Owns an open file.
class Descriptor {
public:
    /// `flags` are those of `open`.
    Descriptor(const std::filesystem::path& path, int flags);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number() const { return number_; }
    struct stat status() const;

    /// All of `bytes`, or a failure.
    void write(Index offset, std::string_view bytes) const;
    void truncate(Index length) const;
    void sync() const;

private:
    int number_;
};

/// Whether `ulimit -f` lets a file be so long. Passing it would end the process with a signal.
bool fits_file_size_limit(Index bytes);

/// Makes the names in a folder durable.
void sync_folder(const std::filesystem::path& folder);

}  // namespace halogen::detail
