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
/// A file needs version 2 only for members, for complex fields, or where `has_more` says so.
template <class Field = FieldInfo>
int format_version_for(int members, const std::vector<Field>& fields = {}, bool has_more = false) {
    return members > 0 || has_more || std::ranges::any_of(fields, &FieldInfo::is_complex) ? 2 : 1;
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

    /// The stored cells as a grid of their own. Along a uniform axis, its centres are theirs.
    Geometry geometry() const {
        const Geometry& run = record.geometry;
        Point spacing = run.spacing, origin = run.origin;
        Edges edges;
        for (int axis = 0; axis < run.dims; ++axis) {
            origin[axis] += (first[axis] + 0.5 - 0.5 * stride[axis]) * spacing[axis];
            spacing[axis] *= stride[axis];
            for (Index i = 0; run.is_stretched(axis) && i <= size[axis]; ++i)
                edges[axis].push_back(
                    run.edge(axis, static_cast<int>(std::min<Index>(first[axis] + i * stride[axis],
                                                                    run.size[axis]))));
        }
        return run.is_stretched() ? make_geometry(run.dims, size, spacing, origin, edges)
                                  : Geometry{run.dims, size, spacing, origin};
    }
};

}  // namespace halogen::detail
