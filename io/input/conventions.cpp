#include <array>
#include <cmath>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <hdf5_hl.h>

#include <halogen/core/error.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/input/conventions.hpp>

namespace halogen::detail {
namespace {

char axis_named(const std::string& name) {
    constexpr std::array<std::string_view, 4> names{
        " x nx xc lon long longitude rlon easting west_east ",
        " y ny yc lat latitude rlat northing south_north ",
        " z nz zc depth height altitude lev level bottom_top ", " t time valid_time "};
    for (int i = 0; i < 4; ++i)
        if (names[i].find(fmt::format(" {} ", boost::to_lower_copy(name))) !=
            std::string_view::npos)
            return "xyzt"[i];
    return 0;
}

/// The first dimension scale on an axis; not open if there is none.
h5::Handle scale_of(hid_t dataset, int index) {
    if (h5::check(H5DSget_num_scales(dataset, index), "read its dimensions") == 0) return {};
    const auto keep = [](hid_t, unsigned, hid_t scale, void* kept) -> herr_t {
        *static_cast<hid_t*>(kept) = scale;
        return H5Iinc_ref(scale);
    };
    hid_t scale = H5I_INVALID_HID;
    h5::check(H5DSiterate_scales(dataset, index, nullptr, keep, &scale), "read its dimensions");
    return {scale, "read its dimensions"};
}

/// Told from the first million coordinates. A dimension without any reads as all the same.
bool descends(hid_t scale, const std::string& name) {
    const h5::Shape shape = h5::dataset_shape(scale);
    const h5::Handle type(H5Dget_type(scale), "read its coordinates");
    if (shape.size() != 1 || shape[0] < 2 || !h5::scalar_type(type)) return false;
    std::vector<double> at(std::min<hsize_t>(shape[0], 1 << 20));
    h5::check(H5Dread(scale, H5T_NATIVE_DOUBLE, h5::make_space({at.size()}),
                      h5::select(scale, {0}, {at.size()}), H5P_DEFAULT, at.data()),
              "read its coordinates");
    if (std::is_sorted(at.begin(), at.end())) return false;
    if (std::is_sorted(at.rbegin(), at.rend())) return true;
    throw Error(fmt::format("the coordinates '{}' neither rise nor fall: sort by them", name));
}

/// None if the attribute is absent. Throws unless it has `count` values, where that is given.
std::vector<double> numbers(hid_t dataset, const char* name, std::size_t count = 0) {
    if (!h5::has_attribute(dataset, name)) return {};
    std::vector<double> values(count != 0 ? count : h5::attribute_length(dataset, name));
    if (!values.empty())
        h5::read_numbers(dataset, name, ScalarType::f64, values.size(), values.data());
    return values;
}

/// What netCDF leaves in cells that were never written. It counts no byte as missing.
std::optional<double> default_fill(std::optional<ScalarType> type) {
    if (type == ScalarType::f32 || type == ScalarType::f64) return 0x1.ep122;
    if (type == ScalarType::i16) return -32767;
    if (type == ScalarType::i32) return -2147483647;
    if (type == ScalarType::i64) return -9223372036854775806.0;
    if (type == ScalarType::u16) return 65535;
    if (type == ScalarType::u32) return 4294967295;
    if (type == ScalarType::u64) return 18446744073709551614.0;
    return std::nullopt;
}

}  // namespace

Dimension describe_dimension(hid_t dataset, int index) {
    std::array<char, 256> text{};
    const h5::Handle scale = scale_of(dataset, index);
    h5::check(scale.is_open() ? H5Iget_name(scale, text.data(), text.size())
                              : H5DSget_label(dataset, index, text.data(), text.size()),
              "read its dimensions");
    const std::string path = text.data(), name = path.substr(path.rfind('/') + 1);
    if (!scale.is_open()) return {name, axis_named(name)};
    const char axis =
        axis_named(h5::has_attribute(scale, "axis") ? h5::read_text(scale, "axis") : name);
    return {name, axis, descends(scale, name)};
}

Encoding::Encoding(hid_t file, hid_t dataset) {
    for (const double value : numbers(dataset, "scale_factor", 1)) scale_ = value;
    for (const double value : numbers(dataset, "add_offset", 1)) offset_ = value;
    if (h5::has_attribute(dataset, "_Unsigned") &&
        boost::to_lower_copy(h5::read_text(dataset, "_Unsigned")) == "true")
        throw Error("the attribute '_Unsigned' is not supported: store an unsigned type");

    const auto type = h5::scalar_type(h5::Handle(H5Dget_type(dataset), "read its type"));
    // A mark for floats is often written as a double.
    const auto mark = [&](double value, const char* attribute) {
        return Mark{type == ScalarType::f32 ? static_cast<float>(value) : value, attribute};
    };
    for (const char* name : {"_FillValue", "missing_value"})
        for (const double value : numbers(dataset, name)) missing_.push_back(mark(value, name));
    if (const auto fill = default_fill(type);
        fill && missing_.empty() && h5::has_attribute(file, "_NCProperties"))
        missing_.push_back({*fill, "default _FillValue"});
    if (const auto range = numbers(dataset, "valid_range", 2); !range.empty()) {
        least_ = mark(range[0], "valid_range");
        greatest_ = mark(range[1], "valid_range");
    }
    for (const double value : numbers(dataset, "valid_min", 1)) least_ = mark(value, "valid_min");
    for (const double value : numbers(dataset, "valid_max", 1))
        greatest_ = mark(value, "valid_max");
}

const char* Encoding::why_missing(double stored) const {
    for (const auto& [value, attribute] : missing_)
        if (stored == value || (std::isnan(stored) && std::isnan(value))) return attribute;
    if (least_ && stored < least_->value) return least_->attribute;
    if (greatest_ && stored > greatest_->value) return greatest_->attribute;
    return nullptr;
}

}  // namespace halogen::detail
