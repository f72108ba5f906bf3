#include <cmath>
#include <limits>

#include <fmt/format.h>

#include <halogen/io/input/raster/raster_array.hpp>

namespace halogen::detail {
namespace {

/// What `read` gives for a missing pixel.
template <class T>
constexpr T missing_pixel = std::is_floating_point_v<T> ? std::numeric_limits<T>::quiet_NaN()
                            : std::is_signed_v<T>       ? std::numeric_limits<T>::min()
                                                        : std::numeric_limits<T>::max();

bool is_no_data(double value, double mark) {
    // A mark for floats is often written with other digits than the pixels, above all the lowest.
    constexpr double nearly_lowest = -3.4e38;
    return value == mark ||
           (mark < nearly_lowest ? value < nearly_lowest : value == static_cast<float>(mark));
}

}  // namespace

RasterArray::RasterArray(const InputRequest& request, GdalFile file, std::vector<int> pages,
                         const TiffStack& stack)
    : StoredArray(request.path), first_(std::move(file)), pages_(std::move(pages)), stack_(stack) {
    type = first_.bands()[0].type;
    if (type.starts_with('c')) refuse("holds complex numbers");
    if (stack.times.length > 1) axes.push_back({stack.times.length, "time", 't'});
    if (stack.slices.length > 1) axes.push_back({stack.slices.length, "page"});
    row_axis_ = axes.size();
    axes.push_back({first_.size().y, "y", 'y', true, first_.block().y});
    axes.push_back({first_.size().x, "x", 'x', false, first_.block().x});
    choose_bands(request);
    place_on_map();

    bool is_scaled = false;
    const char* marker = alpha_bands_.empty() ? nullptr : "alpha band";
    for (const RasterBand& band : first_.bands()) {
        if (band.mask != nullptr && !pages_.empty())
            refuse("has masks and several pages: mark its missing cells with a no-data value");
        is_scaled = is_scaled || band.scale.value_or(1) != 1 || band.offset.value_or(0) != 0;
        if (band.mask != nullptr) marker = "mask";
        if (band.no_data && marker == nullptr) marker = "no-data value";
    }
    keeps_integers_ = type.ends_with("int64") && !is_scaled;
    const double mark = !keeps_integers_  ? missing_pixel<double>
                        : type == "int64" ? static_cast<double>(missing_pixel<std::int64_t>)
                                          : static_cast<double>(missing_pixel<std::uint64_t>);
    if (marker != nullptr) encoding.missing.push_back({mark, marker});
}

void RasterArray::choose_bands(const InputRequest& request) {
    const std::vector<RasterBand>& bands = first_.bands();
    // GDAL calls the last of any four bands of bytes alpha, so a user may ask for it as data.
    const bool wants_all = request.components == std::ssize(bands) ||
                           request.dataset == std::to_string(bands.size()) || bands.size() == 1;
    for (std::size_t band = 0; band < bands.size(); ++band)
        (bands[band].is_alpha && !wants_all ? alpha_bands_ : data_bands_).push_back(band);
    const Index count = stack_.channels.length * std::ssize(data_bands_);
    if (count == 0) refuse("has only alpha bands");
    if (request.dataset.empty()) {
        if (count > 1) axes.push_back({count, "band", 'c', false, count});
        return;
    }
    const auto band = Scalar::parse(ScalarType::u16, request.dataset);
    chosen_ = band ? static_cast<Index>(band->value()) - 1 : -1;
    if (chosen_ < 0 || chosen_ >= count)
        refuse(fmt::format("has no band '{}': they go from 1 to {}", request.dataset, count));
}

void RasterArray::place_on_map() {
    const auto transform = first_.transform();
    if (!transform) return;
    const auto [left, dx, x_by_row, top, y_by_column, dy] = *transform;
    const Coord size = first_.size();
    is_curvilinear = std::abs(x_by_row) * size.y > InputAxis::slack_in_cells * std::abs(dx) ||
                     std::abs(y_by_column) * size.x > InputAxis::slack_in_cells * std::abs(dy);
    if (is_curvilinear) return;
    columns().space_evenly(left + dx / 2, dx);
    rows().space_evenly(top + dy / 2, dy);

    // Elevation models often come without their .prj. Few maps in a unit of length have such small
    // cells, and lie off the origin but within the range of longitudes and latitudes.
    std::string unit = first_.unit();
    const double bottom = top + dy * size.y;
    if (unit.empty() && std::abs(dx) < 1 && left != 0 && std::abs(left) <= 361 &&
        std::max(std::abs(top), std::abs(bottom)) <= 91)
        unit = "degrees";
    rows().units = columns().units = unit;
}

const GdalFile& RasterArray::page(Index number) {
    if (number == 0) return first_;
    if (other_ && other_number_ == number) return *other_;
    GdalFile file = GdalFile::tiff_page(label, pages_[number]);
    if (file.size() != first_.size() || file.bands().size() != first_.bands().size() ||
        file.bands()[0].type != type)
        refuse(fmt::format("has a page {} of another size or type than its first", number + 1));
    other_number_ = number;
    return other_.emplace(std::move(file));
}

template <class T>
std::vector<T> RasterArray::read_band(const GdalFile& file, std::size_t band,
                                      const Box& pixels) const {
    // What a later page does not say is as on the first.
    const RasterBand &own = file.bands()[band], &usual = first_.bands()[band];
    const std::optional<double> no_data = own.no_data ? own.no_data : usual.no_data;
    const double scale = own.scale.value_or(usual.scale.value_or(1));
    const double offset = own.offset.value_or(usual.offset.value_or(0));
    const bool is_signed_byte = type == "int8";  // Before 3.7, GDAL gives these as unsigned.

    std::vector<T> values = file.read<T>(own.handle, pixels);
    for (T& value : values) {
        if (is_signed_byte && value > 127) value -= 256;
        if (no_data && is_no_data(static_cast<double>(value), *no_data))
            value = missing_pixel<T>;
        else if (!keeps_integers_ && (scale != 1 || offset != 0))
            value = static_cast<T>(static_cast<double>(value) * scale + offset);
    }
    const auto apply_mask = [&](void* mask) {
        const std::vector<double> cover = file.read<double>(mask, pixels);
        for (std::size_t i = 0; i < values.size(); ++i)
            if (cover[i] == 0) values[i] = missing_pixel<T>;
    };
    if (own.mask != nullptr) apply_mask(own.mask);
    for (const std::size_t alpha : alpha_bands_) apply_mask(file.bands()[alpha].handle);
    return values;
}

template <class T>
std::vector<T> RasterArray::read_as(const Region& region) {
    Region all = region;  // With all five axes.
    const auto add_axis = [&](int place, Index start) {
        all.start.insert(all.start.begin() + place, start);
        all.count.insert(all.count.begin() + place, 1);
    };
    if (stack_.times.length == 1) add_axis(0, 0);
    if (stack_.slices.length == 1) add_axis(1, 0);
    if (all.start.size() == 4) add_axis(4, chosen_);
    const Coord low{static_cast<int>(all.start[3]), static_cast<int>(all.start[2]), 0};
    const Box pixels{
        low, low + Coord{static_cast<int>(all.count[3]), static_cast<int>(all.count[2]), 1}};
    const Index bands = all.count[4], per_page = std::ssize(data_bands_);
    // GDAL decodes whole strips, so a narrow region is read a few rows at a time.
    const int batch = std::max((1 << 20) / std::max(pixels.size().x, first_.block().x), 1);

    std::vector<T> values(product(all.count));
    for (Index image = 0; image < all.count[0] * all.count[1]; ++image) {
        const Index start = (all.start[0] + image / all.count[1]) * stack_.times.stride +
                            (all.start[1] + image % all.count[1]) * stack_.slices.stride;
        for (int top = pixels.low.y; top < pixels.high.y; top += batch) {
            const Box part = with_range(pixels, 1, top, std::min(top + batch, pixels.high.y));
            const Index before = image * pixels.count() + index_in(pixels, part.low);
            for (Index k = 0; k < bands; ++k) {
                const Index band = all.start[4] + k;
                const GdalFile& file = page(start + band / per_page * stack_.channels.stride);
                const std::vector<T> found = read_band<T>(file, data_bands_[band % per_page], part);
                for (Index i = 0; i < part.count(); ++i)
                    values[(before + i) * bands + k] = found[i];
                file.limit_cache();
            }
        }
    }
    return values;
}

InputValues RasterArray::read(const Region& region) {
    if (!keeps_integers_) return read_as<double>(region);
    if (type == "int64") return read_as<std::int64_t>(region);
    return read_as<std::uint64_t>(region);
}

}  // namespace halogen::detail
