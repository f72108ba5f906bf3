#include <algorithm>

#include <halogen/fields/memory/grid.hpp>

namespace halogen::detail {
namespace {

constexpr Index padded(Index count, Index multiple) { return ceil_div(count, multiple) * multiple; }

Strides aligned_layout(const Box& cells, int aligned_x, Space space, int members = 1) {
    const Coord size = cells.size();
    const int wide = space == Space::host ? 16 : 32;
    const int alignment = size.x >= 8 * wide ? wide : max_run;
    Strides layout{.row = padded(size.x, alignment)};
    // Strides that are multiples of a page put all rows, slices or planes in the same cache sets.
    constexpr Index page = 512, stagger = 96;
    if (layout.row % page == 0) layout.row += alignment;
    layout.slice = layout.row * size.y;
    if (size.z > 1 && layout.slice % page == 0) layout.slice += stagger;

    const Index slack =
        padded(2 * Index{max_run}, alignment) + (size.z > 1 ? max_rows * layout.row : 0);
    const Index lead = slack + wrap(cells.low.x - aligned_x, alignment);
    layout.member = padded(lead + layout.slice * size.z + slack, 2 * page) + stagger;
    layout.plane = members * layout.member;
    layout.offset = lead - layout.index(cells.low);
    return layout;
}

Index buffer_bytes(const GridField& field, const Strides& layout) {
    return padded(layout.plane * field.components * size_of(field.type), memory_alignment);
}

Index total_bytes(const std::vector<GridField>& fields, const Strides& layout) {
    Index total = 0;
    for (const GridField& field : fields) total += field.buffers * buffer_bytes(field, layout);
    return total;
}

}  // namespace

Grid::Grid(std::vector<GridField> fields, const Box& cells, int aligned_x, Space space, int members)
    : fields_(std::move(fields)),
      cells_(cells),
      members_(members),
      layout_(aligned_layout(cells, aligned_x, space, members)),
      memory_(space, total_bytes(fields_, layout_)) {
    auto* next = static_cast<std::byte*>(memory_.data());
    for (const GridField& field : fields_) {
        auto& buffers = buffers_.emplace_back();
        for (int i = 0; i < field.buffers; ++i, next += buffer_bytes(field, layout_))
            buffers.push_back(next);
    }
}

FieldView Grid::bundle(int field, void* buffer) const {
    FieldView all = view(field, buffer);
    all.components *= members_;
    all.layout.plane = layout_.member;
    return all;
}

Index Grid::length_for(const Box& cells, Space space) {
    return aligned_layout(cells, cells.low.x + 1, space).plane;
}

Index Grid::bytes_for(const std::vector<GridField>& fields, const Box& cells, Space space) {
    return total_bytes(fields, aligned_layout(cells, cells.low.x, space));
}

void Grid::fill_bytes(std::byte value, int part, int parts, const Stream& stream) const {
    std::vector<StridedCopy> fills;
    for (std::size_t field = 0; field < fields_.size(); ++field) {
        constexpr int word = 8;
        const Index words = layout_.plane * size_of(fields_[field].type) / word;
        const Index first = words * part / parts, last = words * (part + 1) / parts;
        for (void* buffer : buffers_[field]) {
            StridedCopy fill{.to = static_cast<std::byte*>(buffer) + first * word,
                             .element_size = word,
                             .extent = {last - first, fields_[field].components, 1, 1},
                             .to_stride = {1, words, 0, 0}};
            std::ranges::fill(fill.value, value);
            fills.push_back(fill);
        }
    }
    copy_batch(fills, space(), stream);
}

}  // namespace halogen::detail
