// The table of Halogen's own flags.

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/app/flags/flags.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/input/cf/units.hpp>
#include <halogen/io/input/edges.hpp>
#include <halogen/io/recorders/probes.hpp>
#include <halogen/simulators/planning/setup.hpp>

namespace halogen::detail {
namespace {

using Value = const FlagValue&;
using enum Scope;

void set_boundary(Request& request, Value value) {
    const std::string faces = fmt::format("{}", fmt::join(value.all(), ","));
    request.options.boundary =
        changed_boundary(request.model.type(), request.options.boundary, faces);
}

void set_edges(Request& request, Value value) {
    for (const std::string& text : value.all()) {
        const auto named = std::string_view("xyzXYZ").find(text[0]);
        if (named == std::string_view::npos || text.find('=') != 1)
            throw InputError(fmt::format("'{}' is not AXIS=FILE, such as y=edges.txt", text));
        const auto axis = static_cast<int>(named % 3);
        request.options.edges[axis] =
            read_edge_file(text.substr(2), fmt::format("edges_{}", "xyz"[axis]));
    }
}

std::vector<FieldSource> sources_in(Value value, const Schema& schema) {
    std::vector<FieldSource> all;
    for (const std::string& text : value.all()) {
        const auto equals = text.find('=');
        if (equals == std::string::npos || equals + 1 == text.size())
            throw InputError(fmt::format("'{}' is not FIELD=FILE, such as {}=start.npy", text,
                                         schema.fields[0].name));
        all.push_back({text.substr(0, equals), text.substr(equals + 1)});
    }
    return media_first(std::move(all), schema);
}

void set_checkpoint_every(Request& request, Value value) {
    request.checkpoint_seconds = value.has_unit() ? value.seconds() : 0;
    request.checkpoint_steps = value.has_unit() ? 0 : value.count();
}

void set_mpi_threads(Request& request, Value value) {
    constexpr std::array<int, 4> levels{MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED,
                                        MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE};
    request.mpi_threads = levels[value.choice({"single", "funneled", "serialized", "multiple"})];
}

void add_probes(Request& request, Value value) {
    for (const std::string& text : value.all())
        request.options.probes.push_back(parse_point(text, request.dims()));
}

void add_probe_file(Request& request, Value value) {
    auto [points, names, units] =
        read_stations(value.text(), request.dims(), request.probe_columns);
    const std::string& length_unit = request.options.length_unit;
    for (int axis = 0; axis < request.dims() && !length_unit.empty(); ++axis) {
        if (units[axis].empty()) continue;
        const std::optional<double> ratio =
            units[axis] == "degrees" && !length_unit.starts_with("deg")
                ? std::nullopt
                : unit_ratio(units[axis], length_unit);
        if (!ratio && request.probe_columns.empty())
            throw InputError(fmt::format(
                "{} has coordinates in {}, but the grid is in {}: project them, or name the "
                "columns with --probe-columns to take the numbers as they are",
                value.text(), units[axis], length_unit));
        for (Point& point : points) point[axis] *= ratio.value_or(1);
    }
    std::vector<Point>& probes = request.options.probes;
    request.probe_names.assign(names.empty() ? 0 : probes.size(), "");
    request.probe_names.insert(request.probe_names.end(), names.begin(), names.end());
    probes.insert(probes.end(), points.begin(), points.end());
}

/// --NAME-every and --NAME-interval. Each replaces the other's default.
std::array<Flag, 2> schedule_flags(const std::string& name, const std::string& help,
                                   Index RunOptions::* steps, double RunOptions::* time) {
    return {{{name + "-every", "N", help, run,
              [=](Request& r, Value v) {
                  r.options.*steps = v.count();
                  r.options.*time = 0;
              }},
             {name + "-interval", "T", "The same in simulated time", run, [=](Request& r, Value v) {
                  if (v.number() < 0) throw InputError("it must not be negative");
                  r.options.*time = v.number();
                  r.options.*steps = 0;
              }}}};
}

std::vector<Flag> grid_flags(int dims) {
    const std::string size = std::string("NXxNYxNZ").substr(0, 3 * dims - 1);
    const std::string point = std::string("X,Y,Z").substr(0, 2 * dims - 1);
    return {
        {"size", size, "Cells along each axis; else from --init or --restart", state,
         [](Request& r, Value v) { r.options.size = v.counts(); }},
        {"steps", "N", "The step to stop at, also after a restart", run,
         [](Request& r, Value v) { r.options.steps = v.count(); }},
        {"until", "T", "The simulated time to stop at", run,
         [](Request& r, Value v) { r.options.until = v.number(); }},
        {"spacing", point, "The size of a cell, or one number for all axes; else from input files",
         state, [](Request& r, Value v) { r.options.spacing = v.numbers(); }},
        {"origin", point, "The low corner of the grid; else from input files", state,
         [](Request& r, Value v) { r.options.origin = v.numbers(); }},
        {"edges", "AXIS=FILE",
         "The edges of a stretched axis's cells, from text, .npy, HDF5 or netCDF; repeatable", job,
         set_edges, "", true},
        {"dt", "T", "The time step", state, [](Request& r, Value v) { r.options.dt = v.number(); }},
        {"boundary", "KIND",
         "periodic, mirror, antimirror, fixed[:V], value:V, gradient:G or model; by face and "
         "field, x-=KIND,y=KIND,u.y=KIND",
         state, set_boundary, "", true},
        {"seed", "N", "Of the random numbers", state,
         [](Request& r, Value v) {
             r.options.seed = static_cast<std::uint64_t>(v.as(ScalarType::u64).value());
         }},
        {"members", "N", "Variants to run together; a parameter may then be A,B,... or FIRST:LAST",
         state, [](Request& r, Value v) { r.options.members = v.small_count(0); }},
        {"no-guard", "", "Go on when a cell has become NaN or infinite", run,
         [](Request& r, Value v) { r.options.guard = !v.truth(); }},
    };
}

std::vector<Flag> input_flags() {
    return {
        {"init", "FIELD=FILE[:DATASET]",
         "Fill a field from .npy, HDF5, netCDF, PNG, TIFF, SEG-Y, Esri ASCII, STL or raw data; "
         "repeatable",
         job, [](Request& r, Value v) { r.init = sources_in(v, r.schema()); }, "", true},
        {"init-missing", "VALUE|nearest", "For the cells that have no value in a file", run,
         [](Request& r, Value v) { r.loading.missing = v.text(); }},
        {"init-record", "K", "The time to take, from 0; -1 is the last", job,
         [](Request& r, Value v) {
             r.loading.record = static_cast<Index>(v.as(ScalarType::i64).value());
         }},
        {"init-box", "LOW:HIGH,...", "Only these cells of each file", run,
         [](Request& r, Value v) { r.loading.box = v.box(); }},
        {"init-pad", "N", "Repeat their edges N cells outwards", run,
         [](Request& r, Value v) { r.loading.pad = v.small_count(0); }},
        {"ignore-coordinates", "",
         "Lay input files on the grid cell by cell, wherever their coordinates put them", run,
         [](Request& r, Value v) { r.loading.ignore_coordinates = v.truth(); }},
        {"forcing", "FIELD=FILE[:DATASET]",
         "A medium that follows a file's time records; repeatable", state,
         [](Request& r, Value v) { r.forcing = sources_in(v, r.schema()); }, "", true},
        {"forcing-every", "N", "Steps between its updates", state,
         [](Request& r, Value v) { r.forcing_every = v.count(1); }},
        {"forcing-dt", "T", "The time between its records; else the file's", state,
         [](Request& r, Value v) {
             if (!(v.number() > 0)) throw InputError("it must be positive");
             r.forcing_dt = v.number();
         }},
    };
}

std::vector<Flag> output_flags() {
    const auto snapshots =
        schedule_flags("snapshot", "Also write step 0 and every Nth", &RunOptions::snapshot_every,
                       &RunOptions::snapshot_interval);
    const auto monitors = schedule_flags(
        "monitor", "Steps between the rows of monitors.csv, if the model has monitors",
        &RunOptions::monitor_every, &RunOptions::monitor_interval);
    return {
        {"output", "DIR|none", "The folder; it always gets the last step", job,
         [](Request& r, Value v) { r.options.output = v.text(); }},
        snapshots[0],
        snapshots[1],
        {"snapshot-fields", "NAME,...", "Only these fields", run,
         [](Request& r, Value v) { r.options.snapshots.fields = v.names(); }, "", true},
        {"snapshot-box", "LOW:HIGH,...", "Only the cells from LOW to before HIGH on each axis", run,
         [](Request& r, Value v) { r.options.snapshots.box = v.box(); }},
        {"snapshot-slice", "z=CELL", "Only this plane of a 3-D grid", run,
         [](Request& r, Value v) { r.snapshot_slice = Slice::parse(v.text(), r.dims()); }},
        {"snapshot-stride", "N", "Only every Nth cell; by axis, as 2x4", run,
         [](Request& r, Value v) { r.options.snapshots.stride = v.counts(true); }},
        {"snapshot-compression", "LEVEL", "Deflate, from 0 (none) to 9", run,
         [](Request& r, Value v) { r.options.snapshots.compression = v.small_count(0); }},
        {"output-buffer", "SIZE", "A rank's memory for output that waits for the disk, as 2GB", job,
         [](Request& r, Value v) { r.output_buffer = v.bytes(); }},
        monitors[0],
        monitors[1],
    };
}

std::vector<Flag> probe_and_image_flags(int dims) {
    const auto probes = schedule_flags("probe", "Steps between samples", &RunOptions::probe_every,
                                       &RunOptions::probe_interval);
    const auto images = schedule_flags("image", "Write a PNG frame at step 0 and every Nth",
                                       &RunOptions::image_every, &RunOptions::image_interval);
    return {
        {"probe", std::string("X,Y,Z").substr(0, 2 * dims - 1),
         "Record the values at these physical coordinates in probes.hdf; repeatable", run,
         add_probes, "", true},
        // Before --probe-file, whose `set` reads the file.
        {"probe-columns", std::string("X,Y,Z").substr(0, 2 * dims - 1) + "[,NAME]",
         "The columns of --probe-file that hold the coordinates, and then the name: headings, or "
         "numbers from 1; a minus negates",
         run, [](Request& r, Value v) { r.probe_columns = v.text(); }},
        {"probe-file", "FILE", "Probes from a text file, one point a line", run, add_probe_file},
        probes[0],
        probes[1],
        {"probe-fields", "NAME,...", "Only these fields", run,
         [](Request& r, Value v) { r.options.probe_fields = v.names(); }, "", true},
        {"probe-interpolation", "KIND", "nearest, linear or sinc", run,
         [](Request& r, Value v) {
             r.options.probe_interpolation =
                 static_cast<Interpolation>(v.choice({"nearest", "linear", "sinc"}));
         }},
        images[0],
        images[1],
        {"image-field", "NAME", "The field to show; else the first", run,
         [](Request& r, Value v) { r.options.images.field = v.text(); }},
        {"image-component", "N", "Of an array field; else its magnitude", run,
         [](Request& r, Value v) { r.options.images.component = v.small_count(0); }},
        {"image-slice", "z=CELL", "The plane of a 3-D grid; else the middle one in z", run,
         [](Request& r, Value v) { r.options.images.slice = v.text(); }},
        {"image-colormap", "NAME", "perceptual, diverging or gray", run,
         [](Request& r, Value v) { r.options.images.colormap = v.text(); }},
        {"image-range", "LOW:HIGH", "The ends of the colour map; else each frame's own", run,
         [](Request& r, Value v) { r.options.images.range = v.text(); }},
        {"image-member", "N", "The member to show, from 0", run,
         [](Request& r, Value v) { r.options.images.member = v.small_count(0); }},
    };
}

std::vector<Flag> checkpoint_flags() {
    return {
        {"checkpoint-every", "N|TIME", "Steps, or wall time such as 10min", run,
         set_checkpoint_every},
        {"keep", "K", "How many checkpoints stay", run,
         [](Request& r, Value v) { r.checkpoints.keep = v.small_count(1); }},
        {"max-time", "TIME", "Save and stop after so long, such as 2h", job,
         [](Request& r, Value v) { r.max_seconds = v.seconds(); }},
        {"restart", "FILE|DIR", "Continue a checkpoint, or a folder's newest if it has one", job,
         [](Request& r, Value v) { r.restart = v.text(); }},
    };
}

std::vector<Flag> how_flags(int dims) {
    return {
        {"backend", "auto|cpu|cuda", "auto takes a GPU if there is one", rank,
         [](Request& r, Value v) {
             r.how.backend = static_cast<Backend>(v.choice({"auto", "cpu", "cuda"}));
         }},
        {"device", "auto|N", "The GPU to take; with auto, a host's ranks take them in turn", rank,
         [](Request& r, Value v) { r.how.device = v.is("auto") ? -1 : v.small_count(0); }},
        {"threads", "auto|N", "On each rank; auto is its share of its cores", rank,
         [](Request& r, Value v) { r.how.threads = v.is("auto") ? 0 : v.small_count(1); }},
        {"depth", "auto|N", "The most steps for one halo exchange; auto is tuned", rank,
         [](Request& r, Value v) { r.how.depth = v.is("auto") ? 0 : v.small_count(1); }},
        {"ranks", std::string("PXxPYxPZ").substr(0, 3 * dims - 1),
         "Ranks along each axis; else the layout that costs least", job,
         [](Request& r, Value v) { r.how.ranks = v.is("auto") ? Coord{} : v.counts(); }},
        {"transport", "KIND", "How a GPU's halos travel: auto, staged, direct, peer or nccl", rank,
         [](Request& r, Value v) {
             r.how.transport =
                 static_cast<Transport>(v.choice({"auto", "staged", "direct", "peer", "nccl"}));
         }},
        {"mpi-threads", "LEVEL",
         "What to ask of MPI: single, funneled, serialized or multiple, which alone lets files be "
         "written in the background",
         job, set_mpi_threads, "multiple"},
        {"balance-every", "N", "Steps between attempts to even out the ranks' work", job,
         [](Request& r, Value v) { r.how.balance_every = v.count(); }},
    };
}

/// Those without a `set` are handled by read_command_line.
std::vector<Flag> other_flags() {
    return {
        {"config", "FILE.toml", "Flags from a file, as NAME = VALUE; the command line wins", rank,
         nullptr},
        {"report", "FILE.json", "Write how the run went: its speed, and why it ended", job,
         [](Request& r, Value v) { r.report = v.text(); }},
        {"verify", "", "Check the model against the reference stepper, and exit", job,
         [](Request& r, Value v) { r.verify = v.truth(); }},
        {"plan", "RANKS", "Print the partition, memory and messages for so many ranks, and exit",
         job, [](Request& r, Value v) { r.plan = v.small_count(1); }},
        {"quiet", "", "Print only warnings and errors", rank,
         [](Request& r, Value v) { r.quiet = v.truth(); }},
        {"version", "", "Print Halogen's version, and exit", job, nullptr},
        {"help", "", "Print this, and exit", job, nullptr},
    };
}

}  // namespace

std::vector<FieldSource> media_first(std::vector<FieldSource> inputs, const Schema& schema) {
    std::stable_partition(inputs.begin(), inputs.end(), [&](const FieldSource& input) {
        return schema.fields[schema.find(input.field)].role == FieldRole::medium;
    });
    return inputs;
}

std::vector<Flag> built_in_flags(int dims) {
    std::vector<Flag> all;
    const auto add = [&](const std::string& group, std::vector<Flag> flags) {
        for (Flag& flag : flags) all.emplace_back(std::move(flag)).group = group;
    };
    add("Grid and time", grid_flags(dims));
    add("Input", input_flags());
    add("Output", output_flags());
    add("Probes and images", probe_and_image_flags(dims));
    add("Checkpoints", checkpoint_flags());
    add("How to run, which never changes the result", how_flags(dims));
    add("Other", other_flags());
    return all;
}

}  // namespace halogen::detail
