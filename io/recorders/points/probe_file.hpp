#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include <halogen/core/geometry/geometry.hpp>
#include <halogen/core/model/schema.hpp>
#include <halogen/fields/points/gauge.hpp>
#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/format/hdf5/handle.hpp>

namespace halogen::detail {

struct ProbeLayout {
    std::string model, run;
    Geometry grid;
    Interpolation interpolation;
    std::vector<Point> points;
    std::vector<Coord> cells;  ///< Those that hold them.
    std::vector<FieldInfo> fields;
    std::vector<std::string> names{};
    int members = 0;  ///< Each has all of the points.
    /// Tracks have no fixed points or cells, but so many tracers, and those tracers' key.
    Index tracers = 0;
    std::string key{};

    Index count() const { return tracers > 0 ? tracers : std::ssize(cells); }
    std::string kind() const { return tracers > 0 ? "tracks" : "probes"; }
    std::string file_name() const { return kind() + ".hdf"; }
};

/// probes.hdf or tracks.hdf, kept by one rank. A kill in the middle of an append can ruin an HDF5
/// file, so the file under that name is never written to. Records go to a hidden twin, and
/// publishing swaps the two; each record is thus written twice in all. Where a reader may still
/// have the file that lost the name, the twin is made anew. It takes the HDF5 lock itself.
class ProbeFile {
public:
    /// Touches no file. Throws InputError if this process has another of its kind in that folder.
    ProbeFile(const FolderLock& lock, ProbeLayout layout);
    ProbeFile(const ProbeFile&) = delete;
    ProbeFile& operator=(const ProbeFile&) = delete;
    ~ProbeFile();

    /// Keeps this run's records up to `step` from the file that is there. Throws InputError if that
    /// file is damaged or has other probes.
    void resume(Index step);

    void append(const Readings& records);
    /// Makes all records durable under the file's name.
    void publish();

private:
    /// A dataset that has a row for each record.
    struct Column {
        std::string name;
        ScalarType type;
        std::vector<hsize_t> row_shape;
        Index row_bytes;
        bool is_complex = false;
    };

    h5::Handle open_twin(Index more_rows);
    h5::Handle create_twin(Index bytes);
    /// Returns the names of the coordinates.
    std::string write_points(hid_t file) const;
    void catch_up(hid_t twin);
    Index bytes_bound(Index rows) const;
    template <class Work>
    void writing(Work work);

    const FolderLock& lock_;
    std::filesystem::path path_;
    ProbeLayout layout_;
    std::vector<Column> columns_;  ///< Steps, times, and then the fields.
    std::unique_ptr<PendingFile> twin_;
    Index twin_rows_ = 0, published_rows_ = 0;
    bool twin_was_published_ = false;
    bool changed_ = true;     ///< The published file is not what it should be.
    bool published_ = false;  ///< By this object, so that it has no rows to spare.
};

}  // namespace halogen::detail
