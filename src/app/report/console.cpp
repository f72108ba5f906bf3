#include <cmath>
#include <cstdio>
#include <utility>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <halogen/app/report/console.hpp>
#include <halogen/core/notebook.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/core/text.hpp>

namespace halogen::detail {
namespace {

/// A full disk under the log is no reason to end a run, so failures are ignored.
void put(std::FILE* stream, const std::string& text) {
    std::fputs(text.c_str(), stream);
    std::fflush(stream);
}

std::string with_prefix(double value, const char* unit) {
    constexpr double rounds_to_1000 = 999.5;
    const std::string_view prefixes = " kMGTPE";
    std::size_t power = 0;
    for (; value >= rounds_to_1000 && power + 1 < prefixes.size(); ++power) value /= 1000;
    return fmt::format("{:.3g} {}{}", value, prefixes.substr(power, power == 0 ? 0 : 1), unit);
}

}  // namespace

// Under mpirun, standard output always looks like a terminal, even if it goes to a file. Standard
// error does not, so both are tested.
Console::Console(std::string program, bool is_rank_0, bool quiet, RenamedFlags renamed)
    : program_(std::move(program)),
      renamed_(std::move(renamed)),
      speaks_(is_rank_0),
      quiet_(quiet),
      on_terminal_(isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0) {}

bool Console::is_watched() const { return on_terminal_ || process_wide<Notebook>().is_open(); }

void Console::say(const std::string& line) {
    if (!quiet_) answer(with_typed_names(line, renamed_));
}

void Console::answer(const std::string& line) {
    clear_status();
    if (speaks_) put(stdout, line + "\n");
}

void Console::warn(const std::string& line) {
    clear_status();
    if (speaks_)
        put(stderr, fmt::format("{}: {}\n", program_, with_typed_names(abridged(line), renamed_)));
}

void Console::status(const std::string& line, double share) {
    if (!is_watched()) return say(line);
    if (!speaks_ || quiet_) return;
    has_status_ = true;
    if (const auto show = process_wide<Notebook>().show_progress) return show(line, share);
    // A line that wraps cannot be replaced.
    winsize window{};
    const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    put(stdout, "\r" + line.substr(0, known ? window.ws_col - 1 : 79) + "\033[K");
}

void Console::clear_status() {
    if (!std::exchange(has_status_, false)) return;
    if (const auto show = process_wide<Notebook>().show_progress) return show("", 0);
    put(stdout, "\r\033[K");
}

std::string duration_text(double seconds) {
    constexpr double minute = 60, hour = 3600, day = 24 * hour;
    if (seconds < 0.1) return fmt::format("{:.3g} ms", seconds * 1000);
    if (seconds < 10) return fmt::format("{:.2f} s", seconds);
    seconds = std::round(seconds);
    if (seconds < minute) return fmt::format("{} s", seconds);
    if (seconds < hour)
        return fmt::format("{} min {:02.0f} s", std::floor(seconds / minute),
                           std::fmod(seconds, minute));
    if (seconds >= 4 * day) return fmt::format("{:.0f} days", seconds / day);
    return fmt::format("{} h {:02.0f} min", std::floor(seconds / hour),
                       std::floor(std::fmod(seconds, hour) / minute));
}

std::string rate_text(double rate) { return with_prefix(rate, "cell/s"); }
std::string bytes_text(double bytes) { return with_prefix(bytes, "B"); }

}  // namespace halogen::detail
