// netCDF-C reads zeros past the end of a classic file, and believes any count in its header. So
// this walks the header first, as the "File Format Specifications" of its user guide lay it out.

#include <array>
#include <cmath>
#include <fstream>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/input/formats/stored_array.hpp>

namespace halogen::detail {
namespace {

class ClassicHeader {
public:
    explicit ClassicHeader(const std::string& path)
        : path_(path),
          file_(path, std::ios::binary),
          bytes_(static_cast<double>(file_bytes(path))) {
        version_ = static_cast<int>(number(4)) & 255;
    }

    void check() {
        const double records = count();
        std::vector<double> lengths;
        list([&] { lengths.push_back(count()); });
        attributes();
        double end = 0, first_record_end = 0, record_bytes = 0, padded_bytes = 0;
        int record_variables = 0;
        list([&] {
            double size = 1;
            bool has_records = false;
            for (int rank = bounded(count(), 1024); rank > 0; --rank) {
                const double length = lengths[bounded(count(), std::ssize(lengths) - 1)];
                has_records = has_records || length == 0;
                size *= std::max(length, 1.);
            }
            attributes();
            size *= type_bytes();
            count();
            double& furthest = has_records ? first_record_end : end;
            furthest = std::max(furthest, number(version_ == 1 ? 4 : 8) + size);
            if (!has_records) return;
            ++record_variables;
            record_bytes = size;
            padded_bytes += padded(size);
        });
        if (record_variables > 1) record_bytes = padded_bytes;
        if (records > 0) end = std::max(end, first_record_end + (records - 1) * record_bytes);
        if (end > bytes_)
            throw InputError(fmt::format(
                "{} is truncated: its header needs {} bytes, and it has {}", path_, end, bytes_));
    }

private:
    [[noreturn]] void refuse() const {
        throw InputError(path_ + " has a truncated or damaged netCDF header");
    }

    static double padded(double bytes) { return 4 * std::ceil(bytes / 4); }
    int bounded(double value, Index most) const {
        if (value > static_cast<double>(most)) refuse();
        return static_cast<int>(value);
    }

    double number(int bytes) {
        double value = 0;
        for (int i = 0; i < bytes; ++i) value = 256 * value + file_.get();
        if (!file_) refuse();
        return value;
    }
    double count() { return number(version_ == 5 ? 8 : 4); }
    double type_bytes() {
        constexpr std::array sizes{0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
        const int bytes = sizes[bounded(number(4), version_ == 5 ? 11 : 6)];
        if (bytes == 0) refuse();
        return bytes;
    }
    void skip(double bytes) {
        constexpr Index most = 1 << 26;
        file_.ignore(bounded(padded(bytes), most));
    }

    /// Of items that each start with a name.
    void list(const std::function<void()>& rest) {
        number(4);
        for (int left = bounded(count(), 1 << 20); left > 0; --left) {
            skip(bounded(count(), 256));
            rest();
        }
    }
    void attributes() {
        list([&] {
            const double each = type_bytes();
            skip(each * count());
        });
    }

    std::string path_;
    std::ifstream file_;
    double bytes_;
    int version_ = 1;
};

}  // namespace

void check_classic_netcdf(const std::string& path) { ClassicHeader(path).check(); }

}  // namespace halogen::detail
