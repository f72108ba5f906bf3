#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <halogen/core/error.hpp>
#include <halogen/io/format/file_header.hpp>

namespace halogen::detail {

struct SumsHeader;

/// A snapshot or checkpoint, open for reading by this process alone; it needs no MPI. It takes the
/// HDF5 lock itself. Whatever is wrong with the file is an InputError that starts with its path.
class StoredFile {
public:
    /// With `takes_sums`, it may be a file of averages or spectra too.
    explicit StoredFile(const std::filesystem::path& path, bool takes_sums = false);
    StoredFile(StoredFile&&) noexcept;
    StoredFile& operator=(StoredFile&&) noexcept;
    ~StoredFile();

    const std::filesystem::path& path() const;
    const FileHeader& header() const;

    /// From now on it shows that member alone, as a file without members would. Its checksums are
    /// still those of all. Throws InputError if there is no such member.
    void choose_member(int member);
    bool shows_all() const;

    /// Null for a snapshot or checkpoint.
    const SumsHeader* sums() const;
    /// From now on it shows spectra at the frequency of that index, and not at the first.
    void choose_frequency(int index);

    /// The index in the header of the field of that name, never a previous level. Throws InputError
    /// with the names there are.
    int find(std::string_view name) const;

    /// Copies `box`, in the stack of stored cells, to `out` as (z, y, x, component), in the field's
    /// own type.
    void read(int field, const Box& box, void* out) const;
    /// The same for the cells `box.low + k * stride` in the box, which is of one member.
    void read(int field, const Box& box, Coord stride, void* out) const;

    /// Share `part` of `parts` of the field's checksum, from reading as much of it, in a few
    /// megabytes of memory. The shares add up to the checksum of what the file now holds.
    std::uint64_t checksum(int field, int part = 0, int parts = 1) const;
    bool verifies(int field) const { return checksum(field) == header().fields[field].checksum; }

private:
    /// Among all members, whichever it shows.
    void read_stack(int field, const Box& box, void* out) const;

    struct Impl;
    std::unique_ptr<Impl> impl_;
};

/// The InputError for a file that only a later Halogen can read: it is not damaged.
class NewerFormat : public InputError {
public:
    using InputError::InputError;
};

/// Nothing for a file that StoredFile refuses.
std::optional<FileHeader> readable_header(const std::filesystem::path& path);

struct ListedFile {
    Index step = 0;
    std::filesystem::path path;
};

/// "snapshot_00000100.hdf"
std::string file_name(FileKind kind, Index step);

/// The files of `folder` that have such a name, by rising step; none if there is no such folder.
/// Opens none of them. Throws InputError if the folder cannot be read.
std::vector<ListedFile> list_files(const std::filesystem::path& folder, FileKind kind);

}  // namespace halogen::detail
