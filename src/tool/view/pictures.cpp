// A page's pictures: one for each frame, member, plane and layer, in that order.

#include <array>
#include <bit>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/text.hpp>
#include <halogen/io/image/palette.hpp>

#include "files.hpp"
#include "page.hpp"
#include "parts.hpp"
#include "selection.hpp"

namespace halogen::tool {
namespace {

using namespace detail;

/// One number for each cell: a component of a field, or without one its magnitude.
struct Layer {
    int field;
    std::optional<int> component;
};

/// The first layer of each field comes first, so that thinning drops components before fields.
std::vector<Layer> layers_of(const StoredFile& file, const std::vector<std::string>& labels) {
    const auto& all = file.header().fields;
    std::vector<int> fields;
    for (const int field : choose_fields(file, labels))
        if ((all[field].name != active_field || !labels.empty()) &&
            std::ranges::count(fields, field) == 0)
            fields.push_back(field);
    std::vector<Layer> layers;
    layers.reserve(fields.size());
    for (const int field : fields)
        layers.push_back({field, all[field].components > 1 ? std::nullopt : std::optional(0)});
    std::ranges::stable_sort(fields, {}, [&](int field) { return all[field].components; });
    for (const int field : fields)
        for (int c = 0; all[field].components > 1 && c < all[field].components; ++c)
            layers.push_back({field, c});
    if (layers.empty()) throw InputError(file.path().string() + " has no field to show");
    return layers;
}

std::string part_name(const StoredField& field, std::optional<int> component) {
    if (!component) return "magnitude";
    if (!field.is_complex) return field.components > 1 ? std::to_string(*component) : "";
    const std::string index = field.components > 2 ? fmt::format("{}, ", *component / 2) : "";
    return index + (*component % 2 == 0 ? "real" : "imaginary");
}

/// The values of those of the layers that are of one field.
void read_layers(const StoredFile& file, int field, Cut cut, const Selection& chosen,
                 const std::vector<Layer>& layers, std::vector<std::vector<double>>& pictures) {
    const StoredField& info = file.header().fields[field];
    const Coord stride = chosen.stride();
    const auto cell = [&](Coord sample) {
        Coord found{sample.x * stride.x, sample.y * stride.y, sample.z * stride.z};
        found[cut.normal] = cut.cell;
        return found;
    };
    std::vector<std::byte> bytes;
    for_each_slab(chosen.samples(cut.normal), slab_cells(info.cell_bytes()), [&](const Box& slab) {
        constexpr Coord one{1, 1, 1};
        bytes.resize(slab.count() * info.cell_bytes());
        file.read(field, {cell(slab.low), cell(slab.high - one) + one}, stride, bytes.data());
        with_scalar_type(number_type(info), [&]<class T>(T) {
            for (std::size_t i = 0; i < layers.size(); ++i) {
                const auto [its_field, component] = layers[i];
                const auto* in = reinterpret_cast<const T*>(bytes.data());
                for (Index n = 0; its_field == field && n < slab.count();
                     ++n, in += info.components) {
                    double value = component ? static_cast<double>(in[*component]) : 0;
                    for (int c = 0; !component && c < info.components; ++c)
                        value = std::hypot(value, static_cast<double>(in[c]));
                    pictures[i].push_back(value);
                }
            }
        });
    });
}

/// A picture is a base, and then the upper half of each double's difference from it. So it has
/// six digits of what varies, at any magnitude. The base is the value nearest to 0, or 0 itself.
void encode(const std::vector<double>& values, std::vector<std::uint32_t>& words) {
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (const double value : values)
        if (std::isfinite(value)) {
            low = std::min(low, value);
            high = std::max(high, value);
        }
    const double base = low <= high ? std::clamp(0.0, low, high) : 0;
    for (const std::uint32_t word : std::bit_cast<std::array<std::uint32_t, 2>>(base))
        words.push_back(word);
    for (const double value : values) {
        constexpr std::uint64_t half = 1U << 31;
        const double rest = std::isnan(value) ? std::nan("") : value - base;
        const auto bits = std::bit_cast<std::uint64_t>(rest);
        const bool can_round_up = std::isfinite(std::bit_cast<double>(bits + half));
        words.push_back((bits + (can_round_up ? half : 0)) >> 32);
    }
}

void add_frame(const StoredFile& file, const Selection& chosen, const std::vector<Layer>& layers,
               std::vector<std::uint32_t>& words) {
    const auto& fields = file.header().fields;
    const auto mask = static_cast<int>(std::ranges::find(fields, active_field, &StoredField::name) -
                                       fields.begin());
    for (const Cut cut : chosen.cuts()) {
        std::vector<std::vector<double>> pictures(layers.size()), inside(1);
        if (mask < std::ssize(fields)) read_layers(file, mask, cut, chosen, {{mask, 0}}, inside);
        for (std::size_t i = 0; i < layers.size(); ++i) {
            const int field = layers[i].field;
            if (pictures[i].empty()) read_layers(file, field, cut, chosen, layers, pictures);
            for (std::size_t n = 0; field != mask && n < inside[0].size(); ++n)
                if (inside[0][n] == 0) pictures[i][n] = NAN;
            encode(pictures[i], words);
        }
    }
}

/// Says which of the snapshots' shown fields are damaged. That reads them whole.
void verify(PageData& page, const std::vector<std::string>& paths, const FileHeader& header,
            const std::vector<Layer>& layers) {
    constexpr double most_bytes = 2e9;
    std::set<int> fields;
    double bytes = 0;
    for (const Layer& layer : layers)
        if (fields.insert(layer.field).second)
            bytes += static_cast<double>(header.whole().count() *
                                         header.fields[layer.field].cell_bytes());
    if (bytes * static_cast<double>(paths.size()) > most_bytes)
        return page.thinned.push_back(
            "The snapshots are too large to verify here: use halogen check.");
    std::vector<std::string> damaged;
    for (const std::string& path : paths)
        if (const StoredFile file(path);
            !std::ranges::all_of(fields, [&](int field) { return file.verifies(field); }))
            damaged.push_back(file.path().filename());
    if (!damaged.empty())
        page.thinned.push_back(abridged(
            fmt::format("These do not match their checksums, and so are damaged or edited: {}.",
                        fmt::join(damaged, ", "))));
}

nlohmann::json axis_of(const FileHeader& header, int axis, const Extent& extent) {
    const Geometry& grid = header.record.geometry;
    const auto note = [&](const std::string& name, const std::string& otherwise) {
        const auto found = header.notes.find(name);
        return found == header.notes.end() ? otherwise : abridged(found->second);
    };
    std::vector<int> cells;
    std::vector<double> centres, widths;
    for (Index i = 0; i < extent.whole; i += extent.stride()) {
        cells.push_back(static_cast<int>(header.first[axis] + i * header.stride[axis]));
        centres.push_back(grid.centre(axis, cells.back()));
        widths.push_back(grid.width(axis, cells.back()));
    }
    return {{"name", note(axis_note(axis, "long_name"), "")},
            {"units", note(axis_note(axis, "units"), note("length_unit", ""))},
            {"cells", cells},
            {"centres", centres},
            {"widths", widths},
            {"stretched", grid.is_stretched(axis)}};
}

void describe(PageData& page, const FileHeader& header, const Selection& chosen,
              const std::vector<Layer>& layers) {
    nlohmann::json& json = page.json;
    const Geometry& grid = header.record.geometry;
    for (int axis = 0; axis < grid.dims; ++axis)
        json["axes"].push_back(axis_of(header, axis, chosen.axes[axis]));
    for (const auto [normal, stored] : chosen.cuts()) {
        const int cell = header.first[normal] + stored * header.stride[normal];
        json["planes"].push_back({{"normal", normal},
                                  {"cell", cell},
                                  {"centre", grid.centre(normal, cell)},
                                  {"width", grid.width(normal, cell)},
                                  {"count", chosen.samples(normal).count()}});
    }
    for (const auto& [index, component] : layers) {
        const StoredField& field = header.fields[index];
        const Point offset = field.stagger;
        json["layers"].push_back({{"field", label_of(field).substr(0, 200)},
                                  {"part", part_name(field, component)},
                                  {"whole", component && !is_floating(field.type)},
                                  {"offset", {offset.x, offset.y, offset.z}}});
    }
    for (const Index member : page.members) {
        std::string label = std::to_string(member);
        for (const Parameter& one : header.record.parameters)
            if (!one.by_member.empty() && label.size() < 80)
                label += fmt::format(", {:.40} = {:.6g}", one.name,
                                     static_cast<double>(one.by_member[member].value()));
        json["member_labels"].push_back(label);
    }
    for (const char* name : {"perceptual", "diverging", "gray"}) {
        const Palette palette(name, "");
        for (int stop = 0; stop <= 32; ++stop)
            json["colours"][name].push_back(palette.colour(stop / 32.0));
    }
}

}  // namespace

void add_pictures(PageData& page, const ViewedRun& run, const ViewOptions& options, Index bytes) {
    StoredFile newest(run.frames.back());
    const FileHeader header = newest.header();
    const bool has_members = header.record.members > 0;
    if (options.member) newest.choose_member(*options.member);
    std::vector<Layer> layers = layers_of(newest, options.fields);
    const Selection chosen(header, std::ssize(run.frames),
                           options.member ? 1 : header.stack().count(), std::ssize(layers), bytes);
    layers.resize(chosen.layers.kept);
    if (!options.member) page.members = chosen.members.spread();
    page.json["has_members"] = has_members;
    chosen.explain(header, page.thinned);
    describe(page, header, chosen, layers);

    std::vector<std::uint32_t> words;
    std::vector<std::string> shown;
    std::vector<Index> from_last = chosen.frames.spread();
    std::ranges::reverse(from_last);
    for (const Index back : from_last) {
        const std::string& path = run.frames[run.frames.size() - 1 - back];
        const std::size_t before = words.size();
        try {
            RunRecord record;
            for (const Index member : page.members) {
                StoredFile file(path);
                if (!hold_the_same(file.header(), header)) throw InputError(path + " has changed");
                if (has_members) file.choose_member(static_cast<int>(member));
                add_frame(file, chosen, layers, words);
                record = file.header().record;
            }
            page.json["frames"].push_back({{"step", record.step}, {"time", record.time()}});
            shown.push_back(path);
        } catch (const InputError& error) {
            // A running job removes its old checkpoints.
            if (back == 0 && before == 0) throw;
            words.resize(before);
            page.thinned.push_back(fmt::format("It leaves out {:.200}.", error.what()));
        }
    }
    if (header.kind == FileKind::snapshot) verify(page, shown, header, layers);
    page.json["pictures"] = base64(std::as_bytes(std::span(words)));
}

}  // namespace halogen::tool
