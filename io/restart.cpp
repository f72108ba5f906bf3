#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/text.hpp>
#include <halogen/io/checksum.hpp>
#include <halogen/io/found_checkpoint.hpp>
#include <halogen/io/output/destination.hpp>
#include <halogen/io/output_buffer.hpp>
#include <halogen/io/restart.hpp>
#include <halogen/io/stored_file.hpp>
#include <halogen/storage/profiler.hpp>

namespace halogen {
namespace detail {
namespace {

namespace fs = std::filesystem;

/// Collective. The files to try, the newest first, as rank 0 sees them.
std::vector<std::string> candidates(const Communicator& ranks, const std::string& place) {
    std::string joined;
    ranks.agree([&] {
        if (ranks.rank() != 0) return;
        std::error_code ignored;
        const fs::file_status status = fs::status(place, ignored);
        // A mistyped file must not pass for a folder that is not there yet.
        if (fs::exists(status) ? !fs::is_directory(status) : fs::path(place).extension() == ".hdf")
            joined = place + '\0';
        else
            for (const ListedFile& listed : list_files(place, FileKind::checkpoint))
                joined += listed.path.string() + '\0';
    });
    std::istringstream parts(ranks.broadcast(joined));
    std::vector<std::string> paths;
    for (std::string path; std::getline(parts, path, '\0');) paths.push_back(path);
    std::reverse(paths.begin(), paths.end());
    return paths;
}

/// Collective. Adds up the ranks' shares, and throws InputError for the first field that differs.
void require_checksums(const Communicator& ranks, const std::string& path, const FileHeader& header,
                       std::vector<std::uint64_t> shares) {
    ranks.reduce(std::span(shares), MPI_SUM);
    for (std::size_t i = 0; i < shares.size(); ++i)
        if (shares[i] != header.fields[i].checksum)
            throw InputError(fmt::format("{}: the field '{}' does not match its checksum", path,
                                         header.fields[i].path()));
}

/// What a file turned out to be. A refused one is not damaged, so no older one may stand in for it.
struct Verdict {
    FileHeader header;
    std::string refusal;
};

/// Collective. Throws InputError for a damaged file.
Verdict examine(const Communicator& ranks, const std::string& path, const std::string& model) {
    Verdict verdict;
    std::vector<std::uint64_t> shares;
    ranks.agree([&] {
        try {
            const StoredFile file(path);
            const FileHeader& header = verdict.header = file.header();
            if (header.kind != FileKind::checkpoint)
                verdict.refusal = path + " is a snapshot, and only a checkpoint can be restarted";
            else if (header.model != model)
                verdict.refusal = fmt::format("{} is a checkpoint of the model {}, not of {}", path,
                                              header.model, model);
            else
                for (int field = 0; field < std::ssize(header.fields); ++field)
                    shares.push_back(file.checksum(field, ranks.rank(), ranks.size()));
        } catch (const NewerFormat& error) {
            verdict.refusal = error.what();
        }
    });
    if (verdict.refusal.empty()) require_checksums(ranks, path, verdict.header, std::move(shares));
    return verdict;
}

std::string describe(const FieldInfo& field) {
    const char* role = field.role == FieldRole::previous ? "previous "
                       : field.role == FieldRole::medium ? "medium "
                                                         : "";
    return fmt::format("{}{} ({}{})", role, field.name, type_name(field.type),
                       field.is_array ? fmt::format("[{}]", field.components) : "");
}

/// For each of the model's `fields`, its index in the file. Throws InputError unless they match.
std::vector<int> match_fields(const Schema& schema, const std::vector<int>& fields,
                              const FoundCheckpoint& found) {
    std::vector<std::string> stored, wanted;
    for (const StoredField& field : found.header.fields) stored.push_back(describe(field));
    for (const int field : fields) wanted.push_back(describe(schema.fields[field]));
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

/// Reads this rank's cells of one field into the state, and gives their share of the checksum.
std::uint64_t load_field(State& state, int field, const StoredFile& file, int stored) {
    const FieldInfo& info = state.schema().fields[field];
    const auto slab_bytes = static_cast<Index>(output_controls().slab_bytes);
    const Index cells =
        std::min(std::max<Index>(slab_bytes / info.cell_bytes(), 1), state.owned().count());
    const std::shared_ptr<Pool> pool = state.staging();
    const Pool::Block block = pool->acquire(cells * info.cell_bytes());
    std::uint64_t share = 0;
    for_each_slab(state.owned(), cells, [&](const Box& slab) {
        file.read(stored, slab, block.data());
        share += checksum_box(info, state.geometry().size, slab, block.data());
        state.write(field, slab, block.data());
    });
    return share;
}

}  // namespace

std::optional<FoundCheckpoint> find_checkpoint(
    const Communicator& communicator, const std::string& file_or_folder, const std::string& model,
    const std::function<void(const std::string&)>& skipped) {
    const NvtxRange range("halogen: verify checkpoint");
    const std::vector<std::string> paths = candidates(communicator, file_or_folder);
    for (const std::string& path : paths) {
        Verdict verdict;
        try {
            verdict = examine(communicator, path, model);
        } catch (const InputError& damage) {
            if (path == file_or_folder) throw;
            if (communicator.rank() == 0) skipped(fmt::format("skipped {}", damage.what()));
            continue;
        }
        if (!verdict.refusal.empty()) throw InputError(verdict.refusal);
        return FoundCheckpoint{path, std::move(verdict.header)};
    }
    if (paths.empty()) return std::nullopt;
    throw InputError(fmt::format(
        "no checkpoint in {} verifies: to start afresh, remove them or choose another folder",
        file_or_folder));
}

void restore_checkpoint(State& state, const FoundCheckpoint& found) {
    const NvtxRange range("halogen: restore checkpoint");
    const Communicator& ranks = state.communicator();
    const Geometry& saved = found.header.settings.geometry;
    const Geometry& grid = state.geometry();
    if (saved.dims != grid.dims || saved.size != grid.size)
        throw InputError(fmt::format("{} holds a grid of {}, but this one is {}", found.path,
                                     size_text(saved.size, saved.dims),
                                     size_text(grid.size, grid.dims)));
    const std::vector<int> fields = checkpoint_fields(state.schema());
    const std::vector<int> places = match_fields(state.schema(), fields, found);

    std::optional<StoredFile> file;
    ranks.agree([&] {
        file.emplace(found.path);
        if (match_fields(state.schema(), fields, {found.path, file->header()}) != places)
            throw InputError(found.path + " has been replaced since it was verified");
    });
    state.restore(found.header.settings);
    std::vector<std::uint64_t> shares(fields.size());
    for (std::size_t i = 0; i < fields.size(); ++i) {
        state.begin_write(fields[i]);
        ranks.agree([&] { shares[places[i]] = load_field(state, fields[i], *file, places[i]); });
    }
    // What counts is what this second reading gave.
    require_checksums(ranks, found.path, found.header, std::move(shares));
    state.history = {found.header.run, found.header.settings.step, found.header.notes};
}

}  // namespace detail

bool restart(detail::State& simulator, const std::string& file_or_folder) {
    const auto found = detail::find_checkpoint(
        simulator.communicator(), file_or_folder, simulator.schema().model,
        [](const std::string& note) { fmt::print(stderr, "halogen: {}\n", note); });
    if (found) detail::restore_checkpoint(simulator, *found);
    return found.has_value();
}

}  // namespace halogen
