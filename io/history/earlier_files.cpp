#include <algorithm>
#include <charconv>
#include <map>
#include <mutex>

#include <halogen/core/runtime.hpp>
#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/history/earlier_files.hpp>

namespace halogen::detail {

namespace fs = std::filesystem;

/// The subfolder that each job is filling, by job and folder.
struct EarlierSubfolders {
    std::mutex mutex;
    std::map<std::pair<std::string, fs::path>, fs::path> in_use;
};

namespace {

fs::path new_subfolder(const fs::path& folder) {
    const std::string prefix = "earlier_";
    int last = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        int number = 0;
        if (name.starts_with(prefix))
            std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
        last = std::max(last, number);
    }
    for (Index number = Index{last} + 1;; ++number)
        if (fs::path made = folder / (prefix + std::to_string(number)); fs::create_directory(made))
            return made;
}

fs::path subfolder_for(const fs::path& file, const std::string& job) {
    const fs::path folder = fs::canonical(fs::absolute(file).parent_path());
    auto& all = process_wide<EarlierSubfolders>();
    const std::scoped_lock lock(all.mutex);
    fs::path& subfolder = all.in_use[{job, folder}];
    if (!fs::exists(subfolder) || fs::exists(fs::symlink_status(subfolder / file.filename())))
        subfolder = new_subfolder(folder);
    return subfolder;
}

}  // namespace

fs::path move_aside(const fs::path& file, const std::string& job) {
    fs::path subfolder = subfolder_for(file, job);
    fs::rename(file, subfolder / file.filename());
    return subfolder;
}

fs::path copy_aside(const fs::path& file, const std::string& job) {
    fs::path subfolder = subfolder_for(file, job);
    std::error_code no_links;
    fs::create_hard_link(file, subfolder / file.filename(), no_links);
    if (no_links) {
        PendingFile copy(subfolder / file.filename());
        copy.copy(file, static_cast<Index>(fs::file_size(file)));
        copy.commit();
    }
    return subfolder;
}

}  // namespace halogen::detail
