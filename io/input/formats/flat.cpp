// Numbers that follow each other in a file: NumPy's .npy format, versions 1 to 3, as
// numpy.lib.format describes it; and raw files, which the user describes.

#include <charconv>
#include <cstring>
#include <fstream>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <halogen/io/input/formats/stored_array.hpp>

namespace halogen::detail {
namespace {

std::optional<ScalarType> type_named(std::string_view name) {
    for (int i = 0; i <= static_cast<int>(ScalarType::f16); ++i)
        if (type_name(static_cast<ScalarType>(i)) == name) return static_cast<ScalarType>(i);
    return std::nullopt;
}

std::vector<std::string> raw_words(const std::string& dataset) {
    std::vector<std::string> words;
    return boost::split(words, boost::erase_all_copy(boost::to_lower_copy(dataset), " "),
                        boost::is_any_of(","));
}

class FlatArray : public StoredArray {
public:
    explicit FlatArray(const std::string& path)
        : StoredArray(path), file_(path, std::ios::binary) {}

    InputValues read(const Region& region) override {
        const Index count = product(region.count) * (is_complex ? 2 : 1);
        std::vector<char> bytes = read_bytes(region);
        if (is_big_ != (std::endian::native == std::endian::big))
            for (auto item = bytes.begin(); item != bytes.end(); item += real_bytes())
                std::reverse(item, item + real_bytes());
        if (stored_) return widened(*stored_, bytes.data(), count);
        std::vector<long double> values(count);
        std::memcpy(values.data(), bytes.data(), bytes.size());
        return std::vector<double>(values.begin(), values.end());
    }

protected:
    Index real_bytes() const { return stored_ ? size_of(*stored_) : Index{sizeof(long double)}; }
    Index item_bytes() const { return real_bytes() * (is_complex ? 2 : 1); }

    /// Takes the shape as users know it, and gives the bytes that it needs.
    Index set_shape(const Lengths& shape) {
        auto bytes = static_cast<double>(item_bytes());
        for (const Index length : shape) {
            axes.insert(by_columns ? axes.begin() : axes.end(), {length});
            bytes *= static_cast<double>(length);
        }
        if (bytes > 0x1p53)
            refuse(fmt::format("has shape {}, too large for any grid", shape_text(shape)));
        type = stored_ ? type_name(*stored_) : "longdouble";
        return static_cast<Index>(bytes);
    }

    std::ifstream file_;
    Index data_start_ = 0;
    std::optional<ScalarType> stored_;  ///< None for long double.
    bool is_big_ = false;

private:
    std::vector<char> read_bytes(Region part) {
        std::vector<char> bytes(product(part.count) * item_bytes());
        Lengths stride(axes.size());
        Index step = item_bytes(), start = data_start_, run = item_bytes();
        for (auto k = std::ssize(axes) - 1; k >= 0; --k) {
            stride[k] = step;
            start += part.start[k] * step;
            // Items that follow each other in the file are read at once.
            if (run == step) run *= std::exchange(part.count[k], 1);
            step *= axes[k].length;
        }
        char* next = bytes.data();
        for_each_offset(part.count, stride, start, [&](Index offset) {
            if (!file_.seekg(offset).read(std::exchange(next, next + run), run))
                refuse("could not be read to its end");
        });
        return bytes;
    }
};

class NpyArray final : public FlatArray {
public:
    explicit NpyArray(const InputRequest& request) : FlatArray(request.path) {
        refuse_any_dataset(request);
        const std::string header = read_header();
        const std::string_view order = entry(header, "fortran_order");
        by_columns = order.starts_with("True");
        if (!by_columns && !order.starts_with("False")) refuse("has a damaged .npy header");
        parse_type(entry(header, "descr"), request.takes_complex);
        const Lengths shape = parse_shape(entry(header, "shape"));
        const Index needed = set_shape(shape), held = file_bytes(request.path) - data_start_;
        if (held < needed)
            refuse(fmt::format("is truncated: its shape {} needs {} bytes of data, and it has {}",
                               shape_text(shape), needed, held));
    }

private:
    /// The text that follows a key in the header, which is a Python dictionary without its spaces.
    static std::string_view entry(std::string_view header, std::string_view key) {
        const std::string start = fmt::format("'{}':", key);
        const auto at = header.find(start);
        return at == std::string_view::npos ? "" : header.substr(at + start.size());
    }

