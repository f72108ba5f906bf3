#include <chrono>
#include <cmath>
#include <regex>
#include <tuple>

#include <boost/algorithm/string.hpp>

#include <halogen/io/input/cf/times.hpp>
#include <halogen/io/input/cf/units.hpp>

namespace halogen::detail {
namespace {

constexpr double seconds_a_day = 86400;

/// The conventions have two names for most calendars.
std::string calendar_named(const std::string& attribute) {
    std::string name = boost::to_lower_copy(attribute);
    if (name.empty() || name == "gregorian") return "standard";
    if (name == "365_day") return "noleap";
    return name == "366_day" ? "all_leap" : name;
}

double gregorian_days(int year, int month, int day) {
    const std::chrono::sys_days first = std::chrono::year(year) / month / 1;
    return static_cast<double>(first.time_since_epoch().count()) + day - 1;
}

/// The days since 1970-01-01, or nothing for an unknown calendar. The Julian calendar counts from
/// the Gregorian date, so all real calendars share one line of time.
std::optional<double> days_in(const std::string& calendar, int year, int month, int day) {
    const auto day_of = [&](int like) {
        return gregorian_days(like, month, day) - gregorian_days(like, 1, 1);
    };
    constexpr int common_year = 1970, leap_year = 1972;
    const double years = year - 1970;
    if (calendar == "360_day") return 360 * years + 30 * (month - 1) + day - 1;
    if (calendar == "noleap") return 365 * years + day_of(common_year);
    if (calendar == "all_leap") return 366 * years + day_of(leap_year);
    constexpr int julian_lag_in_1970 = 13;
    if (calendar == "julian" ||
        (calendar == "standard" && std::tuple(year, month, day) < std::tuple(1582, 10, 15)))
        return julian_lag_in_1970 + 365 * years + std::floor((years + 1) / 4) +
               day_of(year % 4 == 0 ? leap_year : common_year);
    if (calendar == "standard" || calendar == "proleptic_gregorian")
        return gregorian_days(year, month, day);
    return std::nullopt;
}

/// Reads a date such as "1992-10-8 15:15:42.5 -6:00". UDUNITS-2 knows only the standard calendar.
bool read_reference(const std::string& date, TimeUnits& units) {
    const std::regex form(
        R"((-?\d{1,4})-(0?[1-9]|1[0-2])-(\d\d?)(?:[t ]+(\d\d?)(?::(\d\d?)(?::(\d\d?(?:\.\d*)?))?)?)?)"
        R"( *(?:z|utc|gmt)? *(?:([+-])(\d\d?)(?::?(\d\d))?|0?0:00)?)");
    constexpr std::size_t longest = 100;
    std::smatch parts;
    if (date.size() > longest || !std::regex_match(date, parts, form)) return false;
    const auto part = [&](int i) { return parts[i].matched ? std::stod(parts[i]) : 0; };
    const int year = std::stoi(parts[1]), month = std::stoi(parts[2]), day = std::stoi(parts[3]);
    const auto days = days_in(units.calendar, year, month, day);
    if (!days) return false;
    const double clock = 3600 * part(4) + 60 * part(5) + part(6);
    const double zone = (parts[7] == "-" ? -1 : 1) * (3600 * part(8) + 60 * part(9));
    units.reference = seconds_a_day * *days + clock - zone;
    units.naive_reference = seconds_a_day * gregorian_days(year, month, day) + clock;
    if (units.calendar == "julian" || units.calendar == "proleptic_gregorian")
        units.calendar = "standard";
    return true;
}

std::optional<double> seconds_in(const std::string& unit) {
    if (const auto seconds = unit_ratio(unit, "s")) return seconds;
    // UDUNITS-2 gives symbols no plural, but files have "hrs" and "mins".
    return unit.size() > 2 && unit.ends_with('s') ? unit_ratio(unit.substr(0, unit.size() - 1), "s")
                                                  : std::nullopt;
}

/// UDUNITS-2 takes months and years for their means, but dates in them mean the calendar's own.
std::optional<double> seconds_in_calendar(double seconds, const std::string& calendar) {
    if (seconds < 28 * seconds_a_day || std::fmod(seconds, seconds_a_day) == 0) return seconds;
    const double months = std::round(seconds / unit_ratio("month", "s").value_or(1));
    if (calendar == "360_day") return months * 30 * seconds_a_day;
    if (std::fmod(months, 12) != 0 || (calendar != "noleap" && calendar != "all_leap"))
        return std::nullopt;
    return months / 12 * (calendar == "noleap" ? 365 : 366) * seconds_a_day;
}

}  // namespace

std::optional<TimeUnits> time_units(const InputAxis& axis) {
    if (axis.units.empty()) return TimeUnits{};
    constexpr std::string_view since = " since ";
    const std::string lower = boost::to_lower_copy(axis.units);
    const std::size_t at = lower.find(since);
    auto seconds = seconds_in(boost::trim_copy(axis.units.substr(0, at)));
    if (!seconds) return std::nullopt;
    if (at == std::string::npos) return TimeUnits{*seconds};

    const std::string calendar = calendar_named(axis.calendar);
    seconds = seconds_in_calendar(*seconds, calendar);
    if (!seconds) return std::nullopt;
    TimeUnits units{*seconds, calendar};
    // Times since any other event can be compared only with times since that same event.
    const std::string date = boost::trim_copy(lower.substr(at + since.size()));
    if (!read_reference(date, units)) units.calendar += ", since " + date;
    return units;
}

}  // namespace halogen::detail
