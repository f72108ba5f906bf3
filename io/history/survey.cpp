#include <algorithm>
#include <charconv>
#include <fstream>
#include <iomanip>
#include <limits>
#include <sstream>
#include <tuple>

#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/format/probe_rows.hpp>
#include <halogen/io/format/step_table.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/history/survey.hpp>

namespace halogen::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* owners_file_name = ".halogen.owners";

/// What the file says of itself, if its name is like one of Halogen's.
std::optional<PlainFile> identify(const fs::path& path) {
    const std::string name = path.filename();
    if (is_series_of_points(name)) {
        const ProbeSummary rows = summarise_probes(path, path.stem()).value_or(ProbeSummary{});
        return PlainFile{name, rows.run, rows.first_step, rows.last_step};
    }
    if (name == monitors_file_name) {
        const auto rows =
            table_up_to(path, std::numeric_limits<Index>::max()).value_or(TableStart{});
        return PlainFile{name, "", rows.first_step, rows.last_step};
    }
    const std::size_t digits = name.rfind('_') + 1;
    Index step = -1;
    std::from_chars(name.data() + digits, name.data() + name.size(), step);
    const std::string kind = name.substr(0, digits) + "*" + path.extension().string();
    if (step < 0 || name != name_at(kind, step)) return std::nullopt;
    if (kind.ends_with(".png")) return PlainFile{kind, "", step, step};
    if (kind != snapshot_kind && kind != checkpoint_kind) return std::nullopt;
    const auto header = readable_header(path);
    if (!header) return std::nullopt;
    return PlainFile{kind, header->run, step, step, header->record.time()};
}

}  // namespace

Owners read_owners(const FolderLock& lock) {
    std::ifstream file(lock.folder() / owners_file_name);
    Owners owners;
    for (std::string kind, run, job; file >> kind >> std::quoted(run) >> std::quoted(job);)
        owners[kind] = {run, job};
    return owners;
}

void write_owners(const FolderLock& lock, const Owners& owners) {
    std::ostringstream text;
    for (const auto& [kind, owner] : owners)
        text << kind << ' ' << std::quoted(owner.run) << ' ' << std::quoted(owner.job) << '\n';
    replace_file(lock.folder() / owners_file_name, text.str(), &lock);
}

bool owns(const Owners& owners, const JobIdentity& job, const std::string& kind) {
    const auto owner = owners.find(kind);
    return owner != owners.end() && owner->second.job == job.job;
}

std::vector<PlainFile> survey(const FolderLock& lock, Owners owners, const JobIdentity& job,
                              const std::string& wanted) {
    std::vector<PlainFile> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(lock.folder()))
        if (entry.is_regular_file() && !entry.is_symlink())
            if (auto file = identify(entry.path())) files.push_back(std::move(*file));
    std::ranges::sort(files, std::greater{}, [](const PlainFile& file) {
        return std::tuple(file.kind == checkpoint_kind, !file.run.empty(), file.last_step);
    });
    // A folder that was stored without the list: these go with its newest checkpoint or snapshot.
    if (owners.empty() && !files.empty() && !files.front().run.empty()) {
        owners[monitors_file_name].run = files.front().run;
        for (const std::string& field : job.fields)
            owners[image_kind(field)].run = files.front().run;
    }
    std::erase_if(files, [&](const PlainFile& file) {
        return file.run.empty() && !owners.contains(file.kind) && file.kind != wanted;
    });
    for (PlainFile& file : files)
        if (!file.kind.ends_with(".hdf")) file.run = owners[file.kind].run;
    return files;
}

}  // namespace halogen::detail
