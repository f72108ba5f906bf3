#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/folder/folder_lock.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/format/hdf5/scales.hpp>
#include <halogen/io/format/header_io.hpp>
#include <halogen/io/format/probe_rows.hpp>
#include <halogen/io/recorders/points/probe_file.hpp>

namespace halogen::detail {
namespace {

using namespace h5;
namespace fs = std::filesystem;

constexpr int step_column = 0, time_column = 1, first_field_column = 2;
constexpr Index probe_chunk_bytes = 256 << 10, copy_bytes = 4 << 20;

/// The folder and the kind of each ProbeFile. The HDF5 lock guards it.
struct ClaimedProbeFiles : std::set<std::pair<FolderLock::Identity, std::string>> {};

Shape with_rows(hsize_t rows, Shape row_shape) {
    row_shape.insert(row_shape.begin(), rows);
    return row_shape;
}

Index chunk_rows(Index row_bytes) {
    return std::clamp<Index>(probe_chunk_bytes / row_bytes, 1, 1024);
}

h5::Handle create_column(hid_t file, const std::string& name, hid_t type, const Shape& row_shape,
                         Index row_bytes) {
    const Shape empty = with_rows(0, row_shape);
    const Shape most = with_rows(H5S_UNLIMITED, row_shape);
    const Shape chunk = with_rows(chunk_rows(row_bytes), row_shape);
    const int rank = static_cast<int>(empty.size());
    const h5::Handle space(H5Screate_simple(rank, empty.data(), most.data()), "make a dataspace");
    const h5::Handle creation(H5Pcreate(H5P_DATASET_CREATE), "make a property list");
    check(H5Pset_chunk(creation, rank, chunk.data()), "set chunks");
    return {H5Dcreate2(file, name.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT),
            "create the dataset '" + name + "'"};
}

h5::Handle write_texts(hid_t file, const std::string& name, const std::vector<std::string>& texts) {
    const h5::Handle type(H5Tcopy(H5T_C_S1), "make a type");
    check(H5Tset_size(type, H5T_VARIABLE), "make a type");
    check(H5Tset_cset(type, H5T_CSET_UTF8), "make a type");
    std::vector<const char*> starts(texts.size());
    std::ranges::transform(texts, starts.begin(), &std::string::c_str);
    h5::Handle dataset = create_dataset(file, name, type, {texts.size()});
    check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                   static_cast<const void*>(starts.data())),
          "write the names");
    return dataset;
}

const char* name_of(Interpolation interpolation) {
    return std::array{"nearest", "linear", "sinc"}[static_cast<int>(interpolation)];
}

/// Equal for two sets of probes only if the records of one can go on with the other's.
std::string signature(const ProbeLayout& layout) {
    std::string text = layout.key;
    for (const FieldInfo& field : layout.fields)
        text += fmt::format("{} {}[{}]; ", field.name, field.number_name(), field.components);
    if (layout.interpolation != Interpolation::nearest) {
        text += name_of(layout.interpolation);
        for (const Point point : layout.points) text += position_text(point, layout.grid.dims);
        return text;
    }
    for (const Coord cell : layout.cells) {
        for (int axis = 0; axis < layout.grid.dims; ++axis)
            (text += axis == 0 ? "(" : ", ") += fmt::format_int(cell[axis]).c_str();
        text += ')';
    }
    return text;
}

}  // namespace

ProbeFile::ProbeFile(const FolderLock& lock, ProbeLayout layout)
    : lock_(lock),
      path_(lock.folder() / layout.file_name()),
      layout_(std::move(layout)),
      columns_{{"step", ScalarType::i64, {}, 8}, {"time", ScalarType::f64, {}, 8}} {
    for (const FieldInfo& field : layout_.fields) {
        Shape row{static_cast<hsize_t>(layout_.count())};
        if (layout_.members > 0) row = with_rows(layout_.members, row);
        if (field.axis_in_files() > 0) row.push_back(field.axis_in_files());
        const Index values = layout_.count() * std::max(layout_.members, 1);
        columns_.push_back(
            {field.name, field.type, row, values * field.cell_bytes(), field.is_complex});
    }
    const Lock guard;
    if (!process_wide<ClaimedProbeFiles>().insert({lock.identity(), layout_.kind()}).second)
        throw InputError(fmt::format("two sets of {} cannot share {}: give each its own folder",
                                     layout_.kind(), (lock.name() / layout_.file_name()).string()));
}

