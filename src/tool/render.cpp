#include <cmath>

#include <fmt/format.h>

#include <halogen/core/text.hpp>
#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/format/sums_header.hpp>
#include <halogen/io/image/picture.hpp>
#include <halogen/io/image/plane.hpp>

#include "commands.hpp"
#include "files.hpp"
#include "movie.hpp"
#include "terminal.hpp"

namespace halogen::tool {
namespace {

using namespace detail;

constexpr Index max_pixels = Index{4096} * 4096;
/// Players blur a film that they have to enlarge, so a smaller grid gets more pixels for a cell.
constexpr int least_film_side = 512;

/// The numbers that one picture shows.
struct Frame {
    std::vector<double> values;
    int width = 0, height = 0;
    bool is_line = false;
    Index step = 0;
    std::string caption;  ///< What they are, and of which moment.
};

/// The field of that name. In a file of spectra, NAME stands for NAME_real and NAME_imag.
std::vector<int> fields_to_draw(const StoredFile& file, std::string name) {
    const auto& fields = file.header().fields;
    const bool is_spectrum = file.sums() != nullptr && !file.sums()->frequencies.empty();
    if (name.empty() && !is_spectrum) return {0};
    if (name.empty()) name = fields[0].name.substr(0, fields[0].name.rfind('_'));
    if (is_spectrum && std::ranges::count(fields, name + "_real", &StoredField::name) > 0)
        return choose_fields(file, {name + "_real", name + "_imag"});
    return choose_fields(file, {name});
}

Frame read_frame(const std::string& path, const RenderOptions& all_options, int max_width,
                 int max_height) {
    const ImageOptions& options = all_options.image;
    const StoredFile file = open_results(path, options.member, all_options.frequency);
    const FileHeader& header = file.header();
    const int dims = header.record.geometry.dims;
    const std::vector<int> parts = fields_to_draw(file, options.field);
    const StoredField& field = header.fields[parts[0]];
    check_component(field, options.component);
    std::optional<Slice> slice;
    if (!options.slice.empty()) {
        slice = Slice::parse(options.slice, dims);
        slice->cell = stored_range(file, slice->axis, slice->cell, Index{slice->cell} + 1).first;
    }
    const Plane plane(header.size, slice, max_width, max_height);

    std::string caption = label_of(field);
    if (parts.size() > 1) caption.erase(caption.rfind('_'));
    if (field.components > 1 && options.component)
        caption += fmt::format("[{}]", *options.component);
    if (parts.size() > 1 || (field.components > 1 && !options.component))
        caption = "|" + caption + "|";
    if (const int normal = 3 - plane.across - plane.up; dims == 3)
        caption += fmt::format(", {}={}", "xyz"[normal], run_cell(header, plane.first)[normal]);
    if (options.member) caption += fmt::format(", member {}", *options.member);
    if (plane.stride > 1) caption += fmt::format(", 1 cell in {}", plane.stride);
    caption += ", " + moment_of(file);

    Pool staging(Space::host);
    const auto samples_of = [&](int part) {
        return read_samples(
            plane, {{}, plane.samples}, header.fields[part], options.component, staging,
            [&](const Box& box, Coord stride, void* out) { file.read(part, box, stride, out); });
    };
    std::vector<double> samples = samples_of(parts[0]);
    if (parts.size() > 1)
        std::ranges::transform(samples, samples_of(parts[1]), samples.begin(),
                               [](double a, double b) { return std::hypot(a, b); });
    auto [values, width] =
        raster_of(std::move(samples), plane, header.geometry(), max_width, max_height);
    const auto height = static_cast<int>(values.size() / width);
    return {std::move(values), width, height, dims == 1, header.record.step, caption};
}

std::string legend(const Frame& frame, const Palette& palette) {
    return fmt::format("{}, from {:.6g} to {:.6g}", frame.caption, palette.low(), palette.high());
}

void render_to_terminal(const RenderOptions& options, Palette palette) {
    const Screen room = screen();
    const Frame frame =
        read_frame(series_of(options.path).back(), options, room.width, room.height);
    palette.cover(frame.values);
    const int scale = std::min(room.width / frame.width, room.height / frame.height);
    if (frame.is_line) {
        show(graph(frame.values, room.height, palette, room.width / frame.width));
    } else if (has_colour()) {
        show(paint(frame.values, frame.width, palette, scale));
    } else {
        // Characters show only how dark a pixel is, so higher values are made darker.
        std::vector<double> lightness = frame.values;
        for (double& value : lightness) value = 1 - palette.fraction(value);
        show(paint(lightness, frame.width, Palette("gray", "0:1"), scale));
    }
    say(legend(frame, palette));
}

Picture picture_of(const Frame& frame, const Palette& palette, int scale) {
    const Index width = Index{frame.width} * scale;
    const Index height = frame.is_line ? graph_height : Index{frame.height} * scale;
    if (width * height > max_pixels)
        throw InputError(fmt::format("--scale {} makes {}x{} pixels, and the limit is {} in all",
                                     scale, width, height, max_pixels));
    return frame.is_line ? graph(frame.values, graph_height, palette, scale)
                         : paint(frame.values, frame.width, palette, scale);
}

}  // namespace

void render(const RenderOptions& options) {
    Palette palette(options.image.colormap, options.image.range);
    if (options.output.empty()) return render_to_terminal(options, palette);
    const std::string extension = extension_of(options.output);
    if (extension != ".png" && extension != ".mp4" && extension != ".gif")
        throw InputError(
            fmt::format("the output {} must end in .png, .mp4 or .gif", options.output));
    const std::vector<std::string> paths = series_of(options.path);
    std::optional<Movie> movie;
    if (extension != ".png") movie.emplace(options.output, options.frames_per_second);

    const auto frame_of = [&](const std::string& path) {
        return read_frame(path, options, max_picture_side, max_picture_side);
    };
    if (paths.size() > 1 && !palette.has_fixed_range())
        for (const std::string& path : paths) palette.cover(frame_of(path).values);

    Frame frame;
    for (const std::string& path : paths) {
        frame = frame_of(path);
        palette.cover(frame.values);
        if (movie) {
            const int scale = ceil_div(least_film_side, std::max(frame.width, frame.height));
            movie->add(picture_of(frame, palette, options.scale.value_or(scale)));
            continue;
        }
        std::string target = options.output;
        if (is_folder(options.path))
            target.insert(target.rfind('.'), fmt::format("_{:08}", frame.step));
        replace_file(target, encode_png(picture_of(frame, palette, options.scale.value_or(1))));
        say(fmt::format("{}: {}", target, legend(frame, palette)));
    }
    if (!movie) return;
    movie->finish();
    say(fmt::format("{}: {}, the last of {}", options.output, counted(std::ssize(paths), "frame"),
                    legend(frame, palette)));
}

}  // namespace halogen::tool
