#include <algorithm>

#include <halogen/io/history/kinds.hpp>
#include <halogen/io/history/revival.hpp>
#include <halogen/io/history/survey.hpp>

namespace halogen::detail {

bool revive(const FolderLock& lock, EarlierFiles& earlier, const Author& author, Owners& owners) {
    const Owner self{author.history.run, author.job};
    bool revived = false;
    for (const auto& [subfolder, origin] : earlier.origins()) {
        if (origin.run != self.run) continue;
        const Index last =
            std::min({author.history.restart_step, origin.step, author.parts_from(origin.notes)});
        for (const PlainFile& file : survey(lock.folder() / subfolder, author, {}, "")) {
            if (file.kind == checkpoint_kind || file.run != self.run || file.first_step > last ||
                owners.emplace(file.kind, self).first->second != self)
                continue;
            const std::string name = file.name();
            if (has_rows(file.kind)) {
                if (last_row(lock.folder() / name) >= std::min(last, file.last_step)) continue;
                copy_rows(lock.folder() / subfolder / name, last, lock);
            } else if (!earlier.move_back(subfolder, name)) {
                continue;
            }
            revived = true;
        }
    }
    if (revived) sync_folder(lock.folder());
    return revived;
}

}  // namespace halogen::detail
