#include <array>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <halogen/core/error.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/io/folder/output_folder.hpp>
#include <halogen/io/folder/pending_file.hpp>

namespace halogen::detail {

namespace fs = std::filesystem;

class OutputFolder::Lock {
public:
    /// Throws Error with the reason.
    explicit Lock(const fs::path& folder) {
        const PendingFile trial(folder / "trial");
        descriptor_ = open((folder / ".halogen.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (descriptor_ < 0) throw Error(std::generic_category().message(errno));
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() { close(descriptor_); }

    /// Throws Error, naming the holder. A file system that has no locks lets every job in.
    void take() const {
        // The ranks of a job that was killed just now take a moment to die.
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
        while (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            if (std::chrono::steady_clock::now() > deadline)
                throw Error(fmt::format("another job is using it{}", holder()));
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
        // Only for the other job's message, so a failure costs nothing.
        const std::string self = fmt::format("process {} on {}\n", getpid(), host_name());
        [[maybe_unused]] const auto written = pwrite(descriptor_, self.data(), self.size(), 0);
    }

private:
    std::string holder() const {
        std::array<char, 256> bytes{};
        if (pread(descriptor_, bytes.data(), bytes.size() - 1, 0) <= 0) return "";
        const std::string_view text(bytes.data());
        return fmt::format(" ({})", text.substr(0, text.find('\n')));
    }

    int descriptor_ = -1;
};

bool OutputFolder::is_held(const std::string& path) {
    const int descriptor = open((path + "/.halogen.lock").c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    const bool held = flock(descriptor, LOCK_SH | LOCK_NB) != 0;
    close(descriptor);
    return held;
}

OutputFolder::OutputFolder(const Communicator& communicator, const std::string& path) {
    auto& held = process_wide<SharedByKey<fs::path, Lock>>();

    // The rank that took the lock for another communicator need not be this one's rank 0.
    std::error_code failure;
    const fs::path key = fs::weakly_canonical(fs::absolute(path, failure) / "lock", failure);
    lock_ = held.find(key);
    if (communicator.reduce(lock_ ? 1 : 0, MPI_MAX) == 1) return;

    const std::string reason = communicator.broadcast([&]() -> std::string {
        if (communicator.rank() != 0) return "";
        try {
            fs::create_directories(path, failure);
            if (failure) return failure.message();
            lock_ = std::make_shared<Lock>(path);
            lock_->take();
            remove_temporaries(path);
        } catch (const Error& error) {
            return error.what();
        }
        held.share(key, lock_);
        return "";
    }());
    if (!reason.empty())
        throw InputError(fmt::format("cannot write to the output folder '{}': {}", path, reason));
}

}  // namespace halogen::detail
