#include <limits>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <halogen/core/error.hpp>
#include <halogen/io/format/step_table.hpp>
#include <halogen/io/recorders/table_file.hpp>

namespace halogen::detail {

TableFile::TableFile(RunView run, const std::string& folder, const std::string& columns,
                     Index last_kept)
    : run_(run),
      ranks_(run.fields.communicator()),
      destination_(run, folder, monitors_file_name),
      header_(step_columns + columns),
      last_kept_(last_kept) {
    if (destination_.last_kept_row(run) < 0) return;
    on_rank_0(ranks_, [&] {
        const auto path = destination_.path_at(0);
        const auto table = table_up_to(path, -1);
        if (table && table->header != header_)
            throw InputError(fmt::format("{} cannot be continued: its columns are not {}",
                                         path.string(), header_));
    });
}

void TableFile::add(const RunRecord& record, const std::vector<std::string>& rows) {
    for (const std::string& values : ranks_.rank() == 0 ? rows : std::vector<std::string>())
        unwritten_ += fmt::format("{},{}{}\n", record.step, record.time(), values);
    write_out(false);
}

void TableFile::sync() { write_out(true); }

// A simulator that goes back has the file replaced by a shorter one.
bool TableFile::is_open() const {
    struct stat named{};
    return file_ && stat(destination_.path_at(0).c_str(), &named) == 0 &&
           named.st_ino == file_->status().st_ino;
}

void TableFile::open() {
    const auto path = destination_.path_at(0);
    const auto kept = last_kept_ < 0 ? std::nullopt : table_up_to(path, last_kept_);
    length_ = kept ? kept->bytes : 0;
    file_.emplace(path, O_WRONLY | O_CREAT);
    // The path may have come to be another job's.
    destination_.lock()->check();
    file_->truncate(length_);
    last_kept_ = std::numeric_limits<Index>::max();
    if (!kept) unwritten_.insert(0, header_ + "\n");
}

void TableFile::write_out(bool durably) {
    destination_.make_way(run_);
    on_rank_0(ranks_, [&] {
        writing_to(destination_.path_at(0), destination_.lock(), [&] {
            if (!is_open()) open();
            try {
                file_->write(length_, unwritten_);
            } catch (const Error&) {
                file_->truncate(length_);  // A full disk may have taken a part.
                throw;
            }
            length_ += std::ssize(unwritten_);
            unwritten_.clear();
            if (durably) file_->sync();
        });
    });
}

}  // namespace halogen::detail
