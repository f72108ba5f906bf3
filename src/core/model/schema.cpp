#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <locale>
#include <sstream>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/error.hpp>
#include <halogen/core/model/schema.hpp>

namespace halogen::detail {
namespace {

template <class T>
T get(const Scalar& scalar) {
    T value;
    std::memcpy(&value, scalar.bytes, sizeof value);
    return value;
}

template <class T>
std::optional<T> read_all(std::string_view text, std::ios::fmtflags flags = std::ios::dec) {
    std::istringstream in{std::string(text)};
    in.imbue(std::locale::classic());
    in.setf(flags);
    T value{};
    char rest = 0;
    if (!(in >> value) || in >> rest) return std::nullopt;
    return value;
}

}  // namespace

std::string_view type_name(ScalarType type) {
    constexpr std::array names{"int8",   "int16",  "int32",   "int64",   "uint8", "uint16",
                               "uint32", "uint64", "float32", "float64", "bool",  "float16"};
    return names[static_cast<int>(type)];
}

Scalar Scalar::at(ScalarType type, const void* address) {
    Scalar scalar{type};
    std::memcpy(scalar.bytes, address, size_of(type));
    return scalar;
}

std::optional<Scalar> Scalar::convert(ScalarType type, long double value) {
    if (type == ScalarType::f16) {
        const Half held = static_cast<float>(value);
        if (std::isfinite(value) && !std::isfinite(float{held})) return std::nullopt;
        return at(type, &held);
    }
    return with_scalar_type(type, [&]<class T>(T) -> std::optional<Scalar> {
        using Limits = std::numeric_limits<T>;
        const bool in_range = value >= Limits::lowest() && value <= Limits::max();
        const bool fits = Limits::is_integer ? in_range && value == std::trunc(value)
                                             : in_range || !std::isfinite(value);
        if (!fits) return std::nullopt;
        const T held = static_cast<T>(value);
        return at(type, &held);
    });
}

std::optional<Scalar> Scalar::parse(ScalarType type, std::string_view text) {
    if (type == ScalarType::boolean) {
        const auto lower = boost::to_lower_copy(std::string(text), std::locale::classic());
        if (const auto truth = read_all<bool>(lower, std::ios::boolalpha)) return at(type, &*truth);
    }
    return with_scalar_type(type, [&]<class T>(T) -> std::optional<Scalar> {
        // Floats are read as their own type, since rounding twice can change the last bit.
        using Read = std::conditional_t<std::is_floating_point_v<T>, T, long double>;
        const auto value = read_all<Read>(text);
        return value ? convert(type, *value) : std::nullopt;
    });
}

long double Scalar::value() const {
    return with_stored_type(type, [&]<class T>(T) -> long double { return get<T>(*this); });
}

std::string Scalar::text() const {
    if (type == ScalarType::f16) return fmt::format("{}", float{get<Half>(*this)});
    return with_scalar_type(type, [&]<class T>(T) { return fmt::format("{}", get<T>(*this)); });
}

int FieldInfo::axis_in_files() const {
    if (is_complex) return components > 2 ? components / 2 : 0;
    return is_array ? components : 0;
}

std::string FieldInfo::number_name() const {
    return is_complex ? fmt::format("complex{}", 16 * size_of(type)) : std::string(type_name(type));
}

std::string FieldInfo::type_text() const {
    return number_name() + (axis_in_files() > 0 ? fmt::format("[{}]", axis_in_files()) : "");
}

std::vector<int> Schema::fields_with_any(std::initializer_list<FieldRole> roles) const {
    std::vector<int> found;
    for (int i = 0; i < std::ssize(fields); ++i)
        if (std::ranges::count(roles, fields[i].role) > 0) found.push_back(i);
    return found;
}

Index Schema::cell_bytes(const std::vector<int>& chosen) const {
    Index bytes = 0;
    for (const int field : chosen) bytes += fields[field].cell_bytes();
    return bytes;
}

int Schema::find(std::string_view name) const {
    std::vector<std::string_view> names;
    for (int i = 0; i < std::ssize(fields); ++i) {
        if (fields[i].role == FieldRole::scratch || fields[i].role == FieldRole::previous) continue;
        if (fields[i].name == name) return i;
        names.emplace_back(fields[i].name);
    }
    throw InputError(
        fmt::format("{} has no field '{}': it has {}", model, name, fmt::join(names, ", ")));
}

}  // namespace halogen::detail
