#include <csignal>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/folder/steering.hpp>

#include "commands.hpp"
#include "reports.hpp"
#include "terminal.hpp"

namespace halogen::tool {
namespace {

volatile std::sig_atomic_t interrupted = 0;

/// "set a=1 b=2 snapshot" is three requests. Throws InputError before any is sent.
std::vector<SteeredRequest> requests_in(const std::vector<std::string>& words) {
    const auto assigns = [&](std::size_t i) {
        return i < words.size() && words[i].find('=') != std::string::npos;
    };
    std::vector<SteeredRequest> requests;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (words[i] == "set" && assigns(i + 1)) continue;
        const bool bare = assigns(i) && !words[i].starts_with("set ");
        requests.push_back({bare ? "set " + words[i] : words[i]});
        detail::SteeringRequest::parse(requests.back().request);
    }
    return requests;
}

}  // namespace

void steer(const std::string& folder, const std::vector<std::string>& words, double seconds,
           bool json) {
    if (!(seconds > 0)) throw InputError("--wait must be more than 0 seconds");
    std::vector<SteeredRequest> requests = requests_in(words);
    // So that a request which the user gives up on is withdrawn.
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        std::signal(signal, [](int) { interrupted = 1; });
    for (auto& [request, step] : requests) {
        if (interrupted != 0) throw Error(fmt::format("interrupted before '{}' was sent", request));
        step = detail::steer(folder, request, std::chrono::duration<double>(seconds),
                             [] { return interrupted != 0; });
        if (!json) say(fmt::format("{}: accepted at step {}", request, step));
    }
    if (json) print_json(requests);
}

}  // namespace halogen::tool
