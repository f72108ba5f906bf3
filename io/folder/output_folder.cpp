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

struct OutputFolder::Held {
    explicit Held(const std::string& path)
        : lock(path),
          history(lock,
                  {[this](const std::string& line) { speak(&Voice::say, line); },
                   [this](const std::string& line) { speak(&Voice::warn, "warning: " + line); }}) {}

    void speak(decltype(&Voice::say) manner, const std::string& line) const {
        if (const auto speaker = voice.lock())
            ((*speaker).*manner)(line);
        else
            std::fputs(("halogen: " + line + "\n").c_str(), stderr);
    }

    void take() const {
        if (const auto reason = lock.take())
            speak(&Voice::warn,
                  fmt::format("warning: the output folder '{}' cannot be locked ({}), so nothing "
                              "keeps a second job out of it",
                              lock.name().string(), *reason));
        remove_temporaries(lock.folder());
        const PendingFile trial(lock.folder() / "trial");
    }

    FolderLock lock;
    std::weak_ptr<const Voice> voice;
    FolderHistory history;
};

OutputFolder::OutputFolder(const Communicator& communicator, const std::string& path,
                           std::shared_ptr<const Voice> voice)
    : voice_(std::move(voice)), is_rank_0_(communicator.rank() == 0) {
    auto& all = process_wide<SharedByKey<FolderLock::Identity, Held>>();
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
            if (!held_) held_ = std::make_shared<Held>(path);
            if (voice_) held_->voice = voice_;
            if (!locked) held_->take();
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
    auto& taken = process_wide<SharedByKey<std::pair<std::string, std::filesystem::path>, Held>>();
    std::error_code ignored;
    const std::pair key(job, (std::filesystem::absolute(path, ignored) / "").lexically_normal());
    on_rank_0(communicator, [&] {
        if (const auto earlier = taken.find(key)) earlier->lock.check();
    });
    OutputFolder hold(communicator, path);
    if (hold.held_) taken.share(key, hold.held_);
    return hold;
}

const FolderLock* OutputFolder::lock() const { return is_rank_0_ ? &held_->lock : nullptr; }
FolderHistory* OutputFolder::history() const { return is_rank_0_ ? &held_->history : nullptr; }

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
