#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/app/flags/flag_value.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/geometry/geometry.hpp>

namespace halogen::detail {
namespace {

std::string without_blanks(std::string text) {
    std::erase(text, ' ');
    return text;
}

std::vector<std::string> split(const std::string& text, const char* separators) {
    std::vector<std::string> parts;
    return boost::split(parts, without_blanks(text), boost::is_any_of(separators));
}

std::string folded(const std::string& text) { return boost::to_lower_copy(without_blanks(text)); }

template <class T>
std::optional<T> read(std::string_view text) {
    const auto value = Scalar::parse(scalar_type_of<T>(), text);
    if (!value) return std::nullopt;
    return static_cast<T>(value->value());
}

/// The sum of numbers that each have one of `units` after them; 0 for any other text.
double with_units(std::string_view text, const std::map<std::string_view, double>& units) {
    double sum = 0;
    while (!text.empty()) {
        double number = 0;
        const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
        text.remove_prefix(end - text.begin());
        const auto unit = units.find(text.substr(0, text.find_first_of("0123456789")));
        if (error != std::errc{} || unit == units.end()) return 0;
        sum += number * unit->second;
        text.remove_prefix(unit->first.size());
    }
    return sum;
}

/// The first `dims` of three items, as in "512x256".
std::string example(std::initializer_list<std::string_view> items, int dims, const char* between) {
    return fmt::format("{}", fmt::join(items.begin(), items.begin() + dims, between));
}

}  // namespace

void FlagValue::refuse(std::string_view expected) const {
    throw InputError(fmt::format("'{:.80}' is not {}", text(), expected));
}

bool FlagValue::is(std::string_view word) const { return folded(text()) == word; }

Scalar FlagValue::as(ScalarType type) const {
    const auto value = Scalar::parse(type, text());
    if (value) return *value;
    refuse(type == ScalarType::boolean ? std::string("true or false")
                                       : fmt::format("a number of type {}", type_name(type)));
}

std::vector<Scalar> FlagValue::by_member(ScalarType type, int members) const {
    if (text().find_first_of(",:") == std::string::npos) return {as(type)};
    if (members < 2 && text().find(',') != std::string::npos)
        refuse(
            fmt::format("a number of type {}: a decimal needs a point, and a list needs --members",
                        type_name(type)));
    if (members < 2) return {as(type)};
    std::vector<std::optional<Scalar>> values;
    if (const std::vector<std::string> ends = split(text(), ":"); ends.size() == 2) {
        const std::optional<double> first = read<double>(ends[0]), last = read<double>(ends[1]);
        for (int i = 0; i < members && first && last; ++i)
            values.push_back(Scalar::convert(
                type, i + 1 == members ? *last : *first + i * ((*last - *first) / (members - 1))));
    } else {
        for (const std::string& part : split(text(), ","))
            values.push_back(Scalar::parse(type, part));
    }
    std::vector<Scalar> all;
    for (const std::optional<Scalar>& value : values)
        if (value) all.push_back(*value);
    if (std::ssize(all) != members || all.size() != values.size())
        refuse(fmt::format("a number of type {} for each of the {} members", type_name(type),
                           members));
    return all;
}

bool FlagValue::truth() const { return as(ScalarType::boolean).value() != 0; }

double FlagValue::number() const {
    const auto value = read<double>(text());
    if (!value) refuse("a number");
    return *value;
}

Index FlagValue::count(Index least) const {
    const auto value = read<Index>(text());
    if (!value || *value < least) refuse(fmt::format("a whole number from {} to 2^63 - 1", least));
    return *value;
}

int FlagValue::small_count(int least) const {
    const auto value = read<int>(text());
    if (!value || *value < least) refuse(fmt::format("a whole number from {} to 2^31 - 1", least));
    return *value;
}

int FlagValue::choice(std::initializer_list<std::string_view> words) const {
    const auto* found = std::find(words.begin(), words.end(), folded(text()));
    if (found == words.end())
        refuse(fmt::format("one of {}", fmt::join(words.begin(), words.end(), ", ")));
    return static_cast<int>(found - words.begin());
}

Coord FlagValue::counts(bool one_for_all) const {
    std::vector<std::string> parts = split(text(), "xX,");
    if (one_for_all && parts.size() == 1) parts.resize(dims_, parts[0]);
    while (std::ssize(parts) > dims_ && parts.back() == "1") parts.pop_back();
    if (std::ssize(parts) != dims_)
        refuse(fmt::format("a count for each axis of this {}-D model, such as {}", dims_,
                           example({"8", "4", "2"}, dims_, "x")));
    Coord counts{1, 1, 1};
    for (int axis = 0; axis < dims_; ++axis) {
        const auto count = read<int>(parts[axis]);
        if (!count || *count < 1 || *count > max_axis)
            throw InputError(fmt::format("the count in {} is '{:.80}', but must be from 1 to {}",
                                         "xyz"[axis], parts[axis], max_axis));
        counts[axis] = *count;
    }
    return counts;
}

Point FlagValue::numbers() const {
    std::vector<std::string> parts = split(text(), "xX,");
    if (parts.size() == 1) parts.resize(dims_, parts[0]);
    // Unused axes get 1: a spacing whose y and z are 0 means that x holds for all axes.
    Point point{1, 1, 1};
    for (int axis = 0; axis < dims_; ++axis) {
        const auto number = std::ssize(parts) == dims_ ? read<double>(parts[axis]) : std::nullopt;
        if (!number) refuse(fmt::format("one number, or one for each of {} axes", dims_));
        point[axis] = *number;
    }
    return point;
}

std::string numbers_text(Point point, int dims) {
    const std::array all{point.x, point.y, point.z};
    return fmt::format("{}", fmt::join(all.begin(), all.begin() + dims, ","));
}

Box FlagValue::box() const {
    const std::vector<std::string> ranges = split(text(), ",");
    Box box{{}, {1, 1, 1}};
    for (int axis = 0; axis < dims_; ++axis) {
        const auto ends = split(std::ssize(ranges) == dims_ ? ranges[axis] : "", ":");
        const auto low = read<int>(ends.front()), high = read<int>(ends.back());
        if (ends.size() != 2 || !low || !high || *low < 0 || *high < 0)
            refuse(fmt::format("a range of cells for each axis, such as {}",
                               example({"0:80", "10:20", "5:6"}, dims_, ",")));
        box = with_range(box, axis, *low, *high);
    }
    return box;
}

std::vector<std::string> FlagValue::names() const {
    return split(fmt::format("{}", fmt::join(texts_, ",")), ",");
}

bool FlagValue::has_unit() const {
    return std::isalpha(static_cast<unsigned char>(text().back())) != 0 ||
           text().find(':') != std::string::npos;
}

double FlagValue::seconds() const {
    constexpr double minute = 60, hour = 60 * minute;
    std::string plain = folded(text());
    if (const auto clock = split(plain, ":"); clock.size() == 3)
        plain = fmt::format("{}h{}m{}s", clock[0], clock[1], clock[2]);
    const double seconds = with_units(plain, {{"ms", 1e-3},
                                              {"s", 1},
                                              {"sec", 1},
                                              {"m", minute},
                                              {"min", minute},
                                              {"h", hour},
                                              {"d", 24 * hour}});
    if (!(seconds > 0) || !std::isfinite(seconds))
        refuse("a time with its unit, such as 90s, 10min, 1.5h or 01:30:00");
    return seconds;
}

std::size_t FlagValue::bytes() const {
    const double bytes = with_units(folded(text()), {{"kb", 1e3},
                                                     {"mb", 1e6},
                                                     {"gb", 1e9},
                                                     {"k", 0x1p10},
                                                     {"m", 0x1p20},
                                                     {"g", 0x1p30},
                                                     {"kib", 0x1p10},
                                                     {"mib", 0x1p20},
                                                     {"gib", 0x1p30}});
    if (!(bytes >= 1 && bytes < 0x1p60)) refuse("a size with its unit, such as 512MB or 2GiB");
    return static_cast<std::size_t>(bytes);
}

}  // namespace halogen::detail
