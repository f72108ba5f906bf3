#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/io/format/checksum.hpp>
#include <halogen/io/restart/checkpoint_reader.hpp>
#include <halogen/io/writer/destination.hpp>
#include <halogen/io/writer/output_buffer.hpp>

namespace halogen::detail {
namespace {

std::string field_text(const FieldInfo& field) {
    const char* role = field.role == FieldRole::previous ? "previous "
                       : field.role == FieldRole::medium ? "medium "
                                                         : "";
    return fmt::format("{}{} ({})", role, field.name, field.type_text());
}

/// For each of the model's `fields`, its index in the file. Throws InputError unless they match.
std::vector<int> match_fields(const Schema& schema, const std::vector<int>& fields,
                              const FoundCheckpoint& found) {
    std::vector<std::string> stored, wanted;
    for (const StoredField& field : found.header.fields) stored.push_back(field_text(field));
    for (const int field : fields) wanted.push_back(field_text(schema.fields[field]));
    if (!std::is_permutation(stored.begin(), stored.end(), wanted.begin(), wanted.end()))
        throw InputError(fmt::format("{} holds {}, but {} now has {}", found.path,
                                     fmt::join(stored, ", "), schema.model,
                                     fmt::join(wanted, ", ")));
    std::vector<int> places;
    places.reserve(wanted.size());
    for (const std::string& field : wanted)
        places.push_back(
            static_cast<int>(std::find(stored.begin(), stored.end(), field) - stored.begin()));
    return places;
}

/// Reads this rank's cells of one field into the set, and gives their share of the checksum.
std::uint64_t load_field(FieldSet& set, int field, const StoredFile& file, int stored) {
    const FieldInfo& info = set.schema().fields[field];
    const auto slab_bytes = static_cast<Index>(output_switches().slab_bytes);
    const Index cells =
        std::min(std::max<Index>(slab_bytes / info.cell_bytes(), 1), set.owned().count());
    const std::shared_ptr<Pool> pool = set.staging();
    const Pool::Block block = pool->acquire(cells * info.cell_bytes());
    std::uint64_t share = 0;
    for_each_slab(set.owned(), cells, [&](const Box& slab) {
        file.read(stored, slab, block.data());
        share += checksum_box(info, set.whole().size(), slab, block.data());
        set.write(field, slab, block.data());
    });
    return share;
}

}  // namespace

void require_same_grid(const FieldSet& set, const FoundCheckpoint& found) {
    const Geometry& saved = found.header.record.geometry;
    const Schema& schema = set.schema();
    const Coord size = set.stack().part_of(set.whole(), 0).high;
    if (saved.dims != schema.dims || saved.size != size || found.header.stack() != set.stack())
        throw InputError(fmt::format("{} holds a grid of {}, but this one is {}", found.path,
                                     found.header.stack().grid_text(saved.size, saved.dims),
                                     set.stack().grid_text(size, schema.dims)));
}

CheckpointReader::CheckpointReader(FieldSet& set, const FoundCheckpoint& found)
    : set_(set), found_(found), fields_(checkpoint_fields(set.schema())) {
    require_same_grid(set, found);
    const Schema& schema = set.schema();
    places_ = match_fields(schema, fields_, found);
    set.communicator().agree([&] {
        file_.emplace(found.path);
        if (match_fields(schema, fields_, {found.path, file_->header()}) != places_)
            throw InputError(found.path + " has been replaced since it was verified");
    });
}

void CheckpointReader::fill_fields() const {
    const Communicator& ranks = set_.communicator();
    std::vector<std::uint64_t> shares(fields_.size());
    for (std::size_t i = 0; i < fields_.size(); ++i) {
        set_.begin_write(fields_[i]);
        ranks.agree([&] { shares[places_[i]] = load_field(set_, fields_[i], *file_, places_[i]); });
    }
    // What counts is what this second reading gave.
    require_checksums(ranks, found_.path, found_.header, std::move(shares));
}

}  // namespace halogen::detail
