#pragma once

#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <string_view>

#include <halogen/core/geometry/coord.hpp>

namespace halogen::detail {

/// A file that is written under a hidden temporary name, so that its real name never shows half of
/// it and no reader of an older file is disturbed. Unless committed, it is removed. Failures throw
/// Error with the system's reason; the caller names the file.
class PendingFile {
public:
    /// Creates the empty temporary, beside `target`.
    explicit PendingFile(const std::filesystem::path& target);
    /// Makes the file that is now `target` the temporary, by a second link, for use once another
    /// has taken its name. Null where the file system has no links.
    static std::unique_ptr<PendingFile> adopt(const std::filesystem::path& target);
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile();

    /// The temporary, for any library to write to.
    const std::filesystem::path& path() const { return temporary_; }

    /// Makes sure that the file can grow to `bytes`, without changing its length.
    void reserve(Index bytes);
    /// Has another thread sync what has been written so far, unless one is still at it. A failure
    /// shows in `commit`.
    void start_sync();
    /// Gives back unused space, syncs the file, renames it and syncs its folder.
    void commit();

private:
    PendingFile(std::filesystem::path target, std::filesystem::path temporary, int flags);

    std::filesystem::path target_, temporary_;
    int descriptor_ = -1;
    bool committed_ = false;
    /// The errno of `start_sync`. It is kept, as Linux reports a lost write to one sync only.
    std::shared_future<int> syncing_;
};

using Sink = std::function<void(std::string_view)>;

/// Makes a file from what `produce` hands to its argument, completely or not at all. Its Error
/// names the file; an InputError from `produce` passes unchanged.
void replace_file(const std::filesystem::path& target,
                  const std::function<void(const Sink&)>& produce);
void replace_file(const std::filesystem::path& target, std::string_view contents);

/// Removes the temporaries that killed jobs left. Only for the holder of the folder's lock.
void remove_temporaries(const std::filesystem::path& folder);

/// 16 hexadecimal digits that differ from call to call.
std::string unique_token();

}  // namespace halogen::detail
