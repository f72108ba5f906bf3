#include <algorithm>
#include <charconv>
#include <ranges>
#include <set>
#include <tuple>

#include <halogen/io/format/probe_rows.hpp>
#include <halogen/io/format/step_table.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/history/kinds.hpp>
#include <halogen/io/history/survey.hpp>

namespace halogen::detail {
namespace {

namespace fs = std::filesystem;

/// Halogen makes neither folders nor symbolic links under these names.
bool is_ordinary_file(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(fs::symlink_status(path, ignored));
}

/// All that are named FIELD_STEP.png, by kind and rising step.
std::vector<PlainFile> images_in(const fs::path& folder) {
    std::vector<PlainFile> images;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        const std::size_t bar = name.rfind('_');
        if (bar == std::string::npos || name.find('*') != std::string::npos) continue;
        Index step = -1;
        std::from_chars(name.data() + bar + 1, name.data() + name.size(), step);
        const std::string kind = image_kind(name.substr(0, bar));
        if (step >= 0 && name == name_at(kind, step) && is_ordinary_file(entry.path()))
            images.push_back({kind, "", step, step});
    }
    std::ranges::sort(images, {}, [](auto& file) { return std::tie(file.kind, file.last_step); });
    return images;
}

class Surveyor {
public:
    Surveyor(const fs::path& folder, const Author& author, const Owners& owners,
             const std::string& wanted)
        : folder_(folder), author_(author), owners_(owners), wanted_(wanted) {
        for (const std::string& field : author.fields) likely_images_.insert(image_kind(field));
    }

    std::vector<PlainFile> find_all() {
        add_stored(FileKind::checkpoint, checkpoint_kind);
        add_stored(FileKind::snapshot, snapshot_kind);
        add_probes();
        // The others do not say whose they are.
        const std::optional<std::string> guess = guess_run();
        add_monitors(guess);
        for (PlainFile& image : images_in(folder_)) {
            const bool likely = likely_images_.contains(image.kind);
            add_unsigned(std::move(image), likely ? guess : std::nullopt);
        }
        return std::move(files_);
    }

private:
    bool is_authors(const std::string& kind) const {
        const auto owner = owners_.find(kind);
        return owner != owners_.end() && owner->second == Owner{author_.history.run, author_.job};
    }

    void add_stored(FileKind stored, const std::string& kind) {
        if (is_authors(kind)) return;
        for (const auto& [step, path] : list_files(folder_, stored)) {
            const auto header = is_ordinary_file(path) ? readable_header(path) : std::nullopt;
            if (!header) continue;
            files_.push_back({kind, header->run, step, step, header->record.time(),
                              author_.parts_from(header->notes)});
            for (const StoredField& field : header->fields)
                likely_images_.insert(image_kind(field.name));
        }
    }

    void add_probes() {
        const fs::path path = folder_ / probes_file_name;
        if (is_authors(probes_file_name) || !is_ordinary_file(path)) return;
        if (const auto probes = summarise_probes(path))
            files_.push_back(
                {probes_file_name, probes->run, probes->first_step, probes->last_step});
        else if (wanted_ == probes_file_name)
            files_.push_back({probes_file_name, ""});
    }

    /// Whose the images and monitors are in a folder that has no list of owners, as those that
    /// the first release wrote. Nothing if there is a list, or no sign that a job has written here.
    std::optional<std::string> guess_run() const {
        const bool restarted = author_.history.restart_step >= 0;
        if (!owners_.empty() || (files_.empty() && !restarted)) return std::nullopt;
        const auto is_output = [](const PlainFile& file) { return file.kind != checkpoint_kind; };
        const auto is_own = [&](const PlainFile& file) { return file.run == author_.history.run; };
        auto output = files_ | std::views::filter(is_output);
        if (restarted && (output.empty() || std::ranges::any_of(output, is_own)))
            return author_.history.run;
        const auto other = std::ranges::find_if_not(files_, is_own);
        return other == files_.end() ? "" : other->run;
    }

    void add_monitors(const std::optional<std::string>& guess) {
        const fs::path path = folder_ / monitors_file_name;
        if (is_authors(monitors_file_name) || !is_ordinary_file(path) || fs::is_empty(path)) return;
        const auto table = table_up_to(path, no_end);
        if (table && table->header.starts_with(step_columns))
            add_unsigned({monitors_file_name, "", table->first_step, table->last_step}, guess);
        else if (wanted_ == monitors_file_name)
            files_.push_back({monitors_file_name, ""});
    }

    void add_unsigned(PlainFile file, const std::optional<std::string>& guess) {
        if (is_authors(file.kind)) return;
        const auto owner = owners_.find(file.kind);
        if (owner == owners_.end() && !guess && file.kind != wanted_) return;
        file.run = owner == owners_.end() ? guess.value_or("") : owner->second.run;
        files_.push_back(std::move(file));
    }

    const fs::path& folder_;
    const Author& author_;
    const Owners& owners_;
    const std::string& wanted_;
    std::set<std::string> likely_images_;
    std::vector<PlainFile> files_;
};

/// Of the newest file of that kind and of the author's run that can be read.
std::optional<FileHeader> newest_header(const fs::path& folder, FileKind kind,
                                        const Author& author) {
    const std::vector<ListedFile> files = list_files(folder, kind);
    for (auto file = files.rbegin(); file != files.rend(); ++file)
        if (auto header = readable_header(file->path); header && header->run == author.history.run)
            return header;
    return std::nullopt;
}

}  // namespace

std::string PlainFile::name() const { return name_at(kind, last_step); }

std::vector<PlainFile> survey(const fs::path& folder, const Author& author, const Owners& owners,
                              const std::string& wanted) {
    return Surveyor(folder, author, owners, wanted).find_all();
}

Index last_shared_step(const fs::path& folder, const Author& author) {
    const Index restart = author.history.restart_step;
    if (restart < 0) return no_end;
    Index shared = restart, vouched_for = -1;
    for (const FileKind kind : {FileKind::checkpoint, FileKind::snapshot}) {
        const auto newest = newest_header(folder, kind, author);
        if (!newest) continue;
        const Index parting = author.parts_from(newest->notes);
        if (parting < newest->record.step) shared = std::min(shared, parting);
        vouched_for = std::max(vouched_for, std::min(parting, newest->record.step));
        if (vouched_for >= shared) break;
    }
    // Whatever superseded the author's checkpoint may have written only images or rows.
    const bool superseded = fs::exists(folder / superseded_name(name_at(checkpoint_kind, restart)));
    return superseded ? std::min(shared, vouched_for) : shared;
}

}  // namespace halogen::detail
