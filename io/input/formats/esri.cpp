// Esri's ASCII raster: a header of keys and numbers, and then the rows from the north.

#include <cmath>
#include <map>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <halogen/io/input/formats/stored_array.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {
namespace {

class EsriArray final : public StoredArray {
public:
    explicit EsriArray(const InputRequest& request)
        : StoredArray(request.path), file_(request.path) {
        refuse_any_dataset(request);
        type = "text";
        read_header();
        axes = {axis('y', "nrows"), axis('x', "ncols")};
        axes[1].chunk = axes[1].length;
        const Index bytes = file_bytes(request.path), cells = axes[0].length * axes[1].length;
        if (cells > bytes * (file_.is_compressed() ? best_deflate_ratio : 1) / 2)
            refuse(fmt::format("is truncated: {} bytes cannot hold {}x{} numbers", bytes,
                               axes[1].length, axes[0].length));
        const double none = header_.emplace("nodata_value", -9999).first->second;
        // The header and the cells may give a float with different digits, above all the lowest.
        for (const double mark : {none, double{static_cast<float>(none)}})
            encoding.missing.push_back({mark, "NODATA_value"});
        if (none < -3.4e38) encoding.least = {-3.4e38, "NODATA_value"};
    }

    InputValues read(const Region& region) override {
        const Index width = axes[1].length;
        std::vector<double> values;
        values.reserve(product(region.count));
        for (Index row = region.start[0]; row < region.start[0] + region.count[0]; ++row) {
            const Index first = row * width + region.start[1];
            const Index mark = std::min(first / marked_every, std::ssize(marks_) - 1);
            if (first < next_ || mark * marked_every > next_) {
                file_.seek(marks_[mark]);
                next_ = mark * marked_every;
            }
            while (next_ < first) word();
            while (next_ < first + region.count[1]) values.push_back(value());
            if (row + 1 < axes[0].length) continue;
            while (next_ < (row + 1) * width) word();
            // An old editor's mark for the end of a file.
            if (const std::string_view more = file_.word(); !more.empty() && more != "\x1A")
                refuse(
                    fmt::format("has more than the {}x{} numbers of its header", width, row + 1));
        }
        return values;
    }

private:
    static constexpr Index marked_every = 1 << 14;

    void read_header() {
        constexpr std::string_view keys =
            " ncols nrows xllcorner yllcorner xllcenter yllcenter cellsize dx dy nodata_value ";
        for (marks_ = {file_.position()};; marks_ = {file_.position()}) {
            const std::string key = boost::to_lower_copy(std::string(file_.word()));
            if (!is_among(keys, key)) break;
            const auto number = number_in(file_.word());
            if (!number || !header_.emplace(key, *number).second)
                refuse(fmt::format("needs one number for {} in its header", key));
        }
        file_.seek(marks_[0]);
    }

    InputAxis axis(char role, const std::string& count) {
        const double length = header_[count];
        if (!(length >= 1 && length <= max_axis) || length != std::floor(length))
            refuse(fmt::format("needs {} in its header, from 1 to {}", count, max_axis));
        const std::string name(1, role);
        InputAxis found{static_cast<Index>(length), name, role, role == 'y'};
        const double step = header_[header_.contains("d" + name) ? "d" + name : "cellsize"];
        const double lowest = header_.contains(name + "llcenter")
                                  ? header_[name + "llcenter"]
                                  : header_[name + "llcorner"] + step / 2;
        if (step > 0 && role == 'x') found.space_evenly(lowest, step);
        if (step > 0 && role == 'y') found.space_evenly(lowest + (length - 1) * step, -step);
        return found;
    }

    std::string_view word() {
        if (next_ == std::ssize(marks_) * marked_every) marks_.push_back(file_.position());
        const std::string_view found = file_.word();
        if (found.empty())
            refuse(fmt::format("is truncated: it has {} numbers, and its header says {}x{}", next_,
                               axes[1].length, axes[0].length));
        ++next_;
        return found;
    }

    double value() {
        const std::string_view text = word();
        const auto number = number_in(text);
        if (!number)
            refuse(fmt::format("has '{:.40}' for a number, in row {} and column {}", text,
                               (next_ - 1) / axes[1].length + 1, (next_ - 1) % axes[1].length + 1));
        return *number;
    }

    TextFile file_;
    std::map<std::string, double> header_;
    std::vector<Index> marks_;  ///< Where each `marked_every`th number starts.
    Index next_ = 0;            ///< The number that the file is at.
};

}  // namespace

const InputFormat esri_format{"Esri ASCII", open_as<EsriArray>};

}  // namespace halogen::detail
