#pragma once

#include <optional>
#include <string>

#include <halogen/io/folder/descriptor.hpp>
#include <halogen/io/writer/destination.hpp>

namespace halogen::detail {

/// monitors.csv, which grows in place and by whole rows only. Its calls are collective.
class TableFile {
public:
    /// `columns` follow the step and time, each after a comma. After a restart the file keeps its
    /// rows up to `last_kept`; InputError if it has other columns.
    TableFile(RunView run, const std::string& folder, const std::string& columns, Index last_kept);

    /// `values` are as the columns.
    void add(const RunRecord& record, const std::vector<std::string>& rows);
    /// Makes the rows durable.
    void sync();

private:
    void write_out(bool durably);
    bool is_open() const;
    void open();

    RunView run_;
    Communicator ranks_;
    Destination destination_;
    std::string header_;
    Index last_kept_;
    // On rank 0.
    std::optional<Descriptor> file_;
    Index length_ = 0;
    std::string unwritten_;
};

}  // namespace halogen::detail
