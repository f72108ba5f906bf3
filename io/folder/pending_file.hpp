#pragma once

#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <string_view>

#include <halogen/io/folder/descriptor.hpp>

namespace halogen::detail {

class FolderLock;

/// A file that is written under a hidden temporary name, so that its real name never shows half of
/// it and no reader of an older file is disturbed. Unless committed, it is removed. Failures throw
/// Error with the system's reason; the caller names the file.
class PendingFile {
public:
    enum class Readers { none, some, unknown };

    /// Creates the empty temporary, beside `target`. Given the folder's lock, which must outlive
    /// it, it is neither made nor committed once that folder is lost.
    explicit PendingFile(const std::filesystem::path& target, const FolderLock* lock = nullptr);
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile();

    /// The temporary, for any library to write to.
    const std::filesystem::path& path() const { return temporary_; }
    Index length() const { return file_.status().st_size; }
    /// Whether anybody else has it open. Only a local file system can tell.
    Readers readers() const;

    /// Makes sure that the file can grow to `bytes`, without changing its length.
    void reserve(Index bytes);
    void write(Index offset, std::string_view bytes) { file_.write(offset, bytes); }
    /// Makes it a copy of the first `bytes` of another file.
    void copy(const std::filesystem::path& from, Index bytes);
    /// Has another thread sync what has been written so far, unless one is still at it. A failure
    /// shows in `commit`.
    void start_sync();
    /// Gives back unused space, syncs the file, renames it and syncs its folder.
    void commit();
    /// Commits, and gives the file that had the name as the next temporary, so that a file which
    /// only grows need not be written whole each time. Null where the file system has no links.
    [[nodiscard]] std::unique_ptr<PendingFile> swap();

private:
    PendingFile(std::filesystem::path target, std::filesystem::path temporary, int flags,
                const FolderLock* lock);

    std::filesystem::path target_, temporary_;
    const FolderLock* lock_;
    Descriptor file_;
    bool committed_ = false;
    /// The errno of `start_sync`. It is kept, as Linux reports a lost write to one sync only.
    std::shared_future<int> syncing_;
};

/// Runs `work`, and gives an Error from it the name of the file. An InputError passes unchanged.
/// If the folder of `lock` has been lost, that is given as the cause.
void writing_to(const std::filesystem::path& target, const FolderLock* lock,
                const std::function<void()>& work);

using Sink = std::function<void(std::string_view)>;

/// Makes a file from what `produce` hands to its argument, completely or not at all. It fails as
/// `writing_to`.
void replace_file(const std::filesystem::path& target,
                  const std::function<void(const Sink&)>& produce,
                  const FolderLock* lock = nullptr);
void replace_file(const std::filesystem::path& target, std::string_view contents,
                  const FolderLock* lock = nullptr);

/// A hidden name beside `target` that no other file or job has.
std::filesystem::path temporary_name(const std::filesystem::path& target);
/// Removes what killed jobs left under such names. Only for the holder of the folder's lock.
void remove_temporaries(const std::filesystem::path& folder);

/// 16 hexadecimal digits that differ from call to call.
std::string unique_token();

}  // namespace halogen::detail
