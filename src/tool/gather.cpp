// `halogen extract` of a probes file, as a SEG-Y gather.

#include <cmath>
#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/format/probe_rows.hpp>
#include <halogen/io/input/formats/segy/gather.hpp>
#include <halogen/io/input/formats/stored_array.hpp>

#include "commands.hpp"
#include "files.hpp"

namespace halogen::tool {
namespace {

using namespace detail;

/// Of all the traces that are read at once, and so of one.
constexpr hsize_t most_samples = 1 << 24;

std::vector<double> column_of(hid_t file, const std::string& name, hsize_t most) {
    const h5::Handle dataset = h5::open_dataset(file, name);
    const h5::Shape shape = h5::dataset_shape(dataset);
    if (shape.size() != 1 || shape[0] < 1 || shape[0] > most)
        throw Error(fmt::format("'{}' has {} values, and a gather takes from 1 to {}", name,
                                fmt::join(shape, "x"), most));
    std::vector<double> values(shape[0]);
    read_rows(dataset, H5T_NATIVE_DOUBLE, 0, std::ssize(values), values.data());
    return values;
}

std::vector<Point> places_of(hid_t file) {
    std::vector<Point> places;
    for (int axis = 0; axis < 3 && h5::exists(file, {"xyz"[axis]}); ++axis) {
        const std::vector<double> values = column_of(file, {"xyz"[axis]}, 4'000'000);
        places.resize(values.size());
        // The last of several axes is the depth.
        const int to = axis == 1 && !h5::exists(file, "z") ? 2 : axis;
        for (std::size_t i = 0; i < values.size(); ++i) places[i][to] = values[i];
    }
    return places;
}

double even_interval(const std::vector<double>& times) {
    const double interval = (times.back() - times.front()) /
                            static_cast<double>(std::max<std::size_t>(times.size() - 1, 1));
    for (std::size_t i = 0; i < times.size(); ++i)
        if (std::abs(times[i] - times[0] - static_cast<double>(i) * interval) > 1e-3 * interval)
            throw Error(
                "its records are not evenly spaced in time: record them with --probe-interval");
    return interval;
}

void write_gather(const std::string& path, const ExtractOptions& options) {
    if (!summarise_probes(path)) throw Error("it is no probes file, which a gather is made from");
    std::vector<std::string> fields = hdf5_format.list({path, "", "", 2});
    if (options.fields.size() == 1 && std::ranges::count(fields, options.fields[0]) == 1)
        fields = options.fields;
    if (fields.size() != 1 || (!options.fields.empty() && fields != options.fields))
        throw Error(fmt::format("a gather holds one field: choose among {} with --field",
                                fmt::join(fields, ", ")));

    const h5::Lock lock;
    const h5::Handle file = h5::open_file(path), dataset = h5::open_dataset(file, fields[0]);
    const std::vector<double> times = column_of(file, "time", most_samples);
    const double interval = even_interval(times);
    Gathered gather{
        {"Probes of a Halogen run", "Field " + fields[0],
         fmt::format("Sample interval {}", interval), fmt::format("First sample at {}", times[0]),
         "Group elevation is minus the last coordinate"},
        static_cast<int>(times.size()),
        1e6 * interval,
        1e3 * times[0],
        places_of(file),
        {}};
    const hsize_t samples = times.size(), traces = gather.places.size();
    h5::Shape shape = h5::dataset_shape(dataset), start{0, 0};
    const Index members =
        h5::exists(file, "member") && shape.size() > 2 ? static_cast<Index>(shape[1]) : 0;
    if (options.member ? *options.member < 0 || *options.member >= members : members > 0)
        throw Error(fmt::format("it has {}, and a gather is of one, which --member counts from 0",
                                counted(members, "member")));
    if (members > 0) {
        shape.erase(shape.begin() + 1);
        start.insert(start.begin() + 1, *options.member);
    }
    if (shape != h5::Shape{samples, traces})
        throw Error(fmt::format("a gather needs one number for each probe and record, unlike {}",
                                fields[0]));

    const hsize_t together = most_samples / samples;
    std::vector<float> block;
    gather.read = [&](hsize_t trace, float* out) {
        const hsize_t first = trace - trace % together, count = std::min(together, traces - first);
        if (trace == first) {
            block.resize(samples * count);
            h5::Shape lengths(start.size(), 1);
            lengths.front() = samples;
            lengths.back() = count;
            start.back() = first;
            h5::check(H5Dread(dataset, H5T_NATIVE_FLOAT, h5::make_space({samples, count}),
                              h5::select(dataset, start, lengths), H5P_DEFAULT, block.data()),
                      "read it");
        }
        for (hsize_t i = 0; i < samples; ++i) out[i] = block[i * count + trace - first];
    };
    write_segy(options.output, gather);
}

}  // namespace

void extract_gather(const ExtractOptions& options) {
    if (options.ranges != decltype(options.ranges){})
        throw InputError("a gather has all probes, and takes no -x, -y or -z");
    const std::string path = is_folder(options.path)
                                 ? (std::filesystem::path(options.path) / probes_file_name).string()
                                 : options.path;
    input_request(path);  // It names a missing file.
    try {
        write_gather(path, options);
    } catch (const Error& error) {
        throw InputError(fmt::format("{}: {}", path, error.what()));
    }
}

}  // namespace halogen::tool
