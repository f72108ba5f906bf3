#include <cerrno>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "commands.hpp"
#include "files.hpp"
#include "reports.hpp"
#include "terminal.hpp"

namespace halogen::tool {
namespace {

using namespace detail;

bool verifies(const StoredFile& file, int field) {
    try {
        return file.verifies(field);
    } catch (const InputError&) {
        return false;  // A damaged compressed chunk cannot even be read.
    }
}

}  // namespace

CheckedFile check_file(const std::string& path) {
    if (access(path.c_str(), R_OK) != 0)
        throw InputError(fmt::format("{}: {}", path, std::strerror(errno)));
    CheckedFile result{path};
    try {
        const StoredFile file(path);
        for (const int field : choose_fields(file, {}))
            if (!verifies(file, field))
                result.damaged_fields.push_back(label_of(file.header().fields[field]));
        if (!result.damaged_fields.empty())
            result.problem = fmt::format("{}: damaged: wrong checksum of {}", path,
                                         fmt::join(result.damaged_fields, ", "));
    } catch (const NewerFormat&) {
        throw;
    } catch (const InputError& error) {
        result.problem = error.what();
    }
    return result;
}

bool check(const std::vector<std::string>& paths, bool json) {
    std::vector<CheckedFile> results;
    const auto visit = [&](const std::string& path) {
        const CheckedFile& result = results.emplace_back(check_file(path));
        if (!json) say(result.problem.empty() ? path + ": ok" : result.problem);
    };
    for (const std::string& path : paths) {
        if (!is_folder(path)) {
            visit(path);
            continue;
        }
        const std::size_t before = results.size();
        for (const FileKind kind : {FileKind::checkpoint, FileKind::snapshot})
            for (const ListedFile& file : list_files(path, kind))
                // A running job removes its old checkpoints.
                if (std::filesystem::exists(file.path)) visit(file.path);
        if (results.size() == before) throw InputError(path + " holds no snapshot or checkpoint");
    }
    if (json) print_json(results);
    return std::all_of(results.begin(), results.end(),
                       [](auto& file) { return file.problem.empty(); });
}

}  // namespace halogen::tool