ProbeFile::~ProbeFile() {
    const Lock lock;
    process_wide<ClaimedProbeFiles>().erase({lock_.identity(), layout_.kind()});
}

void ProbeFile::resume(Index step) {
    if (!fs::exists(path_)) return;
    try {
        const Lock lock;
        const h5::Handle file = open_file(path_);
        if (read_text(file, "run") != layout_.run) return;
        if (read_text(open_group(file, "halogen"), "probes") != signature(layout_))
            throw Error("it has other points or fields");
        const h5::Handle steps = open_dataset(file, columns_[step_column].name);
        const Shape rows = dataset_shape(steps);
        for (const Column& column : columns_)
            if (rows.size() != 1 || dataset_shape(open_dataset(file, column.name)) !=
                                        with_rows(rows[0], column.row_shape))
                throw Error(fmt::format("'{}' does not have a row for each record", column.name));
        const ProbeRows kept = probe_rows_up_to(file, step);
        published_rows_ = kept.count;
        changed_ = published_rows_ != static_cast<Index>(rows[0]);
    } catch (const Error& error) {
        throw InputError(fmt::format("cannot continue {}: {}; move it away to start a new one",
                                     (lock_.name() / layout_.file_name()).string(), error.what()));
    }
}

Index ProbeFile::bytes_bound(Index rows) const {
    constexpr Index metadata = 32 << 10;
    Index bytes =
        2 * metadata + 128 * std::ssize(layout_.cells) + 4 * (layout_.tracers + layout_.members);
    for (const std::string& name : layout_.names) bytes += 2 * (64 + std::ssize(name));
    for (const Column& column : columns_) {
        const Index data = (rows + chunk_rows(column.row_bytes)) * column.row_bytes;
        bytes += data + data / 16 + metadata;
    }
    return bytes;
}

std::string ProbeFile::write_points(hid_t file) const {
    const int count = static_cast<int>(layout_.count());
    std::string coordinates;
    for (int axis = 0; axis < layout_.grid.dims; ++axis) {
        const std::string name(1, "xyz"[axis]);
        const auto centre = [&](int i) {
            return (layout_.interpolation == Interpolation::nearest
                        ? layout_.grid.centre(layout_.cells[i])
                        : layout_.points[i])[axis];
        };
        attach_scale(write_sequence(file, name, ScalarType::f64, count, centre), 0, file, "probe");
        coordinates += " " + name;
    }
    if (!layout_.names.empty()) {
        // A field may have that name.
        std::string name = "name";
        while (std::ranges::count(columns_, name, &Column::name) > 0) name += '_';
        attach_scale(write_texts(file, name, layout_.names), 0, file, "probe");
        coordinates += " " + name;
    }
    return coordinates;
}

