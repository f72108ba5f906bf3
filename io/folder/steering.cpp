#include <algorithm>
#include <filesystem>
#include <fstream>
#include <thread>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/model/schema.hpp>
#include <halogen/io/folder/folder_lock.hpp>
#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/folder/steering.hpp>

namespace halogen::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_letter_bytes = 4096;
constexpr std::string_view accepted = "accepted ", refused = "refused ";

std::string box_of(const std::string& folder) { return folder + "/.steer/"; }

std::string read_letter(const std::string& path) {
    std::string text(max_letter_bytes, '\0');
    std::ifstream file(path, std::ios::binary);
    text.resize(file.read(text.data(), std::ssize(text)).gcount());
    return text;
}

bool present(const std::string& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

/// Whether it was this call that removed the file.
bool discard(const std::string& path) {
    std::error_code ignored;
    return fs::remove(path, ignored);
}

void answer(const std::string& stem, const std::string& text) {
    try {
        replace_file(stem + ".answer", text);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the sender says that none came.
    }
    discard(stem + ".taken");
}

Index take_answer(const std::string& stem, const std::string& request) {
    const std::string text = read_letter(stem + ".answer");
    discard(stem + ".answer");
    if (text.starts_with(refused))
        throw InputError(
            fmt::format("the job refused '{}': {}", request, text.substr(refused.size())));
    const auto step = text.starts_with(accepted)
                          ? Scalar::parse(ScalarType::i64, text.substr(accepted.size()))
                          : std::nullopt;
    if (!step) throw Error(fmt::format("the job's answer to '{}' cannot be read", request));
    return static_cast<Index>(step->value());
}

}  // namespace

SteeringRequest SteeringRequest::parse(const std::string& text) {
    if (text == "snapshot") return {Action::snapshot};
    if (text == "checkpoint") return {Action::checkpoint};
    if (text == "stop") return {Action::stop};
    constexpr std::string_view set = "set ";
    const auto equals = text.find('=');
    if (!text.starts_with(set) || equals == std::string::npos || equals == set.size() ||
        equals + 1 == text.size() || text.size() >= max_letter_bytes)
        throw InputError(fmt::format(
            "'{:.80}' is no request: use set NAME=VALUE, snapshot, checkpoint or stop", text));
    return {Action::set, text.substr(set.size(), equals - set.size()), text.substr(equals + 1)};
}

SteeringInbox::SteeringInbox(const std::string& folder) : box_(box_of(folder)) {
    std::error_code ignored;
    fs::remove_all(folder + "/.steer", ignored);
}

std::vector<SteeringInbox::Letter> SteeringInbox::take() const {
    std::vector<std::string> ids;
    std::error_code failure;
    for (fs::directory_iterator entry(box_, failure), end; !failure && entry != end;
         entry.increment(failure))
        if (entry->path().extension() == ".request") ids.push_back(entry->path().stem());
    std::sort(ids.begin(), ids.end());

    std::vector<Letter> letters;
    for (const std::string& id : ids) {
        const std::string stem = box_ + id;
        fs::rename(stem + ".request", stem + ".taken", failure);
        if (failure) continue;
        const Letter letter{id, read_letter(stem + ".taken")};
        try {
            SteeringRequest::parse(letter.text);
            letters.push_back(letter);
        } catch (const InputError& error) {
            refuse(letter, error.what());
        }
    }
    return letters;
}

void SteeringInbox::accept(const Letter& letter, Index step) const {
    answer(box_ + letter.id, fmt::format("{}{}", accepted, step));
}

void SteeringInbox::refuse(const Letter& letter, const std::string& reason) const {
    answer(box_ + letter.id, fmt::format("{}{}", refused, reason));
}

Index steer(const std::string& folder, const std::string& text,
            std::chrono::duration<double> patience, const std::function<bool()>& interrupted) {
    using namespace std::chrono;
    SteeringRequest::parse(text);
    if (!FolderLock::is_held(folder)) throw Error(fmt::format("no job is running in {}", folder));
    std::error_code reported_by_the_write;
    fs::create_directory(box_of(folder), reported_by_the_write);
    const std::string stem =
        fmt::format("{}{:020}-{}", box_of(folder), system_clock::now().time_since_epoch().count(),
                    unique_token());
    replace_file(stem + ".request", text);

    for (const auto start = steady_clock::now();; std::this_thread::sleep_for(20ms)) {
        // In the order in which a job moves on, so that an answer is never missed.
        const bool running = FolderLock::is_held(folder);
        const bool open = present(stem + ".request") || present(stem + ".taken");
        if (present(stem + ".answer")) return take_answer(stem, text);
        if (running && open && steady_clock::now() - start < patience && !interrupted()) continue;

        const std::string cause = running ? "did not answer" : "ended before it answered";
        if (discard(stem + ".request"))
            throw Error(fmt::format("the job {}, so '{}' is withdrawn", cause, text));
        const bool taken = present(stem + ".taken");
        if (present(stem + ".answer")) return take_answer(stem, text);
        throw Error(taken
                        ? fmt::format("the job took '{}', but {}", text, cause)
                        : fmt::format("no answer came to '{}', and it is no longer waiting", text));
    }
}

}  // namespace halogen::detail
