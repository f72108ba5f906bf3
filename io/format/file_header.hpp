#pragma once

// All that a snapshot or checkpoint holds besides its cells.

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <halogen/core/model/run_record.hpp>

namespace halogen::detail {

/// The newest that can be read.
inline constexpr int format_version = 2;
/// Only a file with members or complex fields needs version 2.
template <class Field = FieldInfo>
int format_version_for(int members, const std::vector<Field>& fields = {}) {
    return members > 0 || std::ranges::any_of(fields, &FieldInfo::is_complex) ? 2 : 1;
}

enum class FileKind { snapshot, checkpoint };

/// "snapshot" or "checkpoint".
inline std::string kind_name(FileKind kind) {
    return kind == FileKind::snapshot ? "snapshot" : "checkpoint";
}

struct Provenance {
    std::string written;  ///< In UTC: "2026-01-31T12:00:00Z".
    std::string host;
    std::string version;  ///< Halogen's.
    int ranks = 1;
};

struct StoredField : FieldInfo {
    std::uint64_t checksum = 0;

    /// Its dataset: the name, or "halogen/previous/NAME".
    std::string path() const {
        return role == FieldRole::previous ? "halogen/previous/" + name : name;
    }
};

struct FileHeader {
    FileKind kind = FileKind::snapshot;
    std::string model;
    /// Its geometry is the run's whole grid. A snapshot has no tables.
    RunRecord record;
    /// In each member, the stored cell p is the run's cell first + p * stride.
    Coord size{1, 1, 1}, first{}, stride{1, 1, 1};
    std::vector<StoredField> fields;
    Provenance provenance;
    std::string run;                           ///< As in History.
    std::map<std::string, std::string> notes;  ///< As in History.
    NamedArrays arrays{};                      ///< Of a checkpoint.

    /// Of the stored cells.
    Stack stack() const { return {record.members, size.z}; }
    Box whole() const { return stack().span({{}, size}, stack().all()); }

    /// The stored cells as a grid of their own, whose cell centres are theirs.
    Geometry geometry() const {
        Geometry stored = record.geometry;
        stored.size = size;
        for (int axis = 0; axis < stored.dims; ++axis) {
            stored.origin[axis] += (first[axis] + 0.5 - 0.5 * stride[axis]) * stored.spacing[axis];
            stored.spacing[axis] *= stride[axis];
        }
        return stored;
    }
};

}  // namespace halogen::detail