    std::string read_header() {
        constexpr std::uint32_t max_header_bytes = 1 << 16;
        unsigned char lead[12]{};
        if (!file_.read(reinterpret_cast<char*>(lead), sizeof lead)) refuse("is truncated");
        const int version = lead[6];
        if (version < 1 || version > 3)
            refuse(fmt::format("is .npy version {}, and only 1 to 3 are known", version));
        const int start = version == 1 ? 10 : 12;
        std::uint32_t length = 0;
        for (int i = start - 1; i >= 8; --i) length = length << 8 | lead[i];
        if (length > max_header_bytes) refuse("has a damaged .npy header");
        std::string header(length, ' ');
        if (!file_.seekg(start).read(header.data(), length)) refuse("is truncated");
        data_start_ = start + Index{length};
        // Bytes that have been added to the header would shift all the data.
        const bool has_newline = header.ends_with('\n');
        std::erase_if(header, boost::is_space());
        if (!has_newline || !header.ends_with('}')) refuse("has a damaged .npy header");
        std::replace(header.begin(), header.end(), '"', '\'');
        return header;
    }

    void parse_type(std::string_view text, bool takes_complex) {
        if (text.starts_with('[')) refuse("holds records: save one of their members");
        if (!text.starts_with('\'')) refuse("has a damaged .npy header");
        const std::string_view descr = text.substr(1, text.find('\'', 1) - 1);
        is_big_ = descr.starts_with('>') ||
                  (!descr.starts_with('<') && std::endian::native == std::endian::big);
        const auto code = descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
        for (int i = 0; i <= static_cast<int>(ScalarType::f16); ++i)
            if (const auto one = static_cast<ScalarType>(i);
                code == fmt::format("{}{}", type_name(one).front(), size_of(one)))
                stored_ = one;
        is_complex = takes_complex && (code == "c8" || code == "c16");
        if (is_complex) stored_ = code == "c8" ? ScalarType::f32 : ScalarType::f64;
        if (!stored_ && code != fmt::format("f{}", sizeof(long double)))
            refuse(fmt::format("holds {} ('{:.20}'), not real numbers",
                               code.starts_with('c') ? "complex numbers" : "other data", descr));
    }

    Lengths parse_shape(std::string_view text) const {
        if (!text.starts_with('(')) refuse("has a damaged .npy header");
        text.remove_prefix(1);
        Lengths shape;
        while (!text.starts_with(')')) {
            const auto [end, error] =
                std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
            if (error != std::errc{} || shape.back() < 0) refuse("has a damaged .npy header");
            text.remove_prefix(end - text.data());
            if (text.starts_with('L')) text.remove_prefix(1);  // Written by Python 2.
            if (text.starts_with(',')) text.remove_prefix(1);
        }
        return shape;
    }
};

class RawArray final : public FlatArray {
public:
    explicit RawArray(const InputRequest& request) : FlatArray(request.path) {
        Lengths shape;
        bool has_order = false;
        for (const std::string& word : raw_words(request.dataset)) {
            if (type_named(word)) {
                stored_ = type_named(word);
            } else if (word == "little" || word == "big") {
                has_order = true;
                is_big_ = word == "big";
            } else if (word == "columns") {
                by_columns = true;
            } else {
                if (!shape.empty()) refuse_description();
                shape = parse_size(word);
            }
        }
        if (shape.empty() || (!has_order && item_bytes() > 1)) refuse_description();
        const Index needed = set_shape(shape), held = file_bytes(request.path);
        if (needed != held)
            refuse(fmt::format("has {} bytes, but {} needs {}", held, request.dataset, needed));
    }

private:
    [[noreturn]] void refuse_description() const {
        refuse(
            "needs a type, a byte order and a size, as in FILE:float32,little,481x141; other types "
            "are float64, int16 or uint8");
    }

    Lengths parse_size(const std::string& text) const {
        std::vector<std::string> parts;
        Lengths shape;
        for (const std::string& part : boost::split(parts, text, boost::is_any_of("x"))) {
            const auto length = Scalar::parse(ScalarType::u32, part);
            if (!length) refuse_description();
            shape.insert(shape.begin(), static_cast<Index>(length->value()));
        }
        return shape;
    }
};

}  // namespace

bool describes_raw_file(const std::string& dataset) {
    const std::vector<std::string> words = raw_words(dataset);
    return words.size() > 1 &&
           std::ranges::any_of(words, [](auto& word) { return type_named(word).has_value(); });
}

const InputFormat npy_format{".npy", open_as<NpyArray>}, raw_format{"raw", open_as<RawArray>};

}  // namespace halogen::detail
