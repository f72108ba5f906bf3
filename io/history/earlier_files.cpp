#include <algorithm>
#include <charconv>
#include <fstream>
#include <iomanip>
#include <sstream>

#include <fmt/format.h>

#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/history/earlier_files.hpp>
#include <halogen/io/history/kinds.hpp>
#include <halogen/io/history/series.hpp>

namespace halogen::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view subfolder_prefix = "earlier_";
/// Holds the origin, and tells Halogen's subfolders from a user's of the same name.
constexpr const char* subfolder_mark = ".halogen.earlier";

std::string origin_text(Origin origin) {
    std::ostringstream text;
    text << std::quoted(origin.run) << ' ' << std::to_string(origin.step) << '\n';
    for (const char* name : branching_notes) text << std::quoted(origin.notes[name]) << '\n';
    return text.str();
}

Origin read_origin(const fs::path& path) {
    std::ifstream file(path);
    Origin origin;
    file >> std::quoted(origin.run) >> origin.step;
    for (const char* name : branching_notes) file >> std::quoted(origin.notes[name]);
    return file ? origin : Origin{};
}

}  // namespace

void EarlierFiles::start_subfolder(Origin origin) {
    current_.clear();
    origin_ = std::move(origin);
}

void EarlierFiles::list() {
    if (std::exchange(listed_, true)) return;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(lock_.folder(), ignored)) {
        const std::string name = entry.path().filename();
        if (!name.starts_with(subfolder_prefix)) continue;
        int number = 0;
        std::from_chars(name.data() + subfolder_prefix.size(), name.data() + name.size(), number);
        last_number_ = std::max<Index>(last_number_, number);
        // One that the user has renamed is to be kept as it is.
        if (name != fmt::format("{}{}", subfolder_prefix, number) ||
            !fs::exists(entry.path() / subfolder_mark, ignored))
            continue;
        for (const fs::directory_entry& file : fs::directory_iterator(entry.path(), ignored))
            subfolders_.emplace(file.path().filename(), name);
        drop(name, "");
    }
}

fs::path EarlierFiles::place_for(const std::string& name) {
    lock_.check();
    list();
    const fs::path& folder = lock_.folder();
    if (current_.empty() || !fs::exists(folder / current_) ||
        fs::exists(folder / current_ / name)) {
        do current_ = fmt::format("{}{}", subfolder_prefix, ++last_number_);
        while (fs::exists(fs::symlink_status(folder / current_)));
        const fs::path made = temporary_name(folder / current_);
        fs::create_directory(made);
        replace_file(made / subfolder_mark, origin_text(origin_), &lock_);
        fs::rename(made, folder / current_);
    }
    subfolders_.emplace(name, current_);
    return folder / current_ / name;
}

void EarlierFiles::move(const std::string& name) {
    fs::rename(lock_.folder() / name, place_for(name));
}

void EarlierFiles::copy(const std::string& name) {
    const fs::path from = lock_.folder() / name, to = place_for(name);
    std::error_code no_links;
    fs::create_hard_link(from, to, no_links);
    if (no_links) {
        PendingFile copy(to, &lock_);
        copy.copy(from, static_cast<Index>(fs::file_size(from)));
        copy.commit();
    }
    sync();
}

void EarlierFiles::sync() const {
    if (!current_.empty()) sync_folder(lock_.folder() / current_);
    sync_folder(lock_.folder());
}

std::map<std::string, Origin> EarlierFiles::origins() {
    list();
    std::map<std::string, Origin> all;
    for (const auto& [name, subfolder] : subfolders_)
        if (!all.contains(subfolder))
            all[subfolder] = read_origin(lock_.folder() / subfolder / subfolder_mark);
    return all;
}

bool EarlierFiles::move_back(const std::string& subfolder, const std::string& name) {
    lock_.check();
    if (fs::exists(fs::symlink_status(lock_.folder() / name))) return false;
    fs::rename(lock_.folder() / subfolder / name, lock_.folder() / name);
    drop(subfolder, name);
    return true;
}

void EarlierFiles::drop_repeats_of(const std::string& name) {
    list();
    for (auto [copy, end] = subfolders_.equal_range(name); copy != end;) {
        if (repeats(lock_.folder() / name, lock_.folder() / copy->second / name, name)) {
            drop(copy->second, name);
            copy = subfolders_.erase(copy);
        } else {
            ++copy;
        }
    }
}

/// With no name, it only removes a subfolder that a kill left empty.
void EarlierFiles::drop(const std::string& subfolder, const std::string& name) {
    lock_.check();
    const fs::path place = lock_.folder() / subfolder;
    std::error_code failure;
    // The series must not name a file that is gone.
    if (name.starts_with(kind_name(FileKind::snapshot)))
        fs::remove(place / series_file_name, failure);
    if (!name.empty()) fs::remove(place / name, failure);
    for (fs::directory_iterator file(place, failure), end; file != end; file.increment(failure))
        if (const fs::path left = file->path().filename();
            left != subfolder_mark && left != series_file_name)
            return;
    if (failure) return;
    const fs::path going = temporary_name(place);
    fs::rename(place, going, failure);
    if (!failure) fs::remove_all(going, failure);
}

}  // namespace halogen::detail
