// NumPy's .npy format, versions 1 to 3, as numpy.lib.format describes it.

#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <utility>

#include <fmt/format.h>

#include <halogen/io/input/input_array.hpp>

namespace halogen::detail {
namespace {

constexpr std::uint32_t max_header_bytes = 1 << 16;

/// The text that follows a key in the header, which is a Python dictionary without its spaces.
std::string_view entry(std::string_view header, std::string_view key) {
    const std::string start = fmt::format("'{}':", key);
    const auto at = header.find(start);
    return at == std::string_view::npos ? "" : header.substr(at + start.size());
}

double from_half(std::uint16_t bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
    return bits >> 15 ? -size : size;
}

template <class Stored, class Wide>
std::vector<Wide> widen(const std::vector<char>& bytes) {
    std::vector<Wide> values(bytes.size() / sizeof(Stored));
    for (std::size_t i = 0; i < values.size(); ++i) {
        Stored value;
        std::memcpy(&value, &bytes[i * sizeof value], sizeof value);
        if constexpr (std::is_integral_v<Stored> && std::is_floating_point_v<Wide>)
            values[i] = from_half(value);
        else
            values[i] = static_cast<Wide>(+value);
    }
    return values;
}

/// Calls `visit` with start + sum of index[k] * stride[k] for each index below `count`, the last
/// fastest.
template <class Visit>
void for_each_offset(const std::vector<std::uint64_t>& count,
                     const std::vector<std::uint64_t>& stride, std::uint64_t start, Visit visit) {
    std::vector<std::uint64_t> index(count.size());
    for (bool more = true; more;) {
        visit(start);
        more = false;
        for (auto k = std::ssize(count) - 1; k >= 0 && !more; --k) {
            start += stride[k];
            more = ++index[k] < count[k];
            if (!more) start -= std::exchange(index[k], 0) * stride[k];
        }
    }
}

class NpyInput : public InputArray {
public:
    explicit NpyInput(const InputRequest& request)
        : InputArray(request), file_(request.path, std::ios::binary) {
        if (!request.dataset.empty())
            refuse(fmt::format("holds one array, and no dataset '{}'", request.dataset));
        const std::string header = read_header();
        const std::string_view order = entry(header, "fortran_order");
        fortran_ = order.starts_with("True");
        if (!fortran_ && !order.starts_with("False")) refuse("has a damaged .npy header");
        parse_type(entry(header, "descr"));
        parse_shape(entry(header, "shape"));

        const Index needed = Box{{}, size()}.count() * request.field.components * item_bytes_;
        const Index held = file_.seekg(0, std::ios::end).tellg() - data_start_;
        if (held < needed)
            refuse(fmt::format("is truncated: its shape {} needs {} bytes of data, and it has {}",
                               shape_text(shape()), needed, held));
    }

    Coord grain() const override {
        if (!fortran_ || request_.dims == 1) return {1, 1, 1};
        return {1, size().y, size().z};
    }

    InputValues read(const Box& box) override {
        std::vector<char> bytes = read_as_stored(region(box));
        if (swapped_)
            for (auto item = bytes.begin(); item != bytes.end(); item += item_bytes_)
                std::reverse(item, item + item_bytes_);
        InputValues values = widen_(bytes);
        if (fortran_) std::visit([&](auto& v) { to_c_order(v, region(box).count); }, values);
        return values;
    }

private:
    std::string read_header() {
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
        std::erase_if(header, [](char c) { return c <= ' ' || c > '~'; });
        std::replace(header.begin(), header.end(), '"', '\'');
        return header;
    }

    template <class Stored, class Wide>
    void accept(std::string_view type, char kind) {
        if (type != fmt::format("{}{}", kind, sizeof(Stored))) return;
        item_bytes_ = sizeof(Stored);
        widen_ = [](const std::vector<char>& bytes) {
            return InputValues(widen<Stored, Wide>(bytes));
        };
    }

