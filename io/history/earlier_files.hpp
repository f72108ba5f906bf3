#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <halogen/io/folder/folder_lock.hpp>
#include <halogen/io/history/author.hpp>

namespace halogen::detail {

/// The history that a subfolder's files are of, as its latest snapshot or checkpoint told it.
struct Origin {
    std::string run;  ///< Empty if the author's run had none there.
    Index step = -1;
    Notes notes{};
};

/// The subfolders earlier_1, earlier_2... of an output folder, which hold what no longer belongs
/// under the plain names. Each step is one rename or link, so a kill loses nothing.
class EarlierFiles {
public:
    explicit EarlierFiles(const FolderLock& lock) : lock_(lock) {}

    /// Has the next file go to a new subfolder.
    void start_subfolder(Origin origin);
    /// Of the subfolder that got the last file; empty if none has since `start_subfolder`.
    const std::string& current() const { return current_; }

    void move(const std::string& name);
    /// For a file that will be replaced, and not changed.
    void copy(const std::string& name);
    /// Makes the moves durable.
    void sync() const;

    /// By subfolder.
    std::map<std::string, Origin> origins();
    /// False if the plain name is taken.
    bool move_back(const std::string& subfolder, const std::string& name);

    /// Removes the earlier files that the plain file `name` repeats, and any subfolder that this
    /// leaves empty. They are only spare copies, so it reports no failure to remove one.
    void drop_repeats_of(const std::string& name);

private:
    void list();
    std::filesystem::path place_for(const std::string& name);
    void drop(const std::string& subfolder, const std::string& name);

    const FolderLock& lock_;
    bool listed_ = false;
    Index last_number_ = 0;
    std::string current_;
    Origin origin_;
    std::multimap<std::string, std::string> subfolders_;  ///< By the name of a file in them.
};

}  // namespace halogen::detail
