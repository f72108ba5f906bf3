#include <fcntl.h>
#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/format/step_table.hpp>
#include <halogen/io/recorders/table_file.hpp>

namespace halogen::detail {

TableFile::TableFile(RunView run, const std::string& folder, const std::string& columns,
                     Index last_kept, bool hold_back)
    : ranks_(run.fields.communicator()),
      destination_(ranks_, folder, {Author(run), monitors_file_name}),
      header_(step_columns + columns),
      last_kept_(last_kept),
      holding_back_(ranks_.broadcast(hold_back)) {
    on_rank_0(ranks_, [&] {
        const auto path = destination_.path_at(0);
        const auto table = run.history.restart_step < 0 ? std::nullopt : table_up_to(path, -1);
        if (table && table->header != header_)
            throw InputError(fmt::format("{} cannot be continued: its columns are not {}",
                                         path.string(), header_));
    });
}

void TableFile::add(const RunRecord& record, const std::string& values) {
    if (ranks_.rank() == 0)
        unwritten_ += fmt::format("{},{}{}\n", record.step, record.time(), values);
    if (!holding_back_) write_out(false);
}

void TableFile::sync() {
    holding_back_ = false;
    write_out(true);
}

void TableFile::open() {
    const auto path = destination_.path_at(0);
    const auto kept = last_kept_ < 0 ? std::nullopt : table_up_to(path, last_kept_);
    length_ = kept ? kept->bytes : 0;
    file_.emplace(path, O_WRONLY | O_CREAT);
    // The path may have come to be another job's.
    destination_.lock()->check();
    file_->truncate(length_);
    if (!kept) unwritten_.insert(0, header_ + "\n");
}

void TableFile::write_out(bool durably) {
    destination_.make_way(0);
    on_rank_0(ranks_, [&] {
        writing_to(destination_.path_at(0), destination_.lock(), [&] {
            if (!file_) open();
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
