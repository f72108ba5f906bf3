// Combines, applies and stores the flags that were given.

#include <iomanip>
#include <sstream>

#include <fmt/format.h>

#include <halogen/app/flags/flags.hpp>
#include <halogen/core/error.hpp>

namespace halogen::detail {
namespace {

using Pair = std::array<const char*, 2>;
constexpr Pair goal{"steps", "until"}, probes{"probe", "probe-file"},
    region{"snapshot-box", "snapshot-slice"};
constexpr std::array<Pair, 4> schedules{{{"snapshot-every", "snapshot-interval"},
                                         {"monitor-every", "monitor-interval"},
                                         {"probe-every", "probe-interval"},
                                         {"image-every", "image-interval"}}};

bool has_either(const GivenFlags& given, Pair names) {
    return given.contains(names[0]) || given.contains(names[1]);
}

constexpr std::string_view own_mark = "own:", built_in_mark = "halogen:";

}  // namespace

std::string own_key(const std::string& name) { return std::string(own_mark) + flag_name(name); }

std::string flag_name(std::string name) {
    if (!name.empty()) std::replace(name.begin() + 1, name.end(), '_', '-');
    return name;
}

GivenFlags overlaid(GivenFlags lower, const GivenFlags& upper) {
    for (const Pair pair :
         {goal, probes, region, schedules[0], schedules[1], schedules[2], schedules[3]})
        if (has_either(upper, pair))
            for (const char* name : pair) lower.erase(name);
    if (has_either(upper, probes)) lower.erase("probe-columns");
    for (const auto& [key, texts] : upper) lower[key] = texts;
    return lower;
}

void apply_flags(const std::vector<Flag>& flags, const GivenFlags& given, Request& request) {
    for (const auto [steps, time] : schedules)
        if (given.contains(steps) && given.contains(time))
            throw InputError(fmt::format("give --{} or --{}, but not both", steps, time));
    if (has_either(given, goal)) {
        request.options.steps.reset();
        request.options.until.reset();
    }
    if (has_either(given, probes)) {
        request.options.probes.clear();
        request.probe_names.clear();
    }
    if (has_either(given, region)) {
        request.options.snapshots.box.reset();
        request.snapshot_slice.reset();
    }
    set_flags(flags, given, request);
}

void set_flags(const std::vector<Flag>& flags, const GivenFlags& given, Request& request) {
    const auto set = [&](const Flag& flag) {
        const auto found = given.find(flag.key);
        if (found == given.end() || !flag.set) return;
        try {
            const auto& texts = found->second;
            if (flag.scope != Scope::program && std::ranges::count(texts, "") > 0)
                throw InputError("the value is empty");
            flag.set(request, FlagValue(texts, request.dims()));
        } catch (const InputError& error) {
            throw InputError("--" + flag.name + ": " + error.what());
        }
    };
    // A parameter's value means more if there are members.
    if (const auto members = std::ranges::find(flags, "members", &Flag::key);
        members != flags.end())
        set(*members);
    std::ranges::for_each(flags, set);
}

GivenFlags flags_up_to(Scope widest, const std::vector<Flag>& flags, GivenFlags given) {
    for (const Flag& flag : flags)
        if (flag.scope > widest) given.erase(flag.key);
    return given;
}

std::string flags_text(const GivenFlags& given) {
    std::ostringstream lines;
    for (const auto& [key, texts] : given)
        for (const std::string& text : texts)
            lines << (key.starts_with(own_mark) ? "" : built_in_mark) << key << ' '
                  << std::quoted(text) << '\n';
    return lines.str();
}

GivenFlags flags_from_text(const std::string& text, const std::vector<Flag>& flags) {
    GivenFlags given;
    std::istringstream lines(text);
    for (std::string name, value; lines >> name >> std::quoted(value);) {
        if (name.starts_with(built_in_mark))
            name.erase(0, built_in_mark.size());
        else if (const auto flag = std::ranges::find(flags, name, &Flag::name); flag != flags.end())
            name = flag->key;
        given[name].push_back(value);
    }
    return given;
}

}  // namespace halogen::detail
