#include <algorithm>
#include <limits>

#include <halogen/core/error.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/format/hdf5/scales.hpp>
#include <halogen/io/format/probe_rows.hpp>

namespace halogen::detail {
namespace {

using namespace h5;

Selection select_rows(hid_t dataset, Index first, Index count) {
    Shape shape = dataset_shape(dataset);
    Shape start(shape.size());
    start.at(0) = first;
    shape[0] = count;
    return {make_space(shape), select(dataset, start, shape)};
}

void set_rows(hid_t dataset, Index count) {
    Shape shape = dataset_shape(dataset);
    shape.at(0) = count;
    check(H5Dset_extent(dataset, shape.data()), "change the number of records");
}

Index row_count(hid_t dataset) {
    const Shape shape = dataset_shape(dataset);
    if (shape.empty()) throw Error("a dataset has no rows");
    return static_cast<Index>(shape[0]);
}

Index step_of_row(hid_t steps, Index row) {
    if (dataset_shape(steps).size() != 1) throw Error("'step' does not have one number a record");
    Index step = 0;
    read_rows(steps, native_type(ScalarType::i64), row, 1, &step);
    return step;
}

bool has_a_row_for_each_record(hid_t dataset) {
    Shape most = dataset_shape(dataset);
    const h5::Handle space(H5Dget_space(dataset), "read a dataspace");
    check(H5Sget_simple_extent_dims(space, nullptr, most.data()), "read a dataspace");
    return !most.empty() && most[0] == H5S_UNLIMITED;
}

}  // namespace

void read_rows(hid_t dataset, hid_t type, Index first, Index count, void* out) {
    const auto [memory, file] = select_rows(dataset, first, count);
    check(H5Dread(dataset, type, memory, file, H5P_DEFAULT, out), "read records");
}

void write_rows(hid_t dataset, hid_t type, Index first, Index count, const void* in) {
    set_rows(dataset, first + count);
    const auto [memory, file] = select_rows(dataset, first, count);
    check(H5Dwrite(dataset, type, memory, file, H5P_DEFAULT, in), "write records");
}

ProbeRows probe_rows_up_to(hid_t file, Index step) {
    const h5::Handle steps = open_dataset(file, "step");
    // Steps rise, so bisect for the first record that is later.
    ProbeRows rows;
    for (Index end = row_count(steps); rows.count < end;) {
        const Index middle = rows.count + (end - rows.count) / 2;
        const Index found = step_of_row(steps, middle);
        if (found > step)
            end = middle;
        else
            rows = {middle + 1, found};
    }
    return rows;
}

std::optional<ProbeSummary> summarise_probes(const std::filesystem::path& path,
                                             const std::string& kind) {
    try {
        const Lock lock;
        const h5::Handle file = open_file(path);
        if (read_text(open_group(file, "halogen"), "kind") != kind) return std::nullopt;
        const ProbeRows all = probe_rows_up_to(file, std::numeric_limits<Index>::max());
        return ProbeSummary{read_text(file, "run"),
                            all.count > 0 ? step_of_row(open_dataset(file, "step"), 0) : -1,
                            all.last_step};
    } catch (const Error&) {
        return std::nullopt;
    }
}

void cut_probes(const std::filesystem::path& path, Index step) {
    const Lock lock;
    h5::Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, file_access()), "open the file");
    const Index rows = probe_rows_up_to(file, step).count;
    for (const std::string& name : dataset_names(file)) {
        h5::Handle dataset = open_dataset(file, name);
        if (has_a_row_for_each_record(dataset)) set_rows(dataset, rows);
        dataset.close();
    }
    file.close();
}

}  // namespace halogen::detail
