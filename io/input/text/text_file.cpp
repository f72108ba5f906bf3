#include <cerrno>
#include <charconv>
#include <cstring>
#include <utility>

#include <fmt/format.h>
#include <zlib.h>

#include <halogen/core/error.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {

TextFile::TextFile(std::string path)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rb"), gzclose) {
    if (!file_) throw InputError(fmt::format("cannot read {}: {}", path_, std::strerror(errno)));
    if (refill() && buffer_.starts_with("\xEF\xBB\xBF")) next_ = 3;
}

bool TextFile::refill() {
    constexpr unsigned block = 1 << 16;
    buffer_.erase(0, std::exchange(next_, 0));
    const std::size_t held = buffer_.size();
    buffer_.resize(held + block);
    const int count = gzread(file_.get(), &buffer_[held], block);
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status != Z_OK)
        throw InputError(fmt::format(
            "cannot read {}: {}", path_,
            status == Z_ERRNO ? std::strerror(errno) : "it is a truncated or damaged gzip file"));
    buffer_.resize(held + count);
    return count > 0;
}

template <class Ends>
std::string_view TextFile::until(Ends ends) {
    constexpr std::size_t longest = 1024;
    std::size_t length = 0;
    while (length < longest && (next_ + length < buffer_.size() || refill()) &&
           !ends(buffer_[next_ + length]))
        ++length;
    next_ += length;
    return std::string_view(buffer_).substr(next_ - length, length);
}

std::string_view TextFile::word() {
    while ((next_ < buffer_.size() || refill()) && is_blank(buffer_[next_])) ++next_;
    return until([](char c) { return is_blank(c); });
}

std::string_view TextFile::rest_of_line() {
    return until([](char c) { return c == '\n' || c == '\r'; });
}

std::string TextFile::rest(int limit, const std::string& kind) {
    while (refill())
        if (buffer_.size() > std::size_t{1} * limit << 20)
            throw InputError(
                fmt::format("{} is over the limit of {} MiB for {}", path_, limit, kind));
    if (buffer_.find('\0') != std::string::npos)
        throw InputError(fmt::format("{} is not UTF-8 or ASCII text", path_));
    return std::exchange(buffer_, {});
}

bool TextFile::is_compressed() const { return gzdirect(file_.get()) == 0; }

bool is_among(std::string_view words, std::string_view word) {
    return !word.empty() && words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

std::optional<double> number_in(std::string_view word) {
    if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
    double value = 0;
    const auto [end, failure] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (failure == std::errc() && end == word.data() + word.size()) return value;
    if (std::ranges::count(word, ',') != 1 || word.ends_with(',')) return std::nullopt;
    std::string with_point(word);
    std::ranges::replace(with_point, ',', '.');
    return number_in(with_point);
}

}  // namespace halogen::detail
