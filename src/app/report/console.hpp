#pragma once

#include <string>

#include <halogen/app/report/renamed_flags.hpp>

namespace halogen::detail {

/// A program's standard output and error. Only rank 0 prints anything.
class Console {
public:
    Console(std::string program, bool is_rank_0, bool quiet, RenamedFlags renamed = {});
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;
    ~Console() { clear_status(); }

    /// Whether it is a terminal or a notebook, and not a log.
    bool is_watched() const;

    /// A line on standard output; `answer` prints it even with --quiet.
    void say(const std::string& line);
    void answer(const std::string& line);
    /// A line on standard error, abridged, after the program's name.
    void warn(const std::string& line);

    /// If watched, a line that the next one replaces, and otherwise as `say`. A notebook has a bar
    /// beside it for `share`.
    void status(const std::string& line, double share);
    void clear_status();

private:
    std::string program_;
    RenamedFlags renamed_;
    bool speaks_, quiet_, on_terminal_, has_status_ = false;
};

/// "0.25 s", "3 min 20 s", "2 h 05 min"
std::string duration_text(double seconds);
/// "1.25 Gcell/s", from cell updates a second.
std::string rate_text(double rate);
/// "1.25 GB"
std::string bytes_text(double bytes);

}  // namespace halogen::detail
