#include <bit>
#include <iomanip>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/input/formats/stored_array.hpp>

#include "commands.hpp"
#include "files.hpp"
#include "terminal.hpp"

namespace halogen::tool {
namespace {

using namespace detail;

/// The stored cells that the options name.
Box chosen_box(const StoredFile& file, const ExtractOptions& options) {
    const Geometry& grid = file.header().record.geometry;
    Box box{{}, file.header().size};
    for (int axis = 0; axis < 3; ++axis) {
        const std::string& text = options.ranges[axis];
        if (text.empty()) continue;
        if (axis >= grid.dims)
            throw InputError(fmt::format("the {}-D grid has no {} axis", grid.dims, "xyz"[axis]));
        const auto number = [&](const std::string& part, Index otherwise) {
            if (part.empty()) return otherwise;
            if (const auto cell = Scalar::parse(ScalarType::i32, part))
                return static_cast<Index>(cell->value());
            throw InputError(
                fmt::format("-{} {} is not CELL or LOW:HIGH, in whole cells", "xyz"[axis], text));
        };
        const auto colon = text.find(':');
        const Index low = number(text.substr(0, colon), 0);
        const Index high =
            colon == std::string::npos ? low + 1 : number(text.substr(colon + 1), grid.size[axis]);
        const auto [first, end] = stored_range(file, axis, low, high);
        box = with_range(box, axis, first, end);
    }
    return box;
}

std::string csv_cell(const std::string& text) {
    if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
    return (std::ostringstream() << std::quoted(text, '"', '"')).str();
}

void write_csv(const StoredFile& file, const std::vector<int>& fields, const Box& box,
               const Sink& out) {
    const FileHeader& header = file.header();
    const Geometry& grid = header.record.geometry;
    std::vector<std::string> columns;
    for (const char* prefix : {"i", ""})
        for (int axis = 0; axis < grid.dims; ++axis)
            columns.push_back(fmt::format("{}{}", prefix, "xyz"[axis]));
    for (const int index : fields) {
        const StoredField& field = header.fields[index];
        for (int c = 0; c < field.components; ++c)
            columns.push_back(
                csv_cell(label_of(field) + (field.is_array ? fmt::format("[{}]", c) : "")));
    }
    out(fmt::format("{}\n", fmt::join(columns, ",")));

    std::vector<std::vector<std::byte>> values(fields.size());
    for_each_slab(box, slab_cells(8 * std::ssize(columns)), [&](const Box& slab) {
        for (std::size_t f = 0; f < fields.size(); ++f) {
            values[f].resize(slab.count() * header.fields[fields[f]].cell_bytes());
            file.read(fields[f], slab, values[f].data());
        }
        std::string text;
        const auto column = [&](const auto& value) {
            fmt::format_to(std::back_inserter(text), "{},", value);
        };
        for_each_cell(slab, [&](Coord stored) {
            const Coord cell = run_cell(header, stored);
            for (int axis = 0; axis < grid.dims; ++axis) column(cell[axis]);
            for (int axis = 0; axis < grid.dims; ++axis) column(grid.centre(cell)[axis]);
            for (std::size_t f = 0; f < fields.size(); ++f) {
                const StoredField& field = header.fields[fields[f]];
                const std::byte* value = &values[f][index_in(slab, stored) * field.cell_bytes()];
                for (int c = 0; c < field.components; ++c, value += size_of(field.type))
                    column(Scalar::at(number_type(field), value).text());
            }
            text.back() = '\n';
        });
        out(text);
    });
}

/// Version 1 of the format, whose header is padded to a multiple of 64 bytes.
std::string npy_header(const FieldInfo& field, const Lengths& shape) {
    const std::string text = fmt::format(
        "{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}",
        std::endian::native == std::endian::little ? '<' : '>', field.number_name().front(),
        size_of(field.type) * (field.is_complex ? 2 : 1), shape_text(shape));
    constexpr int lead = 10;
    const int length = round_up(lead + static_cast<int>(text.size()) + 1, 64) - lead;
    return std::string("\x93NUMPY") +
           std::string{1, 0, static_cast<char>(length & 255), static_cast<char>(length >> 8)} +
           fmt::format("{:{}}\n", text, length - 1);
}

void write_npy(const StoredFile& file, int index, const Box& box, const ExtractOptions& options,
               const Sink& out) {
    const StoredField& field = file.header().fields[index];
    const int dims = file.header().record.geometry.dims;
    Lengths shape = field_shape(field, box.size(), dims);
    // As in NumPy, a single index drops its axis.
    for (int axis = 0; axis < dims; ++axis)
        if (const std::string& text = options.ranges[axis];
            !text.empty() && text.find(':') == std::string::npos)
            shape.erase(shape.begin() + (dims - 1 - axis));
    out(npy_header(field, shape));
    std::string bytes;
    for_each_slab(box, slab_cells(field.cell_bytes()), [&](const Box& slab) {
        bytes.resize(slab.count() * field.cell_bytes());
        file.read(index, slab, bytes.data());
        out(bytes);
    });
}

}  // namespace

void extract(const ExtractOptions& options) {
    const std::string extension = extension_of(options.output);
    if (extension == ".sgy" || extension == ".segy") return extract_gather(options);
    const StoredFile file = open_latest(options.path, options.member);
    const std::vector<int> fields = choose_fields(file, options.fields);
    const Box box = chosen_box(file, options);
    if (options.output.empty()) return write_csv(file, fields, box, write_out);

    if (extension != ".csv" && extension != ".npy")
        throw InputError(fmt::format("the output {} must end in .csv or .npy, or .sgy for probes",
                                     options.output));
    if (extension == ".npy" && fields.size() != 1) {
        std::vector<std::string> labels;
        labels.reserve(fields.size());
        for (const int field : fields) labels.push_back(label_of(file.header().fields[field]));
        throw InputError(fmt::format("a .npy file holds one field: choose among {} with --field",
                                     fmt::join(labels, ", ")));
    }
    replace_file(options.output, [&](const Sink& out) {
        if (extension == ".csv")
            write_csv(file, fields, box, out);
        else
            write_npy(file, fields.front(), box, options, out);
    });
}

}  // namespace halogen::tool
