#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include <halogen/core/text.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/restart/found_checkpoint.hpp>
#include <halogen/io/restart/partners.hpp>
#include <halogen/storage/device/profiler.hpp>

namespace halogen::detail {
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

/// What a file turned out to be. A refused one is not damaged, so no older one may stand in for it.
struct Verdict {
    FileHeader header;
    std::string refusal;
    std::vector<FoundCheckpoint> partners;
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

/// Collective. The same with its partners, whose damage counts as its own.
Verdict examine_set(const Communicator& ranks, const std::string& path, const std::string& model,
                    const std::vector<std::string>& partners) {
    Verdict verdict = examine(ranks, path, model);
    const auto folders = partner_folders(fs::absolute(path).parent_path(), verdict.header.notes);
    if (verdict.refusal.empty() && folders.size() != partners.size())
        verdict.refusal =
            fmt::format("{} was taken together with {}, but the restart is given {}", path,
                        counted(std::ssize(folders), "other simulator"), partners.size());
    for (std::size_t i = 0; i < partners.size() && verdict.refusal.empty(); ++i) {
        const std::vector<std::string> files = candidates(ranks, folders[i].string());
        if (files.empty())
            throw InputError(fmt::format("{}: its part {} is missing", path, folders[i].string()));
        Verdict own = examine(ranks, files[0], partners[i]);
        verdict.refusal = own.refusal;
        verdict.partners.push_back({files[0], std::move(own.header)});
    }
    return verdict;
}

}  // namespace

std::optional<FoundCheckpoint> find_checkpoint(
    const Communicator& communicator, const std::string& file_or_folder, const std::string& model,
    const std::function<void(const std::string&)>& skipped,
    const std::vector<std::string>& partners) {
    const NvtxRange range("halogen: verify checkpoint");
    const std::vector<std::string> paths = candidates(communicator, file_or_folder);
    for (const std::string& path : paths) {
        Verdict verdict;
        try {
            verdict = examine_set(communicator, path, model, partners);
        } catch (const InputError& damage) {
            if (path == file_or_folder) throw;
            if (communicator.rank() == 0) skipped(fmt::format("skipped {}", damage.what()));
            continue;
        }
        if (!verdict.refusal.empty()) throw InputError(verdict.refusal);
        return FoundCheckpoint{path, std::move(verdict.header), std::move(verdict.partners)};
    }
    if (!paths.empty())
        throw InputError(fmt::format(
            "no checkpoint in {} verifies: to start afresh, remove them or choose another folder",
            file_or_folder));
    return std::nullopt;
}

void require_checksums(const Communicator& ranks, const std::string& path, const FileHeader& header,
                       std::vector<std::uint64_t> shares) {
    ranks.reduce(std::span(shares), MPI_SUM);
    for (std::size_t i = 0; i < shares.size(); ++i)
        if (shares[i] != header.fields[i].checksum)
            throw InputError(fmt::format("{}: the field '{}' does not match its checksum", path,
                                         header.fields[i].path()));
}

}  // namespace halogen::detail
