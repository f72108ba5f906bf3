#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/format/hdf5/scales.hpp>
#include <halogen/io/format/header_io.hpp>
#include <halogen/io/recorders/probe_file.hpp>

namespace halogen::detail {
namespace {

using namespace h5;
namespace fs = std::filesystem;

constexpr int step_column = 0, time_column = 1, first_field_column = 2;
constexpr Index probe_chunk_bytes = 32 << 10, copy_bytes = 4 << 20;

/// The paths that ProbeFiles have. The HDF5 lock guards it.
struct ClaimedProbeFiles : std::set<fs::path> {};

Shape with_rows(hsize_t rows, Shape row_shape) {
    row_shape.insert(row_shape.begin(), rows);
    return row_shape;
}

Selection select_rows(hid_t dataset, Index first, Index count) {
    Shape shape = dataset_shape(dataset);
    Shape start(shape.size());
    start.at(0) = first;
    shape[0] = count;
    return {make_space(shape), select(dataset, start, shape)};
}

void read_rows(hid_t dataset, ScalarType type, Index first, Index count, void* out) {
    const auto [memory, file] = select_rows(dataset, first, count);
    check(H5Dread(dataset, native_type(type), memory, file, H5P_DEFAULT, out), "read records");
}

/// Makes them the last rows.
void write_rows(hid_t dataset, ScalarType type, Index first, Index count, const void* in) {
    Shape shape = dataset_shape(dataset);
    shape[0] = first + count;
    check(H5Dset_extent(dataset, shape.data()), "make room for records");
    const auto [memory, file] = select_rows(dataset, first, count);
    check(H5Dwrite(dataset, native_type(type), memory, file, H5P_DEFAULT, in), "write records");
}

h5::Handle create_column(hid_t file, const std::string& name, ScalarType type,
                         const Shape& row_shape, Index row_bytes) {
    const Shape empty = with_rows(0, row_shape);
    const Shape most = with_rows(H5S_UNLIMITED, row_shape);
    const Shape chunk =
        with_rows(std::clamp<Index>(probe_chunk_bytes / row_bytes, 1, 1024), row_shape);
    const int rank = static_cast<int>(empty.size());
    const h5::Handle space(H5Screate_simple(rank, empty.data(), most.data()), "make a dataspace");
    const h5::Handle creation(H5Pcreate(H5P_DATASET_CREATE), "make a property list");
    check(H5Pset_chunk(creation, rank, chunk.data()), "set chunks");
    return {H5Dcreate2(file, name.c_str(), native_type(type), space, H5P_DEFAULT, creation,
                       H5P_DEFAULT),
            "create the dataset '" + name + "'"};
}

/// Equal for two sets of probes only if the records of one can go on with the other's.
std::string signature(const ProbeLayout& layout) {
    std::string text;
    for (const FieldInfo& field : layout.fields)
        text += fmt::format("{} {}[{}]; ", field.name, type_name(field.type), field.components);
    for (const Coord cell : layout.cells) text += position_text(cell, layout.grid.dims);
    return text;
}

}  // namespace

ProbeFile::ProbeFile(const fs::path& path, ProbeLayout layout)
    : path_(fs::canonical(path.parent_path()) / path.filename()),
      layout_(std::move(layout)),
      columns_{{"step", ScalarType::i64, {}, 8}, {"time", ScalarType::f64, {}, 8}} {
    for (const FieldInfo& field : layout_.fields) {
        Shape row{layout_.cells.size()};
        if (field.is_array) row.push_back(field.components);
        columns_.push_back(
            {field.name, field.type, row, std::ssize(layout_.cells) * field.cell_bytes()});
    }
    const Lock lock;
    if (!process_wide<ClaimedProbeFiles>().insert(path_).second)
        throw InputError(fmt::format("two sets of probes cannot share {}: give each its own folder",
                                     path.string()));
}

ProbeFile::~ProbeFile() {
    const Lock lock;
    process_wide<ClaimedProbeFiles>().erase(path_);
}

Index ProbeFile::resume(Index step) {
    if (!fs::exists(path_)) return -1;
    try {
        const Lock lock;
        const h5::Handle file = open_file(path_);
        if (read_text(file, "run") != layout_.run) return -1;
        if (read_text(open_group(file, "halogen"), "probes") != signature(layout_))
            throw Error("it has other points or fields");
        const h5::Handle steps = open_dataset(file, columns_[step_column].name);
        const Shape rows = dataset_shape(steps);
        for (const Column& column : columns_)
            if (rows.size() != 1 || dataset_shape(open_dataset(file, column.name)) !=
                                        with_rows(rows[0], column.row_shape))
                throw Error(fmt::format("'{}' does not have a row for each record", column.name));
        // Steps rise, so bisect for the first record that is later.
        Index last = -1;
        for (auto end = static_cast<Index>(rows[0]); published_rows_ < end;) {
            const Index middle = published_rows_ + (end - published_rows_) / 2;
            Index found = 0;
            read_rows(steps, ScalarType::i64, middle, 1, &found);
            if (found > step) {
                end = middle;
            } else {
                published_rows_ = middle + 1;
                last = found;
            }
        }
        changed_ = published_rows_ != static_cast<Index>(rows[0]);
        return last;
    } catch (const Error& error) {
        throw InputError(fmt::format("cannot continue {}: {}; move it away to start a new one",
                                     path_.string(), error.what()));
    }
}

Index ProbeFile::bytes_bound(Index rows) const {
    Index bytes = 2 * probe_chunk_bytes + 128 * std::ssize(layout_.cells);
    for (const Column& column : columns_) {
        const Index data = (rows + 1) * column.row_bytes;
        bytes += data + data / 16 + 2 * probe_chunk_bytes;
    }
    return bytes;
}

h5::Handle ProbeFile::create_twin(Index bytes) {
    twin_ = std::make_unique<PendingFile>(path_);
    twin_rows_ = 0;
    twin_->reserve(bytes);
    h5::Handle file = create_file(twin_->path());
    twin_->reserve(bytes);  // Creating has emptied the file.
    write_number(file, "format_version", format_version);
    write_text(file, "model", layout_.model);
    write_text(file, "run", layout_.run);
    const h5::Handle own = create_group(file, "halogen");
    write_text(own, "kind", "probes");
    write_text(own, "probes", signature(layout_));

    const int count = static_cast<int>(layout_.cells.size());
    make_scale(write_sequence(file, "probe", ScalarType::i32, count, [](int i) { return i; }),
               "probe");
    std::string coordinates = columns_[step_column].name;
    for (int axis = 0; axis < layout_.grid.dims; ++axis) {
        const std::string name(1, "xyz"[axis]);
        const auto centre = [&](int i) { return layout_.grid.centre(layout_.cells[i])[axis]; };
        attach_scale(write_sequence(file, name, ScalarType::f64, count, centre), 0, file, "probe");
        coordinates += " " + name;
    }
    std::vector<h5::Handle> datasets;
    datasets.reserve(columns_.size());
    for (const auto& [name, type, row_shape, row_bytes] : columns_)
        datasets.push_back(create_column(file, name, type, row_shape, row_bytes));
    const std::string& time = columns_[time_column].name;
    make_scale(datasets[time_column], time);
    attach_scale(datasets[step_column], 0, file, time);
    for (std::size_t i = 0; i < layout_.fields.size(); ++i) {
        const FieldInfo& field = layout_.fields[i];
        const hid_t dataset = datasets[first_field_column + i];
        describe_field(dataset, field, layout_.grid.dims);
        write_text(dataset, "coordinates", coordinates);
        attach_scale(dataset, 0, file, time);
        attach_scale(dataset, 1, file, "probe");
        if (field.is_array) attach_components(dataset, 2, file, field.components);
    }
    return file;
}

h5::Handle ProbeFile::open_twin(Index more_rows) {
    const Index bytes = bytes_bound(std::max(twin_rows_, published_rows_) + more_rows);
    hid_t reopened = H5I_INVALID_HID;
    if (twin_) {
        twin_->reserve(bytes);
        // With a lock, which fails if a reader still has this file from when it had the name.
        const h5::Handle access = file_access();
        check(H5Pset_file_locking(access, true, true), "turn on file locks");
        reopened = H5Fopen(twin_->path().c_str(), H5F_ACC_RDWR, access);
    }
    h5::Handle file = reopened < 0 ? create_twin(bytes) : h5::Handle(reopened, "open the file");
    if (twin_rows_ < published_rows_) catch_up(file);
    return file;
}

void ProbeFile::catch_up(hid_t twin) {
    const h5::Handle published = open_file(path_);
    std::vector<std::byte> buffer;
    for (const Column& column : columns_) {
        const h5::Handle from = open_dataset(published, column.name);
        h5::Handle to = open_dataset(twin, column.name);
        const Index batch = std::max<Index>(copy_bytes / column.row_bytes, 1);
        for (Index first = twin_rows_; first < published_rows_; first += batch) {
            const Index count = std::min(batch, published_rows_ - first);
            buffer.resize(count * column.row_bytes);
            read_rows(from, column.type, first, count, buffer.data());
            write_rows(to, column.type, first, count, buffer.data());
        }
        to.close();
    }
    twin_rows_ = published_rows_;
}

template <class Work>
void ProbeFile::writing(Work work) {
    try {
        work();
    } catch (const Error& error) {
        twin_.reset();
        throw Error(fmt::format("cannot write {}: {}", path_.string(), error.what()));
    }
}

void ProbeFile::append(const ProbeRecords& records) {
    const Index count = std::ssize(records.steps);
    if (count == 0) return;
    std::vector<const void*> rows{records.steps.data(), records.times.data()};
    for (const auto& values : records.values) rows.push_back(values.data());
    writing([&] {
        const Lock lock;
        h5::Handle file = open_twin(count);
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            h5::Handle dataset = open_dataset(file, columns_[i].name);
            write_rows(dataset, columns_[i].type, twin_rows_, count, rows[i]);
            dataset.close();
        }
        file.close();
    });
    twin_rows_ += count;
    changed_ = true;
}

void ProbeFile::publish() {
    if (!changed_) return;
    writing([&] {
        if (!twin_) {
            const Lock lock;
            open_twin(0).close();
        }
        std::unique_ptr<PendingFile> next = published_ ? PendingFile::adopt(path_) : nullptr;
        twin_->commit();
        twin_ = std::move(next);
    });
    std::swap(twin_rows_, published_rows_);
    if (!twin_) twin_rows_ = 0;
    changed_ = false;
    published_ = true;
}

}  // namespace halogen::detail
