#include <utility>

#include <fmt/format.h>

#include <halogen/io/folder/folder_lock.hpp>
#include <halogen/io/folder/series.hpp>
#include <halogen/io/format/stored_file.hpp>

namespace halogen::detail {
namespace {

constexpr std::string_view series_opening =
                               "{\n  \"file-series-version\": \"1.0\",\n  \"files\": [",
                           series_closing = "\n  ]\n}\n";

SnapshotSeries::Times snapshots_before(const std::filesystem::path& folder, const std::string& run,
                                       Index step) {
    SnapshotSeries::Times times;
    for (const ListedFile& listed : list_files(folder, FileKind::snapshot)) {
        if (listed.step >= step) break;
        if (const auto header = readable_header(listed.path); header && header->run == run)
            times[listed.step] = header->record.time();
    }
    return times;
}

}  // namespace

void SnapshotSeries::replace(const std::string& run, const Times& times) {
    run_ = run;
    times_.clear();
    text_ = series_opening;
    twin_.reset();
    published_bytes_ = 0;
    for (const auto& [step, time] : times) add_entry(step, time);
    if (!times_.empty()) publish();
}

void SnapshotSeries::add(const std::string& run, Index step, double time) {
    if (run == run_ && (times_.empty() || step > times_.rbegin()->first)) {
        add_entry(step, time);
        return publish();
    }
    if (run == run_ && *times_.rbegin() == Times::value_type(step, time)) return;
    Times times = snapshots_before(lock_.folder(), run, step);
    times[step] = time;
    replace(run, times);
}

void SnapshotSeries::add_entry(Index step, double time) {
    text_ += fmt::format("{}\n    {{\"name\": \"{}\", \"time\": {}}}", times_.empty() ? "" : ",",
                         file_name(FileKind::snapshot, step), time);
    times_[step] = time;
}

void SnapshotSeries::publish() {
    writing_to(lock_.name() / series_file_name, &lock_, [&] {
        std::unique_ptr<PendingFile> twin = std::move(twin_);
        // Readers take the file in at once, so one that cannot be seen has long finished.
        if (!twin || twin->readers() == PendingFile::Readers::some ||
            std::cmp_not_equal(twin->length(), twin_bytes_ + series_closing.size())) {
            twin = std::make_unique<PendingFile>(lock_.folder() / series_file_name, &lock_);
            twin_bytes_ = 0;
        }
        twin->write(static_cast<Index>(twin_bytes_), text_.substr(twin_bytes_) += series_closing);
        if (published_bytes_ == 0)
            twin->commit();
        else
            twin_ = twin->swap();
        twin_bytes_ = std::exchange(published_bytes_, text_.size());
    });
}

}  // namespace halogen::detail
