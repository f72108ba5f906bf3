#include <algorithm>
#include <fstream>

#include <fmt/format.h>

#include <halogen/io/folder/folder_lock.hpp>
#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/format/probe_rows.hpp>
#include <halogen/io/format/step_table.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/history/author.hpp>
#include <halogen/io/history/kinds.hpp>

namespace halogen::detail {
namespace {

namespace fs = std::filesystem;

/// Equal for two files of the same state.
std::string state_text(const FileHeader& header) {
    const RunRecord& record = header.record;
    const Geometry& grid = record.geometry;
    std::string text =
        fmt::format("{} {} {} {} {} {}", header.model, record.step, record.time(), record.clock.dt,
                    record.seed, boundaries_text(record.boundaries, grid.dims));
    for (int axis = 0; axis < grid.dims; ++axis)
        text += fmt::format("; {} {} {} {} {} {}", grid.size[axis], grid.spacing[axis],
                            grid.origin[axis], header.size[axis], header.first[axis],
                            header.stride[axis]);
    for (const auto& [name, value] : record.parameters)
        text += fmt::format("; {} {}", name, value.text());
    for (const auto& [name, value] : record.values) text += fmt::format("; {} {}", name, value);
    for (const StoredField& field : header.fields)
        text += fmt::format("; {} {} {}", field.path(), type_name(field.type), field.checksum);
    for (const TableBytes& table : record.tables)
        for (const std::byte byte : table.bytes()) text += static_cast<char>(byte);
    for (const auto& [name, array] : header.arrays)
        text.append(name).append(reinterpret_cast<const char*>(array.data()), array.size());
    return text;
}

bool repeats_state(const fs::path& file, const fs::path& other) {
    try {
        const StoredFile kept(file);
        if (state_text(kept.header()) != state_text(StoredFile(other).header())) return false;
        if (kept.header().kind == FileKind::snapshot) return true;
        for (int field = 0; field < std::ssize(kept.header().fields); ++field)
            if (!kept.verifies(field)) return false;
        return true;
    } catch (const InputError&) {
        return false;
    }
}

/// Whether `file` starts with the first `bytes` of `other`.
bool starts_with_bytes(const fs::path& file, const fs::path& other, Index bytes) {
    std::ifstream longer(file, std::ios::binary), shorter(other, std::ios::binary);
    std::string found, expected;
    for (; bytes > 0; bytes -= std::ssize(found)) {
        found.resize(std::min<Index>(bytes, 1 << 16));
        expected.resize(found.size());
        if (!longer.read(found.data(), std::ssize(found)) ||
            !shorter.read(expected.data(), std::ssize(expected)) || found != expected)
            return false;
    }
    return true;
}

}  // namespace

std::string name_at(const std::string& kind, Index step) {
    std::string name = kind;
    return has_rows(kind) ? name : name.replace(name.find('*'), 1, fmt::format("{:08}", step));
}

bool repeats(const fs::path& file, const fs::path& other, const std::string& name) {
    if (name == probes_file_name) return probes_start_with(file, other);
    if (name.ends_with(".hdf")) return repeats_state(file, other);
    std::error_code failure;
    auto bytes = static_cast<Index>(fs::file_size(other, failure));
    if (failure) return false;
    // A last row that a crash has cut short does not count.
    if (const auto table = name == monitors_file_name ? table_up_to(other, no_end) : std::nullopt;
        table && table->last_step >= 0)
        bytes = table->bytes;
    return starts_with_bytes(file, other, bytes);
}

Index last_row(const fs::path& file) {
    return file.filename() == probes_file_name
               ? summarise_probes(file).value_or(ProbeSummary{}).last_step
               : table_up_to(file, no_end).value_or(TableStart{}).last_step;
}

void copy_rows(const fs::path& from, Index step, const FolderLock& lock) {
    const fs::path name = from.filename();
    writing_to(lock.name() / name, &lock, [&] {
        PendingFile shorter(lock.folder() / name, &lock);
        if (name == probes_file_name) {
            shorter.copy(from, static_cast<Index>(fs::file_size(from)));
            cut_probes(shorter.path(), step);
        } else {
            shorter.copy(from, table_up_to(from, step).value_or(TableStart{}).bytes);
        }
        shorter.commit();
    });
}

}  // namespace halogen::detail
