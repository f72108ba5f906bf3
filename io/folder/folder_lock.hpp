#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include <halogen/io/folder/descriptor.hpp>

namespace halogen::detail {

/// A folder's lock file. While it is open no other file can have its inode, so it also tells the
/// folder from any that later takes its name.
class FolderLock {
public:
    using Identity = std::pair<dev_t, ino_t>;

    /// Opens the file, or makes it. Throws Error with the reason.
    explicit FolderLock(const std::filesystem::path& folder);

    /// Of the lock file that the folder has now, if any.
    static std::optional<Identity> identity_at(const std::filesystem::path& folder);
    /// Whether a job holds the folder now; true where the file system cannot tell.
    static bool is_held(const std::filesystem::path& folder);

    /// Gives the folder a new lock file, so that `check` fails for whoever has the old one.
    static void replace(const std::filesystem::path& folder);

    /// Locks it until this object or the process ends. Throws Error, naming the holder. Returns
    /// false where the file system has no locks.
    [[nodiscard]] bool take() const;

    /// Throws Error if the folder has been deleted, moved or replaced. Any thread may call it.
    void check() const;

    Identity identity() const { return identity_; }
    /// Absolute.
    const std::filesystem::path& folder() const { return folder_; }
    /// As the user gave it, for messages.
    const std::filesystem::path& name() const { return name_; }

private:
    std::string holder() const;

    std::filesystem::path name_, folder_;
    Descriptor file_;
    Identity identity_;
};

}  // namespace halogen::detail
