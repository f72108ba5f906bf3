#include <halogen/fields/saved_fields.hpp>
#include <halogen/storage/device/device.hpp>
#include <halogen/storage/memory/host_memory.hpp>

namespace halogen::detail {
namespace {

Index bytes_of(const FieldView& array) {
    return array.layout.plane * array.components * size_of(array.type);
}

/// The arrays of a Grid are whole words long.
StridedCopy copy_of_array(const FieldView& to, const FieldView& from) {
    constexpr int word = 8;
    return {.to = to.data,
            .from = from.data,
            .element_size = word,
            .extent = {bytes_of(to) / word, 1, 1, 1},
            .to_stride = {1, 0, 0, 0},
            .from_stride = {1, 0, 0, 0}};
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
    for (const int field : fields)
        set.visit(field, set.owned(), every_cell,
                  [&](const FieldView& view, const Box& /*cells*/) { bytes += bytes_of(view); });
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
    pieces_ = pieces_in(from);
    communicator().agree([&] {
        for (const Piece& piece : pieces_)
            blocks_.push_back(memory_->acquire(bytes_of(piece.view)));
    });
    std::vector<StridedCopy> copies;
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
        const FieldView original = pieces_[i].view;
        pieces_[i].view.data = blocks_[i].data();
        copies.push_back(copy_of_array(pieces_[i].view, original));
    }
    domain_.workspace.copy(copies);
}

std::vector<SavedFields::Piece> SavedFields::pieces_in(FieldSet& set) const {
    std::vector<Piece> pieces;
    for (const int field : fields_)
        set.visit(field, set.owned(), every_cell, [&](const FieldView& view, const Box& cells) {
            pieces.push_back({field, view, cells});
        });
    return pieces;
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
    const std::vector<Piece> places = pieces_in(to);
    std::vector<StridedCopy> copies;
    copies.reserve(pieces_.size());
    for (std::size_t i = 0; i < pieces_.size(); ++i)
        copies.push_back(copy_of_array(places[i].view, pieces_[i].view));
    domain_.workspace.copy(copies);
}

}  // namespace halogen::detail
