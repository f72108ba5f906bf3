#include <cstring>

#include <fmt/format.h>

#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/image/picture.hpp>
#include <halogen/io/image/plane.hpp>

#include "commands.hpp"
#include "files.hpp"
#include "terminal.hpp"

namespace halogen::tool {
namespace {

using namespace detail;

constexpr Index max_pixels = Index{4096} * 4096;

/// The numbers that one picture shows.
struct Frame {
    std::vector<double> values;
    int width = 0, height = 0;
    bool is_line = false;
    Index step = 0;
    std::string caption;
};

/// Reads only those rows of the picture that hold samples.
void read_strided(const StoredFile& file, int field, const Plane& plane, const Box& box,
                  std::byte* out) {
    if (plane.stride == 1) return file.read(field, box, out);
    const Index cell_bytes = file.header().fields[field].cell_bytes();
    std::vector<std::byte> bytes;
    for (Index row = box.low[plane.up]; row < box.high[plane.up]; row += plane.stride) {
        const Box line =
            with_range(box, plane.up, static_cast<int>(row), static_cast<int>(row) + 1);
        Index next = 0;  // The next sample, counted from the slab's start.
        for_each_slab(line, slab_cells(cell_bytes), [&](const Box& slab) {
            bytes.resize(slab.count() * cell_bytes);
            file.read(field, slab, bytes.data());
            for (; next < slab.count(); next += plane.stride, out += cell_bytes)
                std::memcpy(out, &bytes[next * cell_bytes], cell_bytes);
            next -= slab.count();
        });
    }
}

Frame read_frame(const std::string& path, const ImageOptions& options, int max_width,
                 int max_height) {
    const StoredFile file = open_member(path, options.member);
    const FileHeader& header = file.header();
    const int dims = header.record.geometry.dims;
    const int index = options.field.empty() ? 0 : choose_fields(file, {options.field}).front();
    const StoredField& field = header.fields[index];
    check_component(field, options.component);
    std::optional<Slice> slice;
    if (!options.slice.empty()) {
        slice = Slice::parse(options.slice, dims);
        slice->cell = stored_range(file, slice->axis, slice->cell, Index{slice->cell} + 1).first;
    }
    const Plane plane(header.size, slice, max_width, max_height);

    std::string caption = label_of(field);
    if (field.components > 1)
        caption = options.component ? fmt::format("{}[{}]", caption, *options.component)
                                    : "|" + caption + "|";
    if (const int normal = 3 - plane.across - plane.up; dims == 3)
        caption += fmt::format(", {}={}", "xyz"[normal], run_cell(header, plane.first)[normal]);
    if (options.member) caption += fmt::format(", member {}", *options.member);
    if (plane.stride > 1) caption += fmt::format(", 1 cell in {}", plane.stride);

    Pool staging(Space::host);
    const auto read = [&](const Box& box, Coord /*stride*/, void* out) {
        read_strided(file, index, plane, box, static_cast<std::byte*>(out));
    };
    auto [values, width] =
        raster_of(read_samples(plane, {{}, plane.samples}, field, options.component, staging, read),
                  plane, header.geometry(), max_width, max_height);
    const auto height = static_cast<int>(values.size() / width);
    return {std::move(values), width, height, dims == 1, header.record.step, caption};
}

std::string legend(const Frame& frame, const Palette& palette) {
    return fmt::format("{}, step {}, from {:.6g} to {:.6g}", frame.caption, frame.step,
                       palette.low(), palette.high());
}

void render_to_terminal(const RenderOptions& options, Palette palette) {
    const Screen room = screen();
    const Frame frame =
        read_frame(series_of(options.path).back(), options.image, room.width, room.height);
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

}  // namespace

void render(const RenderOptions& options) {
    Palette palette(options.image.colormap, options.image.range);
    if (options.output.empty()) return render_to_terminal(options, palette);
    if (extension_of(options.output) != ".png")
        throw InputError(fmt::format("the output {} must end in .png", options.output));

    const auto frame_of = [&](const std::string& path) {
        return read_frame(path, options.image, max_picture_side, max_picture_side);
    };
    const std::vector<std::string> paths = series_of(options.path);
    if (paths.size() > 1 && !palette.has_fixed_range())
        for (const std::string& path : paths) palette.cover(frame_of(path).values);

    for (const std::string& path : paths) {
        const Frame frame = frame_of(path);
        palette.cover(frame.values);
        const int scale = options.scale;
        const Index width = Index{frame.width} * scale;
        const Index height = frame.is_line ? graph_height : Index{frame.height} * scale;
        if (width * height > max_pixels)
            throw InputError(
                fmt::format("--scale {} makes {}x{} pixels, and the limit is {} in all", scale,
                            width, height, max_pixels));
        std::string target = options.output;
        if (is_folder(options.path))
            target.insert(target.rfind('.'), fmt::format("_{:08}", frame.step));
        const std::string png =
            encode_png(frame.is_line ? graph(frame.values, graph_height, palette, scale)
                                     : paint(frame.values, frame.width, palette, scale));
        replace_file(target, png);
        say(fmt::format("{}: {}", target, legend(frame, palette)));
    }
}

}  // namespace halogen::tool
