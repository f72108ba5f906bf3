#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/format/hdf5/scales.hpp>
#include <halogen/io/format/header_io.hpp>

#include "curves.hpp"

namespace halogen::tool {
namespace {

using namespace detail;

/// The block of a dataset that starts at `start`, as `type`.
template <class T>
std::vector<T> read_block(hid_t dataset, hid_t type, const h5::Shape& start, const h5::Shape& count,
                          const h5::Shape& stride, std::size_t parts = 1) {
    for (const hsize_t length : count) parts *= length;
    std::vector<T> values(parts);
    h5::check(
        H5Dread(dataset, type, h5::make_space(count), h5::select(dataset, start, count, stride),
                H5P_DEFAULT, static_cast<void*>(values.data())),
        "read its records");
    return values;
}

/// Their names, or else their places.
std::vector<std::string> probe_labels(hid_t file, const Extent& probes) {
    const h5::Shape count{static_cast<hsize_t>(probes.samples())};
    const h5::Shape stride{static_cast<hsize_t>(probes.stride())};
    std::vector<std::string> labels;
    for (std::string name = "name"; h5::exists(file, name); name += '_') {
        const h5::Handle dataset = h5::open_dataset(file, name);
        const h5::Handle type(H5Dget_type(dataset), "read a type");
        if (H5Tis_variable_str(type) <= 0 || h5::dataset_shape(dataset).size() != 1) continue;
        for (char* text : read_block<char*>(dataset, type, {0}, count, stride)) {
            labels.emplace_back(text != nullptr ? text : "");
            H5free_memory(text);
        }
        return labels;
    }
    std::vector<Point> places(count[0]);
    int dims = 0;
    for (; dims < 3 && h5::exists(file, {"xyz"[dims]}); ++dims) {
        const h5::Handle dataset = h5::open_dataset(file, {"xyz"[dims]});
        if (h5::dataset_shape(dataset).size() != 1) break;
        const auto along = read_block<double>(dataset, H5T_NATIVE_DOUBLE, {0}, count, stride);
        for (std::size_t i = 0; i < places.size(); ++i) places[i][dims] = along[i];
    }
    for (const Point place : places) {
        const std::array all{place.x, place.y, place.z};
        labels.push_back(fmt::format("({:.7g})", fmt::join(std::span(all).first(dims), ", ")));
    }
    return labels;
}

/// What one chart of probes shows.
struct Probed {
    std::string field, title;
    std::optional<hsize_t> component;
    std::optional<int> complex_part;
};

std::vector<Probed> probed_in(hid_t file, const h5::Shape& of_scalar) {
    std::vector<Probed> all;
    for (const std::string& name : h5::dataset_names(file)) {
        const h5::Handle dataset = h5::open_dataset(file, name);
        if (!h5::has_attribute(dataset, "role")) continue;
        h5::Shape shape = h5::dataset_shape(dataset);
        const bool is_array =
            shape.size() == of_scalar.size() + 1 && shape.back() <= max_components;
        const hsize_t components = is_array ? shape.back() : 1;
        if (is_array) shape.pop_back();
        if (shape != of_scalar) throw Error(fmt::format("'{}' has the wrong shape", name));
        const h5::Handle type(H5Dget_type(dataset), "read a type");
        for (hsize_t c = 0; c < components; ++c) {
            const std::string title = is_array ? fmt::format("{}[{}]", name, c) : name;
            const auto component = is_array ? std::optional(c) : std::nullopt;
            if (!h5::complex_parts(type)) {
                all.push_back({name, title, component, {}});
                continue;
            }
            all.push_back({name, title + ", real", component, 0});
            all.push_back({name, title + ", imaginary", component, 1});
        }
    }
    return all;
}

/// As (record, probe).
std::vector<double> read_probed(hid_t file, const Probed& what, std::optional<Index> member,
                                const Extent& records, const Extent& probes) {
    h5::Shape start, count, stride;
    const auto add_axis = [&](Index first, Index length, Index step) {
        start.push_back(first);
        count.push_back(length);
        stride.push_back(step);
    };
    add_axis(first_record(records), records.samples(), records.stride());
    if (member) add_axis(*member, 1, 1);
    add_axis(0, probes.samples(), probes.stride());
    if (what.component) add_axis(static_cast<Index>(*what.component), 1, 1);
    const std::size_t parts = what.complex_part ? 2 : 1;
    std::vector<double> values = read_block<double>(h5::open_dataset(file, what.field),
                                                    h5::number_type(ScalarType::f64, parts == 2),
                                                    start, count, stride, parts);
    for (std::size_t i = 0; i < values.size() / parts; ++i)
        values[i] = values[i * parts + what.complex_part.value_or(0)];
    values.resize(values.size() / parts);
    return values;
}

}  // namespace

void add_probes(PageData& page, const ViewedRun& run, const std::filesystem::path& path) {
    const h5::Lock lock;
    const h5::Handle file = h5::open_file(path);
    if (run.header && h5::read_text(file, "run") != run.header->run)
        throw Error("it is of another run");
    h5::Shape lengths;
    for (const char* name : {"time", "member", "probe"}) {
        if (name == std::string("member") && !h5::exists(file, name)) continue;
        const h5::Shape shape = h5::dataset_shape(h5::open_dataset(file, name));
        if (shape.size() == 1) lengths.push_back(shape[0]);
    }
    const bool has_members = lengths.size() == 3;
    const std::vector<Probed> probed = probed_in(file, lengths);
    if (probed.empty() || lengths.size() < 2 || lengths[0] == 0 || lengths.back() == 0) return;
    note_members(page, has_members ? static_cast<Index>(lengths[1]) : 0);

    Extent records = records_of(static_cast<Index>(lengths[0])), charts{std::ssize(probed), 6, 12};
    Extent probes{static_cast<Index>(lengths.back()), 12, 24};
    const auto lines = [&] { return charts.kept * probes.samples() * std::ssize(page.members); };
    fill_budget(
        {&records, &charts, &probes}, [&] { return records.samples() * (1 + lines()); },
        most_numbers);
    const std::vector<std::string> labels = probe_labels(file, probes);
    std::vector<Curve> curves;
    for (const Probed& what : std::span(probed).first(charts.kept)) {
        for (const std::string& label : labels) curves.push_back({what.title, label, {}});
        const std::span own = std::span(curves).last(labels.size());
        for (const Index member : page.members) {
            const std::vector<double> values = read_probed(
                file, what, has_members ? std::optional(member) : std::nullopt, records, probes);
            for (std::size_t i = 0; i < values.size(); ++i)
                own[i % own.size()].values.push_back(values[i]);
        }
    }
    const auto one = [](Index number) { return h5::Shape{static_cast<hsize_t>(number)}; };
    add_group(page, "probes", records,
              read_block<double>(h5::open_dataset(file, "time"), H5T_NATIVE_DOUBLE,
                                 one(first_record(records)), one(records.samples()),
                                 one(records.stride())),
              curves);
    if (probes.stride() > 1)
        page.thinned.push_back(fmt::format("It shows 1 probe in {}.", probes.stride()));
    if (charts.is_thinned())
        page.thinned.push_back(fmt::format("It shows {} of the probes' {} fields and components.",
                                           charts.kept, charts.whole));
}

}  // namespace halogen::tool
