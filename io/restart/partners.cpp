#include <charconv>
#include <set>
#include <sstream>

#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/restart/partners.hpp>

namespace halogen::detail {

namespace fs = std::filesystem;

std::vector<fs::path> partner_folders(fs::path folder, const Notes& notes) {
    std::vector<fs::path> found;
    const auto note = notes.find(partners_name);
    if (note == notes.end()) return found;
    if (!fs::exists(folder / partners_name)) folder /= "..";
    std::istringstream names(note->second);
    // A note from a file must not lead anywhere else.
    for (std::string name; names >> name;)
        if (name.find_first_of("./") == std::string::npos)
            found.push_back(folder / partners_name / name);
    return found;
}

// A partner's name begins with its checkpoint's step.
void remove_unnamed_partners(const fs::path& folder, Index step) {
    std::vector<fs::path> places{folder}, unnamed;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder))
        if (entry.is_directory()) places.push_back(entry.path());
    std::set<fs::path> named;
    for (const fs::path& place : places) {
        for (const ListedFile& file : list_files(place, FileKind::checkpoint)) {
            const auto header = readable_header(file.path);
            if (!header) return;
            for (const fs::path& partner : partner_folders(folder, header->notes))
                named.insert(partner.filename());
        }
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / partners_name)) {
        const std::string name = entry.path().filename();
        Index own = step;
        std::from_chars(name.data(), name.data() + name.size(), own);
        if (own < step && !named.contains(name) && fs::exists(entry.path() / ".halogen.owners"))
            unnamed.push_back(entry.path());
    }
    for (const fs::path& partner : unnamed) fs::remove_all(partner);
}

}  // namespace halogen::detail
