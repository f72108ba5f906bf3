#include <fstream>
#include <iomanip>
#include <sstream>

#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/history/owners.hpp>

namespace halogen::detail {
namespace {

constexpr const char* owners_file_name = ".halogen.owners";

}  // namespace

Owners read_owners(const FolderLock& lock) {
    std::ifstream file(lock.folder() / owners_file_name);
    Owners owners;
    for (std::string kind, run, job; file >> kind >> std::quoted(run) >> std::quoted(job);)
        owners[kind] = {run, job};
    return owners;
}

void write_owners(const FolderLock& lock, const Owners& owners) {
    std::ostringstream text;
    for (const auto& [kind, owner] : owners)
        text << kind << ' ' << std::quoted(owner.run) << ' ' << std::quoted(owner.job) << '\n';
    replace_file(lock.folder() / owners_file_name, text.str(), &lock);
}

}  // namespace halogen::detail
