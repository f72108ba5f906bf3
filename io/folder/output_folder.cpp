#include <cstdio>
#include <filesystem>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/io/folder/folder_lock.hpp>
#include <halogen/io/folder/output_folder.hpp>
#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/history/folder_history.hpp>

namespace halogen::detail {

struct HeldFolder {
    explicit HeldFolder(const std::string& path) : lock(path), history(lock) {}

    FolderLock lock;
    std::weak_ptr<const PrintLine> print;
    FolderHistory history;
};

namespace {

using HeldFolders = SharedByKey<FolderLock::Identity, HeldFolder>;

void take_folder(std::shared_ptr<HeldFolder>& held, const std::string& path) {
    if (!held->lock.take()) {
        // Without locks, the job that comes last gets the folder, and any other finds it lost.
        FolderLock::replace(path);
        held = std::make_shared<HeldFolder>(path);
    }
    remove_temporaries(held->lock.folder());
    const PendingFile trial(held->lock.folder() / "trial");
}

}  // namespace

OutputFolder::OutputFolder(const Communicator& communicator, const std::string& path,
                           std::shared_ptr<const PrintLine> print)
    : print_(std::move(print)), is_rank_0_(communicator.rank() == 0) {
    auto& all = process_wide<HeldFolders>();
    if (const auto identity = path.empty() ? std::nullopt : FolderLock::identity_at(path))
        held_ = all.find(*identity);
    // The rank that took the lock for another communicator need not be this one's rank 0.
    const bool locked = communicator.reduce(held_ ? 1 : 0, MPI_MAX) == 1;

    const std::string reason = communicator.broadcast([&]() -> std::string {
        if (!is_rank_0_) return "";
        try {
            std::error_code failure;
            std::filesystem::create_directories(path, failure);
            if (failure) return failure.message();
            if (!held_) held_ = std::make_shared<HeldFolder>(path);
            if (!locked) take_folder(held_, path);
            if (print_) held_->print = print_;
        } catch (const std::exception& error) {
            return error.what();
        }
        all.share(held_->lock.identity(), held_);
        return "";
    }());
    if (!reason.empty())
        throw InputError(fmt::format("cannot write to the output folder '{}': {}", path, reason));
}

OutputFolder OutputFolder::for_job(const Communicator& communicator, const std::string& path,
                                   const std::string& job) {
    using Key = std::pair<std::string, std::filesystem::path>;
    auto& taken = process_wide<SharedByKey<Key, std::shared_ptr<HeldFolder>>>();
    std::error_code ignored;
    const Key key(job, (std::filesystem::absolute(path, ignored) / "").lexically_normal());
    const auto earlier = taken.find(key);
    on_rank_0(communicator, [&] {
        if (earlier) (*earlier)->lock.check();
    });
    OutputFolder hold(communicator, path);
    if (hold.held_)
        hold.jobs_hold_ =
            earlier ? earlier
                    : taken.share(key, std::make_shared<std::shared_ptr<HeldFolder>>(hold.held_));
    return hold;
}

const FolderLock* OutputFolder::lock() const { return is_rank_0_ ? &held_->lock : nullptr; }
FolderHistory* OutputFolder::history() const { return is_rank_0_ ? &held_->history : nullptr; }

void announce_move(const std::string& what, const std::filesystem::path& folder,
                   const std::filesystem::path& subfolder) {
    const std::string line =
        fmt::format("moved {} to {}", what, (folder / subfolder.filename()).string());
    const auto identity = FolderLock::identity_at(folder);
    const auto held = identity ? process_wide<HeldFolders>().find(*identity) : nullptr;
    if (const auto print = held ? held->print.lock() : nullptr)
        (*print)(line);
    else
        std::fputs(("halogen: " + line + "\n").c_str(), stderr);
}

void on_rank_0(const Communicator& ranks, const std::function<void()>& work) {
    enum class Outcome { done, failed, refused };
    Outcome outcome = Outcome::done;
    std::string message;
    try {
        if (ranks.rank() == 0) work();
    } catch (const std::exception& error) {
        const bool bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
        outcome = bad_input ? Outcome::refused : Outcome::failed;
        message = error.what();
    }
    outcome = ranks.broadcast(outcome);
    if (outcome == Outcome::refused) throw InputError(ranks.broadcast(message));
    if (outcome == Outcome::failed) throw Error(ranks.broadcast(message));
}

}  // namespace halogen::detail
