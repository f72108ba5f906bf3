#pragma once

// Text, which may be compressed with gzip, and may start with a byte order mark. Failures throw
// InputError.

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <halogen/core/geometry/coord.hpp>

struct gzFile_s;

namespace halogen::detail {

class TextFile {
public:
    explicit TextFile(std::string path);

    /// Up to the next blank, but at most 1024 bytes; empty at the end. Valid until the next call.
    std::string_view word();
    /// The rest of the line, likewise.
    std::string_view rest_of_line();
    /// All that is left. `limit` is in MiB.
    std::string rest(int limit, const std::string& kind);

    bool is_compressed() const;

private:
    /// Drops what lies before `next_`, and reads more. False at the end.
    bool refill();
    template <class Ends>
    std::string_view until(Ends ends);

    std::string path_, buffer_;
    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
    std::size_t next_ = 0;
};

constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Each of `words` has a space before and after it.
bool is_among(std::string_view words, std::string_view word);

/// With a decimal point or comma, NaN and infinity included.
std::optional<double> number_in(std::string_view word);

}  // namespace halogen::detail
