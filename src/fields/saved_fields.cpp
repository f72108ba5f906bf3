#include <halogen/fields/saved_fields.hpp>
#include <halogen/storage/device/device.hpp>
#include <halogen/storage/memory/host_memory.hpp>

namespace halogen::detail {
namespace {

Index bytes_of(const FieldView& array) {
    return array.layout.plane * array.components * size_of(array.type);
}

/// The arrays of a Grid are whole words long.
void copy_arrays(const std::vector<FieldView>& to, const std::vector<FieldView>& from,
                 const Workspace& workspace) {
    constexpr int word = 8;
    std::vector<StridedCopy> copies;
    copies.reserve(to.size());
    for (std::size_t i = 0; i < to.size(); ++i)
        copies.push_back({.to = to[i].data,
                          .from = from[i].data,
                          .element_size = word,
                          .extent = {bytes_of(to[i]) / word, 1, 1, 1},
                          .to_stride = {1, 0, 0, 0},
                          .from_stride = {1, 0, 0, 0}});
    workspace.copy(copies);
}

}  // namespace

SavedMemory::SavedMemory(Space space) : near_(space) {
    if (space == Space::device) far_.emplace(Space::pinned);
}

Pool::Block SavedMemory::acquire(std::size_t bytes) {
    // The steps must still find room for their temporaries and output.
    constexpr std::size_t spare = std::size_t{256} << 20;
    const bool fits =
        !far_ || near_.statistics().largest_free >= bytes || device_memory().free >= bytes + spare;
    return (fits ? near_ : *far_).acquire(bytes);
}

Index SavedMemory::free_bytes(const Domain& domain) const {
    const Index ranks = domain.ranks.node.size();
    const Pool::Statistics pooled = near_.statistics();
    // A host's limit is all of its memory, which others need too.
    if (!far_) return host_memory_limit() / 2 / ranks - static_cast<Index>(pooled.in_use);
    const Index sharing = ceil_div<Index>(ranks, device_count());
    return static_cast<Index>(device_memory().free) / sharing +
           static_cast<Index>(pooled.reserved - pooled.in_use);
}

Index SavedFields::bytes_for(FieldSet& set, const std::vector<int>& fields) {
    Index bytes = 0;
    for (const FieldView& array : arrays_of(pieces_in(set, fields))) bytes += bytes_of(array);
    return bytes;
}

SavedFields::SavedFields(FieldSet& from, std::vector<int> fields,
                         std::shared_ptr<SavedMemory> memory)
    : schema_(from.schema()),
      domain_(from.domain()),
      fields_(std::move(fields)),
      regions_(schema_.fields.size()),
      memory_(std::move(memory)) {
    for (const int field : fields_) {
        from.begin_read(field);
        regions_[field] = from.regions(field);
    }
    pieces_ = pieces_in(from, fields_);
    const std::vector<FieldView> originals = arrays_of(pieces_);
    communicator().agree([&] {
        for (const FieldView& array : originals)
            blocks_.push_back(memory_->acquire(bytes_of(array)));
    });
    std::size_t array = 0;
    for (Piece& piece : pieces_) {
        if (piece.view.data != originals[array].data) ++array;
        piece.view.data = blocks_[array].data();
    }
    copy_arrays(arrays_of(pieces_), originals, domain_.workspace);
}

std::vector<SavedFields::Piece> SavedFields::pieces_in(FieldSet& set,
                                                       const std::vector<int>& fields) {
    std::vector<Piece> pieces;
    for (const int field : fields)
        set.visit(field, set.owned(), every_cell, [&](const FieldView& view, const Box& cells) {
            pieces.push_back({field, view, cells});
        });
    return pieces;
}

std::vector<FieldView> SavedFields::arrays_of(const std::vector<Piece>& pieces) {
    std::vector<FieldView> arrays;
    for (const Piece& piece : pieces)
        if (arrays.empty() || arrays.back().data != piece.view.data) arrays.push_back(piece.view);
    return arrays;
}

void SavedFields::visit(int field, const Box& box, Coord /*stride*/, const Visitor& visitor) {
    for (const Piece& piece : pieces_)
        if (const Box part = intersect(box, piece.cells); piece.field == field && !part.empty())
            visitor(piece.view, part);
}

void SavedFields::put_back(FieldSet& to) {
    if (to.domain().partition != domain_.partition) {
        for (const int field : fields_) to.copy(field, *this, field);
        return;
    }
    for (const int field : fields_) to.begin_write(field);
    copy_arrays(arrays_of(pieces_in(to, fields_)), arrays_of(pieces_), domain_.workspace);
}

}  // namespace halogen::detail