h5::Handle ProbeFile::create_twin(Index bytes) {
    twin_ = std::make_unique<PendingFile>(path_, &lock_);
    twin_rows_ = 0;
    twin_->reserve(bytes);
    h5::Handle file = create_file(twin_->path());
    twin_->reserve(bytes);  // Creating has emptied the file.
    write_number(file, "format_version", format_version_for(layout_.members, layout_.fields));
    write_text(file, "model", layout_.model);
    write_text(file, "run", layout_.run);
    write_text(file, "interpolation", name_of(layout_.interpolation));
    const h5::Handle own = create_group(file, "halogen");
    write_text(own, "kind", layout_.kind());
    write_text(own, "probes", signature(layout_));

    const char* const point = layout_.tracers > 0 ? "tracer" : "probe";
    make_scale(write_sequence(file, point, ScalarType::i32, static_cast<int>(layout_.count()),
                              [](int i) { return i; }),
               point);
    const std::string coordinates =
        columns_[step_column].name + (layout_.tracers > 0 ? "" : write_points(file));
    std::vector<h5::Handle> datasets;
    datasets.reserve(columns_.size());
    for (const auto& [name, type, row_shape, row_bytes, is_complex] : columns_)
        datasets.push_back(
            create_column(file, name, number_type(type, is_complex), row_shape, row_bytes));
    const std::string& time = columns_[time_column].name;
    make_scale(datasets[time_column], time);
    attach_scale(datasets[step_column], 0, file, time);
    for (std::size_t i = 0; i < layout_.fields.size(); ++i) {
        const FieldInfo& field = layout_.fields[i];
        const hid_t dataset = datasets[first_field_column + i];
        describe_field(dataset, field, layout_.grid.dims);
        write_text(dataset, "coordinates", coordinates);
        attach_scale(dataset, 0, file, time);
        const int axis = attach_members(dataset, 1, file, layout_.members);
        attach_scale(dataset, axis, file, point);
        if (field.axis_in_files() > 0)
            attach_components(dataset, axis + 1, file, field.axis_in_files());
    }
    return file;
}

h5::Handle ProbeFile::open_twin(Index more_rows) {
    const Index bytes = bytes_bound(std::max(twin_rows_, published_rows_) + more_rows);
    // HDF5's own locks would not do: readers turn them off, by HDF5_USE_FILE_LOCKING=FALSE.
    if (std::exchange(twin_was_published_, false) && twin_ &&
        twin_->readers() != PendingFile::Readers::none)
        twin_.reset();
    if (twin_) twin_->reserve(bytes);
    h5::Handle file = twin_
                          ? h5::Handle(H5Fopen(twin_->path().c_str(), H5F_ACC_RDWR, file_access()),
                                       "open the file")
                          : create_twin(bytes);
    if (twin_rows_ < published_rows_) catch_up(file);
    return file;
}

void ProbeFile::catch_up(hid_t twin) {
    const h5::Handle published = open_file(path_);
    std::vector<std::byte> buffer;
    for (const Column& column : columns_) {
        const h5::Handle from = open_dataset(published, column.name);
        h5::Handle to = open_dataset(twin, column.name);
        const h5::Handle type = number_type(column.type, column.is_complex);
        const Index batch = std::max<Index>(copy_bytes / column.row_bytes, 1);
        for (Index first = twin_rows_; first < published_rows_; first += batch) {
            const Index count = std::min(batch, published_rows_ - first);
            buffer.resize(count * column.row_bytes);
            read_rows(from, type, first, count, buffer.data());
            write_rows(to, type, first, count, buffer.data());
        }
        to.close();
    }
    twin_rows_ = published_rows_;
}

template <class Work>
void ProbeFile::writing(Work work) {
    try {
        writing_to(lock_.name() / layout_.file_name(), &lock_, work);
    } catch (const Error&) {
        twin_.reset();
        throw;
    }
}

void ProbeFile::append(const Readings& records) {
    const Index count = std::ssize(records.steps);
    if (count == 0) return;
    std::vector<const void*> rows{records.steps.data(), records.times.data()};
    for (const auto& values : records.values) rows.push_back(values.data());
    writing([&] {
        const Lock lock;
        h5::Handle file = open_twin(count);
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            h5::Handle dataset = open_dataset(file, columns_[i].name);
            write_rows(dataset, number_type(columns_[i].type, columns_[i].is_complex), twin_rows_,
                       count, rows[i]);
            dataset.close();
        }
        file.close();
        twin_->start_sync();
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
        if (!published_) twin_->commit();
        twin_ = published_ ? twin_->swap() : nullptr;
    });
    std::swap(twin_rows_, published_rows_);
    if (!twin_) twin_rows_ = 0;
    changed_ = false;
    published_ = twin_was_published_ = true;
}

}  // namespace halogen::detail
