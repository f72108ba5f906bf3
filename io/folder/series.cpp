#include <utility>

#include <fmt/format.h>

#include <halogen/io/folder/folder_lock.hpp>
#include <halogen/io/folder/series.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/format/xdmf.hpp>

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
    const RunRecord last = times.empty() ? RunRecord{} : header_at(times.rbegin()->first).record;
    is_xdmf_ = last.geometry.is_stretched() && last.members == 0;
    text_ = is_xdmf_ ? xdmf_opening : series_opening;
    twin_.reset();
    published_bytes_ = 0;
    for (const auto& [step, time] : times) add_entry(step, time);
    if (!times_.empty()) publish();
}

void SnapshotSeries::add(const std::string& run, Index step, double time) {
    const bool goes_on = run == run_ && !times_.empty();
    if (goes_on && step > times_.rbegin()->first) {
        add_entry(step, time);
        return publish();
    }
    if (goes_on && !is_xdmf_ && *times_.rbegin() == Times::value_type(step, time)) return;
    Times times = snapshots_before(lock_.folder(), run, step);
    times[step] = time;
    replace(run, times);
}

// One that cannot be read gives a header without fields.
FileHeader SnapshotSeries::header_at(Index step) const {
    return readable_header(lock_.folder() / file_name(FileKind::snapshot, step))
        .value_or(FileHeader{});
}

void SnapshotSeries::add_entry(Index step, double time) {
    if (!is_xdmf_)
        text_ += fmt::format("{}\n    {{\"name\": \"{}\", \"time\": {}}}",
                             times_.empty() ? "" : ",", file_name(FileKind::snapshot, step), time);
    else if (const FileHeader header = header_at(step); !header.fields.empty())
        text_ += xdmf_entry(header);
    times_[step] = time;
}

void SnapshotSeries::publish() {
    const char* const name = series_file_names[is_xdmf_ ? 1 : 0];
    const std::string_view closing = is_xdmf_ ? xdmf_closing : series_closing;
    writing_to(lock_.name() / name, &lock_, [&] {
        std::unique_ptr<PendingFile> twin = std::move(twin_);
        // Readers take the file in at once, so one that cannot be seen has long finished.
        if (!twin || twin->readers() == PendingFile::Readers::some ||
            std::cmp_not_equal(twin->length(), twin_bytes_ + closing.size())) {
            twin = std::make_unique<PendingFile>(lock_.folder() / name, &lock_);
            twin_bytes_ = 0;
        }
        twin->write(static_cast<Index>(twin_bytes_), text_.substr(twin_bytes_) += closing);
        if (published_bytes_ == 0)
            twin->commit();
        else
            twin_ = twin->swap();
        twin_bytes_ = std::exchange(published_bytes_, text_.size());
    });
}

}  // namespace halogen::detail
