#include <fmt/format.h>

#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/recorders/series.hpp>

namespace halogen::detail {

void SnapshotSeries::add(const std::filesystem::path& folder, const std::string& run, Index step,
                         double time) {
    if (times_.empty()) find_earlier(folder, run, step);
    times_.erase(times_.lower_bound(step), times_.end());
    times_[step] = time;
    std::string entries;
    for (const auto& [at, when] : times_)
        entries +=
            fmt::format(R"({}    {{"name": "{}", "time": {}}})", entries.empty() ? "" : ",\n",
                        file_name(FileKind::snapshot, at), when);
    replace_file(
        folder / series_file_name,
        "{\n  \"file-series-version\": \"1.0\",\n  \"files\": [\n" + entries + "\n  ]\n}\n");
}

void SnapshotSeries::find_earlier(const std::filesystem::path& folder, const std::string& run,
                                  Index step) {
    for (const ListedFile& listed : list_files(folder, FileKind::snapshot)) {
        if (listed.step >= step) break;
        if (const auto header = readable_header(listed.path); header && header->run == run)
            times_[listed.step] = header->record.time();
    }
}

}  // namespace halogen::detail
