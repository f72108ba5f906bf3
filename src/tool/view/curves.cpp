// A page's plots of monitors and probes.

#include <array>
#include <fstream>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/format/hdf5/scales.hpp>
#include <halogen/io/format/probe_rows.hpp>
#include <halogen/io/format/step_table.hpp>

#include "page.hpp"
#include "parts.hpp"
#include "thinning.hpp"

namespace halogen::tool {
namespace {

using namespace detail;

/// For each of the two files. They take under 11 bytes each, and so leave room for the names.
constexpr Index most_numbers = 100'000;
static_assert(2 * 11 * most_numbers < curves_bytes);

struct Curve {
    std::string chart, label;
    std::vector<double> values;  ///< As (member, record).
};

Extent records_of(Index count) { return {count, 1000, 20'000}; }
/// The thinned records end with the last.
Index first_record(const Extent& records) { return (records.whole - 1) % records.stride(); }

void add_group(PageData& page, const std::string& name, const Extent& records,
               const std::vector<double>& times, const std::vector<Curve>& curves) {
    const auto packed = [](const std::vector<double>& values) {
        return base64(std::as_bytes(std::span(values)));
    };
    nlohmann::json group{{"name", name}, {"times", packed(times)}};
    for (const auto& [chart, label, values] : curves)
        group["lines"].push_back({{"chart", chart.substr(0, 80)},
                                  {"label", label.substr(0, 80)},
                                  {"values", packed(values)}});
    page.json["curves"].push_back(group);
    if (records.stride() > 1)
        page.thinned.push_back(fmt::format("The {} have 1 record in {}.", name, records.stride()));
}

/// Checks the page's members against those of a file, which has none if `count` is 0.
void note_members(PageData& page, Index count) {
    if (page.members.front() < 0 || page.members.back() >= std::max<Index>(count, 1))
        throw Error(fmt::format("it has no member {}", page.members.back()));
    if (count == 0 || page.json.contains("has_members")) return;
    page.json["has_members"] = true;
    page.thinned.push_back(
        fmt::format("It shows 1 of the {} members; --member chooses one.", count));
}

double number_in(const std::string& text) {
    if (text.starts_with("true") || text.starts_with("false")) return text[0] == 't' ? 1 : 0;
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    if (text.empty() || *end != '\0') throw Error(fmt::format("'{:.40}' is no number", text));
    return value;
}

void add_monitors(PageData& page, const ViewedRun& run, const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::string line;
    // A job may be in the middle of the last row.
    const auto next_line = [&] {
        if (!std::getline(file, line) || file.eof()) return false;
        if (line.ends_with('\r')) line.pop_back();
        return true;
    };
    const auto columns = [&] {
        std::vector<std::string> texts;
        return boost::split(texts, line, boost::is_any_of(","));
    };
    if (!next_line()) return;
    if (!line.starts_with(step_columns)) throw Error("it has not the header that Halogen writes");
    const std::vector<std::string> names = columns();
    const auto start = file.tellg();
    const bool has_members =
        names.size() > 2 && names[2] == "member" && (!run.header || run.header->record.members > 0);
    Index rows = 0, members = 0;
    for (std::string first_step; next_line() && !line.empty(); ++rows) {
        if (rows == 0) first_step = line.substr(0, line.find(',') + 1);
        if (members == rows && line.starts_with(first_step)) ++members;
    }
    if (!has_members) members = 1;
    const Index first_column = has_members ? 3 : 2;
    if (rows == 0 || std::ssize(names) == first_column) return;
    note_members(page, has_members ? members : 0);

    Extent records = records_of(rows / members), lines{std::ssize(names) - first_column, 32, 48};
    fill_budget(
        {&records, &lines},
        [&] { return records.samples() * (1 + lines.kept * std::ssize(page.members)); },
        most_numbers);
    std::vector<double> times(records.samples());
    std::vector<Curve> curves;
    for (const std::string& name : std::span(names).subspan(first_column, lines.kept))
        curves.push_back({name.substr(0, name.find('[')), name,
                          std::vector<double>(times.size() * page.members.size())});
    file.clear();
    file.seekg(start);
    for (Index row = 0; row < records.whole * members && next_line(); ++row) {
        const auto member = std::ranges::find(page.members, row % members);
        if (row / members % records.stride() != first_record(records) ||
            member == page.members.end())
            continue;
        const std::vector<std::string> texts = columns();
        if (texts.size() != names.size()) throw Error(fmt::format("row {} is not whole", row + 2));
        const Index record = row / members / records.stride();
        times[record] = number_in(texts[1]);
        for (Index i = 0; i < lines.kept; ++i)
            curves[i].values[(member - page.members.begin()) * std::ssize(times) + record] =
                number_in(texts[first_column + i]);
    }
    add_group(page, "monitors", records, times, curves);
    if (lines.is_thinned())
        page.thinned.push_back(
            fmt::format("It shows the first {} of the {} monitors.", lines.kept, lines.whole));
}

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
        const bool is_array = shape.size() == of_scalar.size() + 1 && shape.back() <= 1 << 16;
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

}  // namespace

void add_curves(PageData& page, const ViewedRun& run, const std::string& folder) {
    for (const auto& [name, add] :
         {std::pair{monitors_file_name, &add_monitors}, {probes_file_name, &add_probes}}) {
        const std::filesystem::path path = std::filesystem::path(folder) / name;
        try {
            if (std::filesystem::exists(path)) add(page, run, path);
        } catch (const Error& error) {
            page.thinned.push_back(fmt::format("It leaves out {}: {}.", name, error.what()));
        }
    }
}

}  // namespace halogen::tool