    void parse_type(std::string_view text) {
        if (text.starts_with('[')) refuse("holds records: save one of their members");
        if (!text.starts_with('\'')) refuse("has a damaged .npy header");
        const std::string_view descr = text.substr(1, text.find('\'', 1) - 1);
        swapped_ = descr.starts_with(std::endian::native == std::endian::little ? '>' : '<');
        const auto type = descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
        accept<std::uint8_t, std::int64_t>(type, 'b');
        accept<std::int8_t, std::int64_t>(type, 'i');
        accept<std::int16_t, std::int64_t>(type, 'i');
        accept<std::int32_t, std::int64_t>(type, 'i');
        accept<std::int64_t, std::int64_t>(type, 'i');
        accept<std::uint8_t, std::int64_t>(type, 'u');
        accept<std::uint16_t, std::int64_t>(type, 'u');
        accept<std::uint32_t, std::int64_t>(type, 'u');
        accept<std::uint64_t, std::uint64_t>(type, 'u');
        accept<std::uint16_t, double>(type, 'f');
        accept<float, double>(type, 'f');
        accept<double, double>(type, 'f');
        accept<long double, double>(type, 'f');
        if (item_bytes_ == 0)
            refuse(fmt::format("holds {} ('{:.20}'), not real numbers",
                               type.starts_with('c') ? "complex numbers" : "other data", descr));
    }

    void parse_shape(std::string_view text) {
        if (!text.starts_with('(')) refuse("has a damaged .npy header");
        text.remove_prefix(1);
        std::vector<std::uint64_t> shape;
        while (!text.starts_with(')')) {
            const auto [end, error] =
                std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
            if (error != std::errc{}) refuse("has a damaged .npy header");
            text.remove_prefix(end - text.data());
            if (text.starts_with('L')) text.remove_prefix(1);  // Written by Python 2.
            if (text.starts_with(',')) text.remove_prefix(1);
        }
        set_shape(std::move(shape));
    }

    /// The region's items in the file's order.
    std::vector<char> read_as_stored(Region part) {
        std::vector<std::uint64_t> whole = shape();
        if (fortran_)
            for (auto* axes : {&whole, &part.start, &part.count})
                std::reverse(axes->begin(), axes->end());
        std::vector<std::uint64_t> stride(whole.size());
        std::uint64_t step = item_bytes_, start = data_start_, run = item_bytes_;
        for (auto k = std::ssize(whole) - 1; k >= 0; --k) {
            stride[k] = step;
            start += part.start[k] * step;
            // Items that follow each other in the file are read at once.
            if (run == step) run *= std::exchange(part.count[k], 1);
            step *= whole[k];
        }
        std::vector<char> bytes;
        for_each_offset(part.count, stride, start, [&](std::uint64_t offset) {
            bytes.resize(bytes.size() + run);
            file_.seekg(static_cast<Index>(offset));
            if (!file_.read(&bytes[bytes.size() - run], static_cast<Index>(run)))
                refuse("could not be read to its end");
        });
        return bytes;
    }

    template <class T>
    static void to_c_order(std::vector<T>& values, const std::vector<std::uint64_t>& count) {
        std::vector<std::uint64_t> stride(count.size(), 1);
        for (std::size_t k = 1; k < count.size(); ++k) stride[k] = stride[k - 1] * count[k - 1];
        std::vector<T> ordered;
        ordered.reserve(values.size());
        for_each_offset(count, stride, 0, [&](std::uint64_t i) { ordered.push_back(values[i]); });
        values = std::move(ordered);
    }

    std::ifstream file_;
    std::streampos data_start_ = 0;
    int item_bytes_ = 0;
    bool fortran_ = false, swapped_ = false;
    InputValues (*widen_)(const std::vector<char>&) = nullptr;
};

}  // namespace

std::unique_ptr<InputArray> open_npy(const InputRequest& request) {
    return std::make_unique<NpyInput>(request);
}

}  // namespace halogen::detail
